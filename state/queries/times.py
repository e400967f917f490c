"""What a publication time does and does not say."""

from datetime import datetime, timedelta

from newsfold.state.graph.records import Content
from newsfold.stream.clock import MILLISECOND

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
FURTHEST_EAST = timedelta(hours=13)  # Of the zones whose midnight a bare date may stand for.


def is_date_only(content: Content) -> bool:
    """Format 1 did not record it, so midnight in UTC counts too."""
    return content.published_at is not None and (content.date_only or not content.published_at % (DAY // MILLISECOND))


def as_given(time: str, date_only: bool) -> str:
    """A time, or the date that it stands for: `2023-10-18T16:00:00Z` began the 19th in Beijing."""
    return (datetime.fromisoformat(time) + FURTHEST_EAST).date().isoformat() if date_only else time


def is_surely_before(time: str, date_only: bool, other: str) -> bool:
    hours = hours_between(time, other)
    return hours >= DAY / HOUR if date_only else hours > 0


def hours_between(start: str, end: str) -> float:
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)) / HOUR


def zone_of_date(time: str) -> str:
    """The zone in which a day began at this time, such as `UTC+8`. Empty for UTC itself."""
    hours = hours_between(time, as_given(time, date_only=True) + "T00:00Z")
    return f"UTC{hours:+g}" if hours else ""
