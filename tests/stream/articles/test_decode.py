import json
import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.encode import encode
from newsfold.stream.articles.rejected import Reason, Rejected
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from newsfold.stream.errors import UsageError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def decode(record, key=None, position="feed/0/1", **options):
    raw = record if isinstance(record, bytes) else json.dumps(record).encode()
    return Decoder(InputSettings(**options)).decode(raw, position, key)


def rejection(record, **options):
    with pytest.raises(Rejected) as caught:
        decode(record, **options)
    return caught.value


def test_reads_every_field_and_ignores_others():
    record = {
        "id": "a",
        "title": "Rain",
        "text": "It rained.",
        "published_at": "1970-01-02T00:00:00Z",
        "updated_at": 90_000,
        "source": "Wire",
        "url": "https://wire.example/a",
        "label": "weather",
        "views": {"today": [1]},
    }
    assert decode(record) == Article(
        "a", "Rain", "It rained.", 86_400_000, 90_000_000, "Wire", "https://wire.example/a", "weather", None, True
    )


@pytest.mark.parametrize("name", ["007", "a/b?c", "{x}", "新闻 1", " a ", "1e5", 0, 9223372036854775809, -1])
def test_an_id_comes_back_exactly(name):
    assert decode({"id": name, "text": "Rain."}).id == str(name)


@pytest.mark.parametrize("name", [1.5, 1e19, True, ["a"], {"a": 1}, "half \ud83d"])
def test_an_id_that_cannot_come_back_is_rejected(name):
    assert rejection({"id": name, "text": "Rain."}).reason == "bad_id"


def test_a_missing_id_is_the_url_or_else_made_from_position_and_content():
    assert decode({"id": None, "url": "https://wire.example/a", "text": "Rain."}).id == "https://wire.example/a"
    made = [
        decode({"text": text}, position=position).id
        for text, position in [
            ("Rain.", "feed/0/1"),
            ("Rain.", "feed/0/1"),
            ("Rain.", "feed/0/2"),
            ("Sun.", "feed/0/1"),
        ]
    ]
    assert made[0] == made[1]
    assert len(set(made)) == 3


@pytest.mark.parametrize("path", ["ref", "meta.ref", "@key"])
def test_a_mapped_id_has_no_stand_in(path):
    record = {"id": "a", "url": "https://wire.example/a", "text": "Rain."}
    assert rejection(record, field=(f"id={path}",)).reason == "bad_id"


def test_the_key_can_be_the_id():
    assert decode({"id": "a", "text": "Rain."}, key="新闻 1".encode(), field=("id=@key",)).id == "新闻 1"
    assert rejection({"text": "Rain."}, key=b"\xff", field=("id=@key",)).reason == "bad_id"


def test_mapped_paths():
    record = {"doc": {"body": "Rain."}, "heads": ["First", "Second"], "meta.ref": 7, "Desk ": "weather", "url": "x"}
    field = ("text=doc.body", "title=heads.1", "id=meta.ref", "label=desk", "url=")
    assert decode(record, field=field) == Article("7", "Second", "Rain.", label="weather")


@pytest.mark.parametrize("spec", ["body", "txet=body"])
def test_a_wrong_mapping_is_a_usage_error(spec):
    with pytest.raises(UsageError, match="FIELD=PATH"):
        Decoder(InputSettings(field=(spec,)))


def test_usual_names_are_taken_by_rank():
    record = {
        "GUID": "a",
        "Headline": "Rain",
        "description": "Wet.",
        "content": "It rained.",
        "publishedAt": 10**9,
        "source": {"id": None, "name": "Wire"},
        "link": {"rel": "self"},
    }
    assert decode(record) == Article("a", "Rain", "It rained.", 10**12, source="Wire")


def test_two_possible_texts_are_not_guessed_between():
    record = {"title": "Rain", "content": "One.", "body": "Two."}
    assert "'body', 'content'; choose with --field text=" in str(rejection(record))
    assert decode(record, field=("text=body",)).text == "Two."
    assert decode(record | {"text": "Three."}).text == "Three."


def test_no_text_lists_the_fields_and_the_flag():
    refusal = rejection({"id": "a", "prose": "Rain.", "text": " ", "title": None})
    assert refusal.reason == "no_text"
    assert "'prose'" in str(refusal)
    assert "--field text=" in str(refusal)
    assert "many articles, in 'articles'" in str(rejection({"articles": [{"text": "Rain."}]}))


