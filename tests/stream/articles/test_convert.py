"""Records that are Python mappings, and the fields that are normalized."""

import json
import time
from datetime import UTC, date, datetime

import feedparser
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.encode import encode
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.articles.sources import source_key

AT = 1773066600000
MOMENT = datetime.fromtimestamp(AT / 1000, UTC)


def convert(record, **options):
    """The second reading is by the shape that the first has taught."""
    decoder = Decoder(InputSettings(**options))
    first, second = (decoder.convert(record, 1) for _ in range(2))
    assert first == second
    assert type(second.id) is type(second.title) is type(second.text) is str
    return second


TYPED = [MOMENT, pd.Timestamp(MOMENT), np.datetime64(AT, "ms"), np.datetime64(AT * 10**6, "ns"), time.gmtime(AT / 1000)]
SPELLED = ["2026. 3. 9. 오후 2:30", "2026년 3월 9일 14시 30분", "2026年3月9日 下午2:30", "202603091430"]


@pytest.mark.parametrize("value", [*TYPED, *SPELLED, np.int64(AT), AT * 1000, str(MOMENT).encode(), {"$date": AT}])
@pytest.mark.parametrize("name", ["published_at", "posted"])
def test_a_date_in_any_type(name, value):
    is_plain = name == "published_at" or not isinstance(value, bytes | dict)
    assert convert({"text": "Rain.", name: value}).published_at == (AT if is_plain else None)


@pytest.mark.parametrize("gap", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s")])
def test_a_gap_is_absent(gap):
    decoder = Decoder(InputSettings())
    record = dict.fromkeys(["text", "date", "source", "url", "label", "language"], gap) | {"id": 7.0, "title": "Rain"}
    assert (decoder.convert(record, 1), decoder.unreadable_dates) == (Article("7", "Rain"), 0)


def test_other_types():
    record = {"id": np.int64(7), "title": np.str_("Rain"), "text": np.array(["a", "b"]), 0: object(), "label": b"x"}
    assert convert(record) == Article("7", "Rain", "a\nb", label="x")
    assert convert({"id": "a", "title": np.str_("Rain"), "text": "cut \ud83d"}).text == "cut \ufffd"
    for record, reason in (
        ({"text": b"\xff"}, "bad_encoding"),
        ("Rain", "malformed"),
        ({"text": "雨" * 99}, "too_large"),
    ):
        with pytest.raises(Rejected) as caught:
            convert(record, max_article_bytes=200)
        assert caught.value.reason == reason


def test_feedparsers_own_entries():
    parsed = feedparser.parse(
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>tag:1</id><title>Rain</title><summary>Wet.</summary>'
        "<content>Very wet.</content><updated>2026-03-09T14:30:00Z</updated></entry></feed>"
    )
    [entry] = Decoder(InputSettings()).records_in(parsed)
    assert convert(entry) == Article("tag:1", "Rain", "Very wet.", AT, AT, url=entry.link)


@pytest.mark.parametrize(
    ("value", "date_only"),
    [(date(2026, 3, 9), True), ("2026-03-09T00:00:00+08:00", True), ("2026-03-09T08:00:00+08:00", False)],
)
def test_a_day_is_told_from_a_moment_also_through_kafka(value, date_only):
    article = convert({"id": "a", "text": "Rain.", "date": value, "lang": "deu"})
    assert (article.date_only, article.language) == (date_only, "de")
    assert Decoder(InputSettings()).decode(encode(article), 1) == article


@pytest.mark.parametrize("value", ["Klingon", "und", 7, ["en"], {"a": 1}, True, b"\xff", "e" * 9999])
def test_an_odd_language_is_absent(value):
    assert convert({"text": "Rain.", "language": value}).language is None


@pytest.mark.parametrize("flag", [True, "true", np.True_, 1])
def test_a_deleted_row_is_a_deletion_after_any_number_that_are_not(flag):
    decoder = Decoder(InputSettings())
    for kept in ("false", False, None):
        assert decoder.convert({"id": 3, "text": "Rain.", "__deleted": kept}, 1) == Article("3", text="Rain.")
    assert decoder.convert({"id": 3, "text": "Rain.", "__deleted": flag}, 1) == Deletion("3")
    assert decoder.decode(encode(Deletion("3")), 1) == Deletion("3")


def test_each_outlet_is_one_source():
    def source(**record):
        return source_key(convert({"title": "Rain - falls - The Wire"} | record).source)

    hosts = ["wire.co.uk", "www.wire.co.uk", "M.Wire.co.uk", "amp.wire.co.uk", "www2.wire.co.uk."]
    assert {source(url=f"https://{host}/a") for host in hosts} | {source(source=hosts[1])} == {"wire.co.uk"}
    assert source(url="https://news.google.com/rss/articles/a") == source(source="THE WIRE ") == "the wire"
    apart = ["ann.blogs.example", "bob.blogs.example", "m.co.uk", "amp.co.uk", "m.example", "farm.wire.example"]
    assert [source(url=f"http://{host}") for host in apart] == apart


def test_a_long_run_of_marks_in_a_name_or_a_value_is_not_normalized():
    marks = "a" + "\u0301\u0316" * 200_000  # Each would take minutes.
    assert convert({marks: marks, "text": "Rain.", "date": marks, "language": marks}).text == "Rain."


names = st.sampled_from(
    "id guid title 标题 clip_text text content body summary date pubDate when created url link domain source lang "  # noqa: SIM905
    "__deleted items".split()
)
values = st.sampled_from(
    ["a", "b", "", None, 7, 1.5, True, "false", "2024-01-05", "//m.a.example", "\ud800", [{"title": "a"}]]
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.dictionaries(names, values, max_size=5), max_size=6))
def test_a_mapping_is_read_as_its_json_is_whatever_came_before(records):
    def outcome(read, record):
        try:
            return read(record, 1)
        except Rejected as rejection:
            return str(rejection)

    decoder = Decoder(InputSettings())
    for record in records * 2:
        # A key of no known name is judged by its first value, so here it has but one.
        record |= {name: "2024-01-06" for name in ("when", "created") if name in record}
        record |= {name: record[name] != "a" and [{"title": "a"}] for name in ("items",) if name in record}
        expected = outcome(Decoder(InputSettings()).decode, raw := json.dumps(record).encode())
        assert outcome(decoder.convert, record) == outcome(decoder.decode, raw) == expected
