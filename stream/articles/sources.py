"""Which outlet published an article."""

import re
from functools import lru_cache

from newsfold.stream.articles.settings import MAX_LENGTHS
from newsfold.stream.articles.values import as_string, overlong, spelled_out

_HOST = re.compile(r"\s*(?:[A-Za-z]+:)?//(?:[^/?#@]*@)?(\[[^\]/]+\]|[^/?#:\s]+)")
# Labels that only say which device a page is for. Any other label may be a site of its own, as on a blog host.
_EDITION = re.compile(r"(?<![^.])(?:www\d?|m|mobile?|amp|wap|3g|touch)\.(?!(?:com?|org|net)\.\w\w$)(?=[^.]+\.[^.])")
_LONGEST_START = 500  # Of a URL, up to its path.
_CACHED_SITES = 1 << 14

# Its links all lead to itself, and its headlines end in " - Publisher".
GOOGLE_NEWS = frozenset({"news.google.com", "Google News", "google news", "google_news", "GoogleNews"})


def site_of(url: str) -> str:
    """A URL's host, without `www.`, `m.`, `amp.` and the like.

    >>> site_of("https://amp.Wire.example/7"), site_of("https://ann.blogs.example/"), site_of("http://amp.dev")
    ('wire.example', 'ann.blogs.example', 'amp.dev')
    """
    return _site(url[: url.find("/", len("https://"), _LONGEST_START) + 1 or _LONGEST_START])


@lru_cache(_CACHED_SITES)
def source_key(source: str) -> str:
    """What the spellings of one source have in common. Sources are counted and filtered by it.

    >>> source_key(" The  Wire") == source_key("the wire"), source_key("WWW.wire.example")
    (True, 'wire.example')
    """
    name = " ".join(source.casefold().split())
    return _site(name) or (name if " " in name else _EDITION.sub("", name))


def publisher_in(headline: str) -> str:
    """The publisher that ends a Google News headline, if one does."""
    story, _, publisher = headline.rpartition(" - ")
    return publisher.strip() if story else ""


@lru_cache(_CACHED_SITES)
def _site(url: str) -> str:
    match = _HOST.match(url)
    return _EDITION.sub("", match[1].lower().rstrip(".")) if match else ""


@lru_cache(_CACHED_SITES)
def source_name(source: str) -> str:
    """A source as it was given, or out of the object that a table's cell spells."""
    if len(source) > MAX_LENGTHS["url"]:  # Too long for any spelling of a source, and to be cached.
        raise overlong("source")
    value = spelled_out(source.strip())
    return as_string("source", value).strip() if isinstance(value, dict) else source.strip()
