"""Dates as feeds spell them, to epoch milliseconds. What could mean two dates is not read."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from newsfold.stream.articles.python_values import as_json
from newsfold.stream.articles.rejected import quoted
from newsfold.stream.articles.values import inner
from newsfold.stream.clock import EPOCH, MILLISECOND
from newsfold.stream.errors import UsageError

# Beyond these lie placeholders, such as 0001-01-01 and 9999-12-31.
_EARLIEST, _LATEST = ((datetime(year, 1, 1, tzinfo=UTC) - EPOCH) // MILLISECOND for year in (1700, 2200))
_LONGEST_SPELLING = 100
# A smaller number is a year, or a date such as 11252025, far more often than a time before March 1973.
_FIRST_IN_SECONDS = 1e8
# From which size on a number counts nanoseconds, microseconds, milliseconds and seconds; and each in milliseconds.
_EPOCH_UNITS = ((1e17, 1e-6), (1e14, 1e-3), (1e10, 1), (0, 1000))
_STRUCT_TIME_PARTS = 9
_SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119, counted from 1900 or 1904: the file does not say which

_NUMBER = re.compile(r"-?\d+(\.\d*)?")
_COMPACT = r"((?:19|20)\d{6})(\d{4}|\d{6})?"
_RFC_2822 = r"(\w{3}, +)?\d\d? \w{3} \d{2,4} \d\d:\d\d(:\d\d)? ([+-]\d{4}|GMT|UTC?|[ECMP][SD]T)"
_USUAL_IN_FEEDS = re.compile(r"\w{3}, (\d\d) (\w{3}) (\d{4}) (\d\d:\d\d:\d\d) (?:GMT|([+-]\d{4}))")
_MONTHS = {name: number for number, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)}  # noqa: SIM905
_ASIAN_MARKS = str.maketrans("年月日时時分秒년월일시분초", "-- ::: -- :: ")
_SPACED_DATE = r"^(\d{4})[-.] ?(\d\d?)[-.] ?(\d\d?)\.?(?!\d)"
_HALF_DAY = r"(?:(上午|午前|오전)|下午|午後|오후)\s*([\d: ]+)"
_ZONE_HOURS = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2}
_ZONE_HOURS |= {"WIB": 7, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_from_iso = datetime.fromisoformat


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
        self.was_midnight = False  # Of the last date read, in its own zone.
        self.unreadable = 0
        self.first_unreadable = ""
        if pattern:
            try:
                datetime.strptime(EPOCH.strftime(pattern), pattern)
            except (ValueError, re.error) as error:
                raise UsageError(f"--date-format {quoted(pattern)}: {error}") from None

    def read(self, value: object, counter: bool = False) -> int | None:
        """`counter` admits small numbers, for a field that may count versions rather than tell the time."""
        text = value if type(value) is str else _spelling(value)
        try:
            # Nearly every date is in ISO 8601, so that is tried before any tidying.
            moment = _from_iso(text) if text[4:5] == "-" and not self._pattern else None
        except ValueError:
            moment = None
        if moment is None:
            if not (text := text.strip()):
                return None
            try:
                moment = self._parse(text, counter)
            except (ValueError, ArithmeticError):
                return self._give_up(text)
        if moment.tzinfo is None:
            moment = datetime.combine(moment, moment.time(), self._zone)  # Faster than `replace`.
        self.was_midnight = not (moment.hour or moment.minute or moment.second or moment.microsecond)
        since = moment - EPOCH
        time = since.days * 86_400_000 + since.seconds * 1000 + since.microseconds // 1000  # Faster than dividing.
        return time if _EARLIEST <= time < _LATEST else self._give_up(text)

    def _give_up(self, text: str) -> int | None:
        self.unreadable += 1
        self.first_unreadable = self.first_unreadable or quoted(text)
        return None

    def _parse(self, text: str, counter: bool) -> datetime:
        if self._pattern:
            with suppress(ValueError):
                return datetime.strptime(text, self._pattern)
        if text[4:5] != "-" and _NUMBER.fullmatch(text):
            return _from_number(text, counter)
        if text[:1].isdigit():
            with suppress(ValueError):
                return _from_iso(text)
        return _from_words(text)


def _spelling(value: object) -> str:
    value = inner(as_json(value))
    if isinstance(value, list) and len(value) == _STRUCT_TIME_PARTS:  # As feedparser's times are dumped, in UTC.
        return "{}-{:0>2}-{:0>2}T{:0>2}:{:0>2}:{:0>2}Z".format(*map(str, value))
    return "" if value is None else "an object or a list" if isinstance(value, dict | list) else str(value).strip()


def _from_number(text: str, counter: bool) -> datetime:
    if compact := re.fullmatch(_COMPACT, text):
        return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
    number = float(text)
    if (abs(number) < _FIRST_IN_SECONDS and not counter) or int(number) in _SPREADSHEET_DAYS:
        raise ValueError(text)
    milliseconds = next(number * unit for least, unit in _EPOCH_UNITS if abs(number) >= least)
    return EPOCH + MILLISECOND * round(milliseconds)


def _from_words(text: str) -> datetime:
    if text.startswith("time.struct_time("):  # As pandas saves feedparser's times.
        return _from_iso(_spelling(re.findall(r"=(-?\d+)", text)))
    if len(text) > _LONGEST_SPELLING:
        raise ValueError(text)
    if (usual := _USUAL_IN_FEEDS.fullmatch(text)) and usual[2] in _MONTHS:  # Five times as fast as the general way.
        day, month, year, time, offset = usual.groups("Z")
        return _from_iso(f"{year}-{_MONTHS[month]:02}-{day}T{time}{offset}")
    if re.fullmatch(_RFC_2822, text):
        from email.utils import parsedate_to_datetime

        moment = parsedate_to_datetime(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)  # -0000 is UTC too

    from dateutil.parser import parse

    text = unicodedata.normalize("NFKC", text).translate(_ASIAN_MARKS).rstrip(": ")
    text = re.sub(_SPACED_DATE, r"\1-\2-\3", text).replace(": ", ":")
    text = re.sub(_HALF_DAY, lambda half: f" {half[2]} {'AM' if half[1] else 'PM'}", text)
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
