"""What a list of stories can be ranked and filtered by."""

import re
from datetime import date, datetime
from typing import Literal

import msgspec

from newsfold.stream.clock import MILLISECOND, now
from newsfold.stream.errors import UsageError
from newsfold.stream.settings import UNITS

Order = Literal["growth", "size", "sources", "latest"]
Time = str | datetime | date | None

_AGO = re.compile(r"(\d{1,5})([mhd])")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LOST_PLUS = re.compile(r"(T[\d:.]+) (\d\d:?\d\d)$")  # A URL turns a bare + into a space.


class StoryFilter(msgspec.Struct, frozen=True):
    """What is empty lets all through. Times are epoch milliseconds."""

    q: str = ""
    since: int | None = None
    until: int | None = None
    label: str = ""
    topic: str = ""
    language: str = ""
    source: str = ""
    min_sources: int = 0


def read_time(name: Literal["since", "until"], given: Time, zone: str) -> int | None:
    """A time, a date or an age such as `24h`. `until` a date takes in all of that day."""
    from newsfold.stream.articles.dates import Dates

    if not (text := str(given or "").strip()):
        return None
    if ago := _AGO.fullmatch(text):
        return now() - int(ago[1]) * UNITS[ago[2]] // MILLISECOND
    whole_day = "T23:59:59.999" if name == "until" and _DATE.fullmatch(text) else ""
    if (time := Dates(zone, None).read(_LOST_PLUS.sub(r"\1+\2", text) + whole_day)) is None:
        raise UsageError(f"{name} must be a time such as 2026-03-01 or 2026-03-01T18:00Z, or an age such as 24h")
    return time
