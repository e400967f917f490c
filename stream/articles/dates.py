"""Dates as feeds spell them, to epoch milliseconds. What could mean two dates is not read."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from newsfold.stream.articles.rejected import quoted
from newsfold.stream.errors import UsageError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)

# Beyond these lie placeholders, such as 0001-01-01 and 9999-12-31.
_EARLIEST, _LATEST = ((datetime(year, 1, 1, tzinfo=UTC) - EPOCH) // MILLISECOND for year in (1700, 2200))
_LONGEST_SPELLING = 100
_FIRST_IN_MILLISECONDS = 1e10  # April 1970 as milliseconds; as seconds it is past _LATEST
_SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119, counted from 1900 or 1904: the file does not say which

_NUMBER = re.compile(r"-?\d+(\.\d*)?")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{6})?")
_RFC_2822 = re.compile(r"(\w{3}, +)?\d\d? \w{3} \d{2,4} \d\d:\d\d(:\d\d)? ([+-]\d{4}|GMT|UTC?|[ECMP][SD]T)")
_CHINESE_MARKS = str.maketrans("年月日时時分秒", "-- ::: ")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}


class Dates:
    """Reads dates, and counts those that it cannot.

    >>> dates = Dates("+08:00", None)
    >>> dates.read("2024-01-05 08:00"), dates.read("Fri, 05 Jan 2024 00:00:00 GMT"), dates.read(1704412800)
    (1704412800000, 1704412800000, 1704412800000)
    >>> dates.read("05/01/2024"), dates.unreadable
    (None, 1)
    """

    def __init__(self, zone: str, pattern: str | None) -> None:
        self._zone = _find_zone(zone)
        self._pattern = pattern
        self.unreadable = 0
        self.first_unreadable = ""
        if pattern:
            try:
                datetime.strptime(EPOCH.strftime(pattern), pattern)
            except (ValueError, re.error) as error:
                raise UsageError(f"--date-format {quoted(pattern)}: {error}") from None

    def read(self, value: object) -> int | None:
        text = str(value).strip() if isinstance(value, (str, int, float)) else "an object or a list"
        if not text:
            return None
        try:
            moment = self._parse(text)
            if moment.tzinfo is None:
                moment = datetime.combine(moment, moment.time(), self._zone)  # Faster than `replace`.
            time = (moment - EPOCH) // MILLISECOND
            if _EARLIEST <= time < _LATEST:
                return time
        except (ValueError, ArithmeticError):
            pass
        self.unreadable += 1
        self.first_unreadable = self.first_unreadable or quoted(text)
        return None

    def _parse(self, text: str) -> datetime:
        if self._pattern:
            with suppress(ValueError):
                return datetime.strptime(text, self._pattern)
        if text[4:5] != "-" and _NUMBER.fullmatch(text):
            return _from_number(text)
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _from_words(text)


def _from_number(text: str) -> datetime:
    if compact := _COMPACT.fullmatch(text):
        return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
    number = float(text)
    if int(number) in _SPREADSHEET_DAYS:
        raise ValueError(text)
    return EPOCH + MILLISECOND * round(number if abs(number) >= _FIRST_IN_MILLISECONDS else number * 1000)


def _from_words(text: str) -> datetime:
    if len(text) > _LONGEST_SPELLING:
        raise ValueError(text)
    if _RFC_2822.fullmatch(text):
        from email.utils import parsedate_to_datetime

        moment = parsedate_to_datetime(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)  # -0000 is UTC too

    from dateutil.parser import parse

    text = unicodedata.normalize("NFKC", text).translate(_CHINESE_MARKS).rstrip(": ")
    text = re.sub(r"(GMT|UTC)(?=[+-])", "", text)  # dateutil would take GMT+8 for eight hours behind
    year_leads = bool(re.match(r"\d{4}\D", text))
    # Two readings, with opposite habits and different fillers, agree only on a whole and unambiguous date.
    one = parse(text, default=datetime(2000, 1, 1), tzinfos=_offset, yearfirst=True)
    other = parse(text, default=datetime(2004, 3, 2), tzinfos=_offset, dayfirst=not year_leads)
    if one != other:
        raise ValueError(text)
    return one


def _offset(name: str | None, seconds: int | None) -> int | None:
    """A zone's offset. Names that several zones share, such as CST and IST, are not read."""
    if seconds is not None or name is None:
        return seconds
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600


def _find_zone(name: str) -> tzinfo | None:
    if name.upper() == "UTC":
        return UTC
    from zoneinfo import ZoneInfo

    try:
        return datetime.strptime(name, "%z").tzinfo if name.startswith(("+", "-")) else ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        raise UsageError(f"--timezone {quoted(name)}: give a zone such as Asia/Shanghai or +08:00") from None
