"""HTML to plain text. Text that merely holds angle brackets or ampersands stays whole."""

import re

from newsfold.stream.articles.rejected import Rejected

# Building a tree can cost the square of the number of tags, where they are left open.
MAX_TAGS = 30_000

_BLOCKS = (
    "address|article|aside|blockquote|br|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|header|hr|li|main|ol|p"
    "|pre|section|table|td|th|tr|ul"
)
_STYLES = "a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_UNSEEN = ["script", "style", "noscript", "template", "iframe", "svg", "nav"]
_SEEN = f"{_BLOCKS}|{_STYLES}|html|body|span|sub|sup|img|video"
_ELEMENTS = "|".join([_SEEN, *_UNSEEN])

# The patterns are compiled on first use, as many inputs have no markup.
# A bare opening tag proves little: <P>, <BR> and <A> are also ticker symbols in wire copy.
_HTML = rf"<(?:p>|br>|(?i:/(?:{_ELEMENTS})\s*>|(?:{_SEEN})\s+[\w-]+=[\"'\w]|[bh]r\s*/>|!doctype html|html>))"
_BLOCK_TAG = rf"(?i)<(?=/?(?:{_BLOCKS})[\s/>])"
_TAG = r"""(</?[A-Za-z][^\s/<>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>/]|/(?!>))*+(/?)>?"""
_ENTITY = r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"


def plain_text(text: str) -> str:
    r"""What a reader would see.

    >>> plain_text("<p>Fish &amp; <b>ch</b>ips</p><script>track()</script><p>sold out</p>")
    'Fish & chips\nsold out'
    >>> plain_text("Kumagai <KUMT.TOK> says a < b in R&D; AT&amp;T agrees")
    'Kumagai <KUMT.TOK> says a < b in R&D; AT&T agrees'
    """
    if re.search(_HTML, text):
        return _render(text)
    if "&" not in text:
        return text
    text, entities = re.subn(_ENTITY, _character, text)
    return _render(text) if entities and re.search(_HTML, text) else text  # RSS escapes its HTML


def _character(entity: re.Match[str]) -> str:
    from html import entities, unescape

    return unescape(entity[0]) if entity[0][1] == "#" else entities.html5.get(entity[0][1:], entity[0])


def _render(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    if html.count("<") > MAX_TAGS:
        raise Rejected("too_large", f"the HTML has more than {MAX_TAGS:,} tags")
    # Attributes are never seen, and a parser compares each with all the others, on a tag and between open tags.
    html = re.sub(_TAG, r"\1\2>", html.replace("<![CDATA[", "").replace("]]>", ""))
    tree = LexborHTMLParser(re.sub(_BLOCK_TAG, "\n<", html))
    tree.strip_tags(_UNSEEN)
    lines = tree.body.text().splitlines() if tree.body else []
    return "\n".join(" ".join(words) for line in lines if (words := line.split()))
