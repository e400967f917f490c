import json
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newsfold.consumers.registry.messages import VALUE_FRAME, MessageDecoder
from newsfold.consumers.registry.settings import RegistrySettings, RegistryUnavailable
from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.settings import InputSettings
from tests.consumers.registry.registry import ARTICLE, avro, running_registry

RAIN = {"id": "7", "title": "Rain", "text": None}
KEY = {"type": "record", "name": "Key", "fields": [{"name": "id", "type": "long"}]}


@pytest.fixture
def registry():
    with running_registry() as registry:
        yield registry


def reader(url=None, *field, **login):
    decoder = MessageDecoder(InputSettings(field=field), RegistrySettings(schema_registry=url, **login))
    return lambda value, key=None, headers=None: decoder.read(value, key, "news/0/1", headers)


def dumped(value):
    return json.dumps(value).encode()


def test_avro_with_a_reference_and_a_logical_type_asks_once(registry):
    outlet = {"type": "record", "name": "Outlet", "fields": [{"name": "name", "type": "string"}]}
    date = {"name": "published", "type": {"type": "long", "logicalType": "timestamp-micros"}}

    def schema(source):
        return ARTICLE | {"fields": [*ARTICLE["fields"], date, {"name": "source", "type": source}]}

    registry.add(outlet, subject="outlet")
    frame = registry.add(schema("Outlet"), references=[("Outlet", "outlet")])
    record = RAIN | {"published": datetime.fromtimestamp(1_700_000_000, UTC), "source": {"name": "Wire"}}
    read = reader(registry.url)
    for _ in range(3):
        assert read(frame + avro(schema(outlet), record)) == Article("7", "Rain", "", 1_700_000_000_000, source="Wire")
    assert len(registry.site.requests) == 2


def test_protobuf_finds_its_type_by_the_indexes(registry):
    outlet = 'syntax = "proto3"; package news; message Outlet { string name = 1; }'
    registry.add(outlet, "PROTOBUF", subject="outlet")
    text = """syntax = "proto3"; import "news/outlet.proto"; import "google/protobuf/timestamp.proto";
        import "confluent/meta.proto";
        message Flash { int64 id = 1 [(confluent.field_meta) = { doc: "The key" }]; string headline = 2; }
        message Desk { message Other {} message Report {
            string id = 1; string body_text = 2; news.Outlet source = 3;
            google.protobuf.Timestamp published_at = 4; } }"""
    frame, read = registry.add(text, "PROTOBUF", [("news/outlet.proto", "outlet")]), reader(registry.url)
    assert read(frame + b"\0" + b"\x08\x07\x12\x04Rain") == Article("7", "Rain")
    report = b"\x0a\x01a\x12\x04Wet.\x1a\x06\x0a\x04Wire\x22\x06\x08\x80\xe2\xcf\xaa\x06"
    assert read(frame + b"\4\2\2" + report) == Article("a", "", "Wet.", 1_700_000_000_000, source="Wire")
    with pytest.raises(Rejected, match="does not fit"):
        read(frame + b"\2\x08" + report)


def test_json_framed_plain_and_named_in_a_header(registry):
    frame, read = registry.add({"type": "object"}, "JSON"), reader(registry.url)
    by_guid = {VALUE_FRAME: b"\1" + (1).to_bytes(16)}
    assert read(frame + dumped(RAIN)) == read(dumped(RAIN)) == read(dumped(RAIN), None, by_guid) == Article("7", "Rain")


@pytest.mark.parametrize(
    ("kind", "schema", "references"),
    [("AVRO", "{", ()), ("PROTOBUF", "message {", ()), ("PROTOBUF", "", [("../out.proto", "out")]), ("XSD", "", ())],
)
def test_a_schema_that_cannot_be_used_rejects_its_messages(registry, kind, schema, references):
    registry.add("", "PROTOBUF", subject="out")
    with pytest.raises(Rejected, match="schema"):
        reader(registry.url)(registry.add(schema, kind, references) + b"\0")


@pytest.mark.parametrize("status", [401, 403, 404, 429, 500, 503, 200])
def test_a_registry_that_does_not_answer_rejects_nothing(registry, status):
    message, read = registry.add(ARTICLE) + avro(ARTICLE, RAIN), reader(registry.url)
    registry.status = status
    with pytest.raises(RegistryUnavailable):
        read(message)
    registry.status = None
    assert read(message).id == "7"


