"""A language as records name it, to its ISO 639 code."""

import re
from functools import cache, lru_cache
from pathlib import Path

_REGION_OR_REMARK = re.compile(r"[-_(,;]")
_CACHED_SPELLINGS = 512
_LONGEST_SPELLING = 60


def language_code(spelling: str) -> str | None:
    """The shortest code, or None for what names no known language.

    >>> [language_code(spelling) for spelling in ("English", "eng", "en-US", "Deutsch", "zh_Hant", "unknown")]
    ['en', 'en', 'en', 'de', 'zh', None]
    """
    return _code(spelling[:_LONGEST_SPELLING])


@lru_cache(_CACHED_SPELLINGS)
def _code(spelling: str) -> str | None:
    return _codes().get(_REGION_OR_REMARK.split(spelling)[0].strip().casefold())


@cache
def _codes() -> dict[str, str]:
    """Each line of the table is a code, then the language's other codes and names, from ISO 639 and Unicode's CLDR."""
    rows = [line.split(",") for line in Path(__file__).with_name("languages.txt").read_text("utf-8").splitlines()]
    return {name: row[0] for row in rows for name in row}
