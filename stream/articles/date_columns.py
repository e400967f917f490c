"""Finds the publication date under a name that is not one of the usual ones."""

import re

from newsfold.stream.articles.names import words_of

_DAY = (
    r"\d{4}[-/.年년] ?\d\d?[-/.月월] ?\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|(?:19|20)\d{6}(?=T\d)"
    r"|\d\d?[ -][^\W\d]{3,9}\.?[ -]\d{4}|[^\W\d]{3,9}\.? \d\d?,? \d{4}"
)
_TIME_OF_DAY = r"(?:[\d\s:.,+A-Z日일时時分秒시분초-]|[ap]m|오[전후]|[上下]午|午[前後])*"
_DATE = rf"\s*(?:[^\W\d]{{3,9}},? )?(?:{_DAY}){_TIME_OF_DAY}"
_LONGEST_DATE = 50
# Digits alone may as well be an id, so they count only under a name that speaks of time.
_DIGITS = r"(?:19|20)\d{6}(?:\d{4}|\d{6})?|1\d{9}(?:\d{3}){0,3}(?:\.\d+)?"
_TIME = r"date|time|created|posted|\b(?:at|ts|day|data)\b|时间|時間|日期|시간|время|zeit"
_PUBLICATION = r"\bpub|posted|issued|released|发布|发表|發布|發佈|公開|配信|발행|게시|публик|veröffentl"
_OTHER_EVENT = (
    r"crawl|scrap|fetch|download|collect|retriev|ingest|import|export|insert|index|pars|process|extract|access|load"
    r"|updat|modif|edit|delet|expir|embargo|birth|death|event|start|deadline|\b(?:end|due|until|user|author)\b"
    "|抓取|爬取|采集|採集|入库|更新|修改|取得|収集|수집|수정|크롤|스크래|업데이트"
)


def holds_date(key: str, value: object) -> bool:
    """
    >>> holds_date("Wann", "9.3.2026 14:30"), holds_date("created", 1773066600), holds_date("views", 1773066600)
    (True, True, False)
    """
    if not isinstance(value, str | int | float) or len(text := str(value)) > _LONGEST_DATE:
        return False
    if re.fullmatch(_DIGITS, text):
        return _says(_TIME, key) or says_publication(key)
    return bool(re.fullmatch(_DATE, text))


def says_publication(key: str) -> bool:
    return _says(_PUBLICATION, key)


def may_be_publication(key: str) -> bool:
    """Not if it dates something else, such as the crawl, or was added by a database's connector."""
    return not key.startswith("__") and not _says(_OTHER_EVENT, key)


def _says(words: str, key: str) -> bool:
    return bool(re.search(words, " ".join(words_of(key))))
