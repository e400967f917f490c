"""Parts a title into a prefix, a core and a suffix, and knows the titles of pages that are no article.

The parts only tell the judge where a difference lies. Nothing is thrown away.
"""

import re
from pathlib import Path

_UNSPACED = "\u3040-\u9fff"  # Kana and Han.
_PREFIX = re.compile(
    rf"""[\[【(（《〈][^\]】)）》〉]{{1,20}}[\]】)）》〉]\s*  # [Video]
    | [{_UNSPACED}]{{1,6}}\s?[：:／/》〉｜|丨]\s*  # 快讯：
    | [^\s:|{_UNSPACED}]{{1,20}}+(?:\ [^\s:|]{{1,20}}+){{0,2}}(?:\ ?[:|]|\ [-–—])\ +  # Live updates:
    """,
    re.VERBOSE,
)
# It starts with a set of characters, which the search skips to quickly. A hyphen inside a word parts nothing.
_BREAK = re.compile(rf"[-_–—·•»|｜丨](?:(?<=[|｜丨])|(?<=\s.)[-–—]?\s|(?<=[{_UNSPACED}][-_])(?!\d))")
LEAST_CORE_BYTES = 18  # In UTF-8 that is about three words, or six Han characters.
MOST_NAME_BYTES = 48  # A longer part is more of the headline, and no site's or section's name.
PARTED_CHARACTERS = 400  # A longer title is a text in the wrong field.

_WORDS = re.compile(r"\w+")
_GENERIC = Path(__file__).with_name("generic_titles.txt").read_text("utf-8").splitlines()
GENERIC = frozenset(title for line in _GENERIC if not line.startswith("#") for title in line.split(", "))
_LONGEST_GENERIC = 48


def title_parts(title: str) -> tuple[str, str, str]:
    """
    >>> title_parts("Video: Night trains return in June - News - The Tarnwick Post")
    ('Video: ', 'Night trains return in June ', '- News - The Tarnwick Post')
    >>> title_parts("快讯：跨海地铁正式开通_澜岬网")
    ('快讯：', '跨海地铁正式开通', '_澜岬网')
    """
    start, end = 0, len(title)
    if end > PARTED_CHARACTERS:
        return "", title, ""
    if _BREAK.search(title):
        for found in reversed(list(_BREAK.finditer(title))):
            name, rest = title[found.end() : end].encode(), title[: found.start()].encode()
            if len(name) > MOST_NAME_BYTES or len(rest) < LEAST_CORE_BYTES:
                break
            end = found.start()
    if (prefix := _PREFIX.match(title, 0, end)) and len(title[prefix.end() : end].encode()) >= LEAST_CORE_BYTES:
        start = prefix.end()
    return title[:start], title[start:end], title[end:]


def is_generic(core: str) -> bool:
    """Whether a title is that of a login, an error or a bot check, with or without a site's name.

    >>> [is_generic(core) for core in ("Sign In | Coast Wire", "Just a moment...", "Sign in dispute ends")]
    [True, True, False]
    """
    return len(core) <= _LONGEST_GENERIC and any(
        " ".join(_WORDS.findall(part.lower())) in GENERIC for part in _BREAK.split(core)
    )
