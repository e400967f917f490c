from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.stream.articles.dates import Dates
from newsfold.stream.errors import UsageError


def at(iso):
    return round(datetime.fromisoformat(iso).timestamp() * 1000)


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-01-05T14:30:00Z",
        "2024-01-05T14:30:00.000000000Z",
        " 2024-01-05 14:30 ",
        "2024-01-05T20:00:00+0530",
        "2024-01-05 14:30:00 UTC",
        "2024-01-05 22:30:00 GMT+8",
        "2024/1/5 14:30",
        "20240105143000",
        "2024年1月5日 14时30分",
        "２０２４-０１-０５ １４:３０",
        "Fri, 05 Jan 2024 14:30:00 GMT",
        "Fri, 05 Jan 24 09:30:00 EST",
        "5 Jan 2024 14:30 -0000",
        "January 5, 2024 2:30 PM",
        "Fri Jan 05 14:30:00 +0000 2024",
        1704465000,
        1704465000.0,
        1704465000000,
        "1704465000",
        "1704465000000",
    ],
)
def test_spellings_of_one_moment(spelling):
    assert Dates("UTC", None).read(spelling) == at("2024-01-05T14:30Z")


@pytest.mark.parametrize("spelling", ["25/01/2024", "01/25/2024", "25.01.2024", 20240125, "2024-01-25"])
def test_a_day_that_cannot_be_a_month(spelling):
    assert Dates("UTC", None).read(spelling) == at("2024-01-25T00:00Z")


@pytest.mark.parametrize(
    "spelling",
    [
        *("05/01/2024", "05.01.2024", "25/01/24", "January 2024", "Jan 5", "14:30", "yesterday", "2024-02-30"),
        *("2024-01-05 14:30 IST", "0001-01-01T00:00:00Z", 45296.6, 1e300, True, {"$date": 1}),
    ],
)
def test_what_would_be_a_guess_is_absent_and_counted(spelling):
    dates = Dates("UTC", None)
    assert dates.read(spelling) is None
    assert dates.unreadable == 1


def test_an_empty_cell_is_not_counted():
    dates = Dates("UTC", None)
    assert (dates.read(" "), dates.unreadable) == (None, 0)


def test_the_zone_applies_to_dates_that_name_none():
    dates = Dates("Europe/Berlin", None)
    assert dates.read("2024-01-05 12:00") == at("2024-01-05T11:00Z")
    assert dates.read("2024-07-05 12:00") == at("2024-07-05T10:00Z")
    assert dates.read("2024-07-05T12:00Z") == dates.read("5 Jul 2024 12:00 -0000") == at("2024-07-05T12:00Z")


def test_a_format_settles_the_order_and_leaves_other_spellings_readable():
    dates = Dates("UTC", "%d/%m/%Y")
    assert dates.read("05/01/2024") == dates.read("2024-01-05") == at("2024-01-05T00:00Z")


@pytest.mark.parametrize(
    ("zone", "pattern", "flag"),
    [("Mars/Olympus", None, "--timezone"), ("", None, "--timezone"), ("UTC", "%Q", "--date-format")],
)
def test_wrong_settings_name_their_flag(zone, pattern, flag):
    with pytest.raises(UsageError, match=flag):
        Dates(zone, pattern)


parts = st.sampled_from([*"-/:.,+ TZ年", "Jan", "Fri", "GMT", "PM", "2024", "05", "99", "0", "9" * 20, "²", "٣", "\0"])


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(
    st.lists(parts, min_size=1).map("".join).filter(str.strip)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.integers()
)
def test_any_value_is_read_or_counted(value):
    dates = Dates("Asia/Shanghai", None)
    assert (dates.read(value) is None) == (dates.unreadable == 1)