def test_a_wrong_url_rejects_nothing_and_shows_no_password(registry):
    message = registry.add(ARTICLE) + avro(ARTICLE, RAIN)
    with running_registry() as gone:
        pass
    for url in (f"{registry.url}/wrong", gone.url):
        with pytest.raises(RegistryUnavailable) as caught:
            reader(url.replace("//", "//ann:hunter2@"))(message)
        assert "hunter2" not in str(caught.value)


def test_the_login_is_sent(registry):
    message = registry.add(ARTICLE) + avro(ARTICLE, RAIN)
    reader(registry.url.replace("//", "//ann:p%77@"))(message)
    reader(registry.url, schema_registry_user="ann", schema_registry_password="pw")(message)
    assert [headers["Authorization"] for _, headers in registry.site.requests] == ["Basic YW5uOnB3"] * 2


def test_an_unknown_schema_or_no_registry_is_the_messages_fault(registry):
    with pytest.raises(Rejected, match="does not have"):
        reader(registry.url)(b"\0\0\0\0\x63abc")
    with pytest.raises(Rejected, match="--schema-registry"):
        reader()(b"\0\0\0\0\1abc")


ROW = {"id": 3, "title": "Rain"}
CREATED = {"before": None, "after": ROW, "source": {"name": "db", "table": "news"}, "op": "c", "ts_ms": 1700000000000}
DELETED = CREATED | {"before": {"id": 3, "title": ""}, "after": None, "op": "d"}


@pytest.mark.parametrize("field", [(), ("id=id",), ("id=after.id", "title=after.title")])
@pytest.mark.parametrize("with_schema", [False, True])
def test_debezium(field, with_schema):
    def spelled(value):
        return dumped({"schema": {"type": "struct"}, "payload": value} if with_schema else value)

    read = reader(None, *(spec.replace("=after", "=payload.after") if with_schema else spec for spec in field))
    key = spelled({"id": 3})
    assert read(spelled(CREATED), key) == read(spelled(CREATED | {"after": json.dumps(ROW)})) == Article("3", "Rain")
    assert read(spelled(DELETED)) == read(spelled(DELETED | {"before": None}), key) == read(None, key) == Deletion("3")
    with pytest.raises(Rejected, match="no row"):
        read(spelled(CREATED | {"after": None, "op": "t"}))


def test_framed_keys(registry):
    key, message = registry.add(KEY) + avro(KEY, {"id": 3}), registry.add(ARTICLE) + avro(ARTICLE, RAIN)
    assert reader(registry.url)(None, key) == reader(registry.url, "id=@key")(None, key) == Deletion("3")
    assert reader(registry.url, "id=@key")(message, key) == Article("3", "Rain")
    assert reader(registry.url)(None, registry.add('"string"') + avro("string", "a")) == Deletion("a")


@pytest.mark.parametrize(("key", "id"), [(b"a", "a"), (b"{x}", "{x}"), (b"007", "007"), (b'"a"', "a")])
def test_plain_keys(key, id):
    assert reader()(None, key) == Deletion(id)


def test_a_key_that_is_the_id_is_taken_as_it_is():
    read = reader(None, "id=@key")
    assert read(dumped(ROW), b'{"id": 3}').id == read(None, b'{"id": 3}').id == '{"id": 3}'


@pytest.mark.parametrize("key", [None, b"", b"\xff", b'{"pk": 3}', b"a" * 5000, (3).to_bytes(4)])
def test_a_tombstone_that_names_no_article_is_rejected(key):
    with pytest.raises(Rejected) as caught:
        reader()(None, key)
    assert caught.value.reason == "bad_id"


def test_any_payload_is_read_or_rejected(registry):
    frames = [registry.add(ARTICLE), registry.add({}, "JSON"), registry.add('"long"'), b"", b"\0", b"\1"]
    framed = st.tuples(st.sampled_from(frames), st.binary(max_size=12)).map(b"".join)
    read = reader(registry.url)

    @settings(derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
    @given(st.none() | framed, st.none() | framed)
    def check(value, key):
        try:
            assert read(value, key).id
        except Rejected as rejection:
            assert str(rejection).isprintable()

    check()
