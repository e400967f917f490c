"""Hashes of the page and the site that an article comes from."""

import re
from functools import lru_cache

from xxhash import xxh3_64_intdigest

from newsfold.stream.articles.sources import source_key

# Parameters that say how a reader came to a page, and not which page it is.
_TRACKING = re.compile(
    r"""(?:(?:utm|at|ns|mc|pk|mtm|wt|hsa|itm|share|traffic)[_.][\w.]*
    |\w*clid|igshid|yclid|_ga|_gl|_hs\w+|ref|ref_src|referrer|src|source|from|via|feed|rss|partner|emc|smid|smtyp|spm
    |cmp|cmpid|campaign|ocid|ncid|icid|ito|ftag|xtor|taid|guccounter|guce_\w+|amp|outputtype)(?:=|$)""",
    re.VERBOSE | re.IGNORECASE,
)
_PARAMETERS = re.compile("[?&]")
SLUG_CHARACTERS = 20  # A shorter end of a path, such as "index.html" or "middle-east", is seldom one article's own.
PATH_BITS = 16


def page_of(url: str) -> int:
    """The same for every URL of one page. Zero for none, and for a site's front page, which is no article's own.

    >>> page_of("http://www.a.example/1/?utm_source=rss&id=7#ref=feed") == page_of("https://a.example/1?id=7")
    True
    >>> page_of("https://a.example/1?id=8") == page_of("https://a.example/1?id=7"), page_of("https://a.example/")
    (False, 0)

    A page keeps its slug when it is moved to another date or section, and then only the lowest PATH_BITS change.

    >>> old, new = (page_of(f"https://a.example/2026/03/{day}/night-trains-to-return") for day in (14, 15))
    >>> old == new, old >> PATH_BITS == new >> PATH_BITS
    (False, True)
    """
    path, naming = url.partition("://")[2].removeprefix("www."), ""
    if "?" in path or "#" in path:
        path, _, parameters = path.replace("#", "?").partition("?")
        naming = _naming(parameters)
    path = path.rstrip("/")
    if not naming and "/" not in path:
        return 0
    page = xxh3_64_intdigest((path + naming).encode())
    if len(slug := path.rpartition("/")[2]) < SLUG_CHARACTERS:
        return page
    host = path.partition("/")[0]
    return xxh3_64_intdigest(f"{host}/{slug}{naming}".encode()) >> PATH_BITS << PATH_BITS | page % (1 << PATH_BITS)


@lru_cache(maxsize=4096)  # A feed adds the same ones to all its links.
def _naming(parameters: str) -> str:
    return "".join(sorted(f"/{part}" for part in _PARAMETERS.split(parameters) if part and not _TRACKING.match(part)))


@lru_cache(maxsize=4096)
def site_of(source: str) -> int:
    """16 bits, and zero only for none."""
    return xxh3_64_intdigest(source_key(source).encode()) % 0xFFFF + 1 if source else 0