@pytest.mark.parametrize(
    ("url", "host"),
    [("https://me:pw@News.Wire.example:8080/a?b", "news.wire.example"), ("http://[::1]/a", "[::1]"), ("a/b", "")],
)
def test_the_source_defaults_to_the_host(url, host):
    assert decode({"text": "Rain.", "url": url}).source == host


def test_what_other_json_writers_leave_is_read():
    raw = b'\xef\xbb\xbf{"id": 7.0, "title": NaN, "text": "cut \\ud83d\there", "label": 3}'
    assert decode(raw) == Article("7", "", "cut \ufffd\there", label="3")


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (b"", "malformed"),
        (b'{"text": "Rain', "malformed"),
        (b'["Rain"]', "malformed"),
        ('{"text": "下雨了"}'.encode("gb18030"), "bad_encoding"),
        (b'{"text": {"de": "Regen."}}', "bad_field"),
        (b'{"text": "Rain.", "label": ["a", "b"]}', "bad_field"),
        (b'{"text": "Rain.", "x": ' + b"[" * 200_000 + b"]" * 200_000 + b"}", "too_large"),
        (b'{"text": "Rain.", "id": ' + b"9" * 5000 + b"}", "too_large"),
        (b'{"text": "' + b"a" * 4_000_000 + b'"}', "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_has_its_reason(raw, reason):
    assert rejection(raw).reason == reason


@pytest.mark.parametrize(("field", "most"), MAX_LENGTHS.items())
def test_length_limits(field, most):
    assert getattr(decode({"id": "a", "text": "Rain.", field: "x" * most}), field) == "x" * most
    assert f"the {field} is longer" in str(rejection({"id": "a", "text": "Rain.", field: "x" * (most + 1)}))


def test_clean_input_loads_no_optional_library():
    script = """
import sys
from newsfold.consumers.files.write import Writer
from newsfold.stream.articles.decode import Decoder, InputSettings
Decoder(InputSettings()).decode(b'{"text": "a <B> & c", "published_at": "2024-01-05T00:00:00Z"}', "")
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "msgspec" in loaded
    assert not {"dateutil", "selectolax", "csv", "pyarrow", "backports.zstd", "numpy"} & set(loaded)


fragments = st.sampled_from(["<p>", "</p>", "&lt;", "&#xD800;", "&amp;", "\0", "\ud800", "\u0301", "😀", " ", "//a"])
strings = st.lists(st.text(st.characters(exclude_categories=[]), max_size=4) | fragments, max_size=5).map("".join)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | strings,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("name") | strings, inner, max_size=2),
    max_leaves=3,
)
keys = st.sampled_from(
    "id ID guid title Title headline text content body published_at date updated_at url link source label".split()  # noqa: SIM905
)
records = st.dictionaries(keys | strings, strings | anything, max_size=5).map(lambda r: json.dumps(r).encode())


def outcome(decoder, raw):
    try:
        return decoder.decode(raw, "feed/0/1")
    except Rejected as refusal:
        assert refusal.reason in get_args(Reason)
        assert str(refusal).isprintable()
        return str(refusal)


@seeded
@given(records | st.binary())
def test_any_input_is_rejected_or_survives_the_input_topic(raw):
    article = outcome(Decoder(InputSettings()), raw)
    if isinstance(article, Article):
        assert decode(encode(article), position="elsewhere") == article


plain_records = st.dictionaries(keys, st.sampled_from(["a", "b", "2024-01-05", "", None, 7]), max_size=4)


@seeded
@given(
    st.lists(plain_records.map(lambda r: json.dumps(r).encode()) | records, max_size=8),
    st.sampled_from([(), ("text=body",), ("text=title", "id=Guid"), ("title=body", "text=body"), ("url=",)]),
)
def test_earlier_records_do_not_change_how_one_is_read(stream, field):
    options = InputSettings(field=field)
    seasoned = Decoder(options)
    for raw in stream * 2:
        assert outcome(seasoned, raw) == outcome(Decoder(options), raw)


def test_clean_records_take_the_typed_path(monkeypatch):
    decoder = Decoder(InputSettings())
    decoder.decode(b'{"id": "a", "Body": "Rain.", "views": 1}', "")
    monkeypatch.setattr(decoder, "_read", None)
    assert decoder.decode(b'{"Body": "Sun.", "id": 2}', "") == Article("2", text="Sun.")
