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

_ANY_MARK = re.compile(r"[-_–—·•»|｜丨:：/／\]】)）》〉]")  # Most titles have none, which is quick to see.

_LISTED = Path(__file__).with_name("generic_titles.txt").read_text("utf-8").splitlines()
GENERIC = frozenset(title for line in _LISTED if not line.startswith("#") for title in line.split(", "))
_ASKS_TO_LOG_IN = ("log in to ", "login to ", "sign in to ", "登入", "登录", "请登录", "请先登录", "請登入", "請先登入")
_LONGEST_GENERIC = 48
_PUNCTUATION = " .!?…！？。"


def title_parts(title: str) -> tuple[str, str, str] | None:
    """None for the title of a login, an error or a bot check, with or without a site's name.

    >>> title_parts("Video: Night trains return in June - News - The Tarnwick Post")
    ('Video: ', 'Night trains return in June ', '- News - The Tarnwick Post')
    >>> title_parts("快讯：跨海地铁正式开通_澜岬网")
    ('快讯：', '跨海地铁正式开通', '_澜岬网')
    >>> [title_parts(title) for title in ("Sign In | Coast Wire", "Just a moment...", "Sign in dispute ends")]
    [None, None, ('', 'Sign in dispute ends', '')]
    """
    start, end = 0, len(title)
    if end > PARTED_CHARACTERS or not _ANY_MARK.search(title):
        return None if end <= _LONGEST_GENERIC and _is_generic(title) else ("", title, "")
    breaks = list(_BREAK.finditer(title))
    for found in reversed(breaks):
        name, rest = title[found.end() : end].encode(), title[: found.start()].encode()
        if len(name) > MOST_NAME_BYTES or len(rest) < LEAST_CORE_BYTES:
            break
        end = found.start()
    if (prefix := _PREFIX.match(title, 0, end)) and len(title[prefix.end() : end].encode()) >= LEAST_CORE_BYTES:
        start = prefix.end()
    core = title[start:end]
    if len(core) <= _LONGEST_GENERIC:
        is_whole = not breaks or breaks[0].start() >= end
        if _is_generic(core) if is_whole else any(map(_is_generic, _BREAK.split(core))):
            return None
    return title[:start], core, title[end:]


def _is_generic(part: str) -> bool:
    title = part.strip(_PUNCTUATION).lower()
    return title in GENERIC or title.startswith(_ASKS_TO_LOG_IN)
