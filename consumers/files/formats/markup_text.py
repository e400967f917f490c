"""The text of an XML or HTML document, in the encoding that it declares."""

import codecs
import json
import re

from newsfold.stream.articles.rejected import undecodable
from newsfold.stream.articles.values import mend
from newsfold.stream.errors import NewsfoldError

UNDECODED = "\U0010fffd"  # Stands where bytes did not decode. It is for private use, so no news has it.

_DECLARED = re.compile(rb"""(?:<\?xml[^>]*encoding|<meta[^>]*charset)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_DECLARED_WITHIN_BYTES = 4096
# As in browsers, a label stands for the larger encoding that its documents are really in.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "ascii": "utf-8", "euc_kr": "cp949"}
_SUPERSETS |= {"shift_jis": "cp932", "big5": "cp950", "utf-16": "utf-8"}  # Real UTF-16 shows in the first bytes.
# An entity that stands for one character is harmless. Any other can multiply, or name a file.
_ENTITY = r"""<!ENTITY(?!\s+\w+\s+["']&#\w{1,8};["']\s*>)"""
_PROLOG = r"""(?s)(?:[^<"']++|<!--.*?-->|<\?.*?\?>|"[^"]*+"|'[^']*+'|<!(?!--))*+"""


def document_text(data: bytes, encoding: str | None = None, default: str | None = None) -> str:
    """`encoding` overrides what the document declares, and `default` applies if it declares none."""
    marked = json.detect_encoding(data[:4])
    if not encoding and marked == "utf-8":
        declared = _DECLARED.search(data, 0, _DECLARED_WITHIN_BYTES)
        encoding = _known(declared[1].decode() if declared else default or marked)
    try:
        return mend(data.decode(encoding or marked, "surrogateescape"), UNDECODED).lstrip("\ufeff \t\r\n")
    except (UnicodeError, LookupError):
        raise undecodable() from None


def refuse_entities(xml: str) -> None:
    """Only the prolog can declare them. Further on, an article may be quoting a declaration."""
    prolog = re.match(_PROLOG, xml)
    if prolog and re.search(_ENTITY, prolog[0]):
        raise NewsfoldError("the XML declares entities, which are refused, as they can expand without end")


def _known(label: str) -> str:
    try:
        name = codecs.lookup(label).name
    except LookupError:
        return "utf-8"
    return _SUPERSETS.get(name, name)
