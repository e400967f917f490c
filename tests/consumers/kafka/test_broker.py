import logging
import random
import threading
import time
import uuid
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.admin import ConfigResource
from kafka.partitioner.default import murmur2
from msgspec.structs import replace

from consumers.kafka import connection, sender
from consumers.kafka.broker import Broker, ConsumerRebalanceListener, OffsetOutOfRange, TopicPartition
from consumers.kafka.produce import produce
from consumers.kafka.records import key_hash
from consumers.kafka.settings import KafkaSettings
from stream.errors import NewsfoldError, Unavailable, UsageError
from tests.servers.process import HOST, free_port, wait_until

noise = random.Random(1).randbytes


@pytest.fixture
def broker(kafka):
    name = uuid.uuid4().hex
    settings = KafkaSettings(kafka=kafka.address, input_topic=(name,), corrections_topic=f"{name}.fixes", partitions=3)
    with Broker(settings.for_namespace(name)) as broker:
        yield broker


@pytest.fixture
def topic(broker):
    broker.ensure_topics(broker.settings.input_topic)
    return broker.settings.input_topic[0]


@pytest.fixture(scope="module")
def admin(kafka):
    with KafkaAdminClient(bootstrap_servers=kafka.address) as admin:
        yield admin


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.5)


def create(admin, name, **configs):
    configs = {key.replace("_", "."): str(value) for key, value in configs.items()}
    admin.create_topics({name: {"num_partitions": 1, "configs": configs}}, wait_for_metadata=True)


def from_the_start(broker, *topics):
    consumer = broker.consumer(None)
    consumer.assign(broker.partitions(topics))
    for part, offset in broker.first_offsets(topics).items():
        consumer.seek(part, offset)
    return consumer


class FromTheStart(ConsumerRebalanceListener):
    def __init__(self, consumer):
        self.consumer = consumer

    def on_partitions_revoked(self, parts):
        pass

    def on_partitions_assigned(self, parts):
        for part in parts:
            self.consumer.seek(part, 0)


def poll(consumer, most=500):
    return [message for messages in consumer.poll(50, most).values() for message in messages]


def read(broker, topic):
    ends, messages = broker.end_offsets([topic]), []
    with from_the_start(broker, topic) as consumer:
        while any(consumer.position(part) < end for part, end in ends.items()):
            messages += poll(consumer, most=7 + len(messages))
    return messages


def assorted(count):
    choose = random.Random(count).choice
    return [
        (
            choose([b"", noise(1), noise(23), noise(200)]),
            choose([None, b"", noise(63), noise(64), b"news" * 2100]),
            choose([[], [("原因", noise(70)), ("empty", b"")]]),
        )
        for _ in range(count)
    ]


def fields(message):
    return message.partition, message.offset, message.timestamp, message.key, message.value, message.headers


def test_keys_hash_as_in_the_library():
    keys = [noise(size) for size in range(70) for _ in range(5)]
    assert [key_hash(key) for key in keys] == [murmur2(key) & 0x7FFFFFFF for key in keys]


def test_the_library_reads_what_we_send(kafka, broker, topic):
    sent, before = assorted(2500), time.time() * 1000 - 1
    with broker.sender() as out:
        for message in sent:
            out.send(topic, *message)
        assert out.flush() == broker.end_offsets([topic])
        assert out.flush() == {}
    with KafkaConsumer(topic, bootstrap_servers=kafka.address, auto_offset_reset="earliest") as library:
        got = [next(library) for _ in sent]
    for number in range(3):
        expected = [message for message in sent if key_hash(message[0]) % 3 == number]
        assert [(m.key, m.value, m.headers) for m in got if m.partition == number] == expected
    assert all(before <= message.timestamp <= time.time() * 1000 for message in got)


@pytest.mark.parametrize("codec", [None, "gzip", "snappy", "lz4", "zstd"])
def test_we_read_what_the_library_sends(kafka, broker, topic, codec):
    sent, now = [*assorted(200), (None, b"no key", [])], int(time.time() * 1000)
    with KafkaProducer(bootstrap_servers=kafka.address, compression_type=codec, linger_ms=50) as library:
        futures = [
            library.send(topic, value, key, headers, timestamp_ms=now + (-1) ** number * number * 100)
            for number, (key, value, headers) in enumerate(sent)
        ]
    expected = [(f.value.partition, f.value.offset, f.value.timestamp, *m) for f, m in zip(futures, sent, strict=True)]
    assert sorted(map(fields, read(broker, topic))) == sorted(expected)


def test_aborted_transactions_are_not_read(kafka, broker, topic):
    with KafkaProducer(bootstrap_servers=kafka.address, transactional_id=topic) as library:
        library.init_transactions()
        for value in (b"first", b"aborted", b"last", b"aborted"):
            library.begin_transaction()
            library.send(topic, value, partition=0).get()
            library.abort_transaction() if value == b"aborted" else library.commit_transaction()
    assert [message.value for message in read(broker, topic)] == [b"first", b"last"]


def test_a_seek_into_a_batch_and_past_the_end(broker, topic):
    with broker.sender() as out:
        for number in range(10):
            out.send(topic, b"key", b"%d" % number)
        [part] = out.flush()
    with from_the_start(broker, topic) as consumer:
        consumer.seek(part, 7)
        assert [message.value for message in wait_until(lambda: poll(consumer), "messages")] == [b"7", b"8", b"9"]
        consumer.seek(part, 11)
        with pytest.raises(OffsetOutOfRange, match=f"{topic} has no offset 11"):
            wait_until(lambda: poll(consumer), "the error", seconds=10)


def test_a_backlog_does_not_hold_up_live_news(broker, topic, admin):
    create(admin, backlog := f"{topic}.backlog")
    produce(broker, backlog, [(b"old", noise(2000)) for _ in range(5000)])
    with from_the_start(broker, backlog, topic) as consumer:
        seen = wait_until(lambda: poll(consumer, 100), "the backlog")
        produce(broker, topic, [(b"live", b"news")])
        while b"live" not in {message.key for message in seen}:
            seen += poll(consumer, 100)
    assert len(seen) < 1500


def test_a_group_settles_although_its_members_poll_seldom(broker, topic, admin):
    def work(consumer):
        while not done.wait(0.3):
            consumer.poll(0)

    def shares():
        return sorted(len(member.assignment()) for member in members)

    members, done, group = [], threading.Event(), broker.settings.group
    with ExitStack() as stack:
        for expected in ([3], [1, 2]):
            members.append(member := stack.enter_context(broker.consumer(group)))
            member.subscribe([topic], listener=FromTheStart(member))
            (thread := threading.Thread(target=work, args=[member])).start()
            stack.callback(thread.join)
            stack.callback(done.set)
            wait_until(lambda expected=expected: shares() == expected, "the group to settle", seconds=20)
        assert not admin.list_group_offsets(group)[group]
        part = min(member.assignment())
        member.commit_soon({part: 0})
        assert list(wait_until(lambda: admin.list_group_offsets(group)[group], "the commit", seconds=20)) == [part]


def test_a_join_that_outlasts_its_cause_is_completed(broker, topic):
    with broker.consumer(broker.settings.group) as consumer:
        consumer.subscribe([topic], listener=FromTheStart(consumer))
        wait_until(lambda: poll(consumer) or consumer.assignment(), "the first join", seconds=20)
        consumer._coordinator._assignment_snapshot = {}  # As if the topic had just grown.
        consumer.poll(0)
        time.sleep(0.2)
        wait_until(lambda: poll(consumer) or consumer.assignment(), "the second join", seconds=20)


def test_using_a_missing_topic_does_not_create_it(broker, monkeypatch):
    monkeypatch.setitem(sender.OPTIONS, "max_block_ms", 500)
    [absent] = broker.settings.input_topic
    with broker.consumer(None) as consumer, broker.sender() as out:
        consumer.subscribe([absent])
        out.send(absent, b"key", b"value")
        with pytest.raises(Unavailable, match=f"found no topic {absent}"):
            out.flush()
    assert broker.topic_ids([absent]) == {}


def test_topics_are_created_once_and_to_measure(broker, admin):
    settings = broker.settings
    broker.ensure_topics(retention=timedelta(days=30))
    ids = broker.topic_ids(settings.topics)
    broker.ensure_topics()
    assert broker.topic_ids([*settings.topics, "absent"]) == ids
    assert [len(broker.partitions([name])) for name in settings.topics] == [3, 3, 3, 3, 1]

    def policy(name):
        config = admin.describe_configs([ConfigResource("topic", name)])["topic"][name]
        return config["cleanup.policy"]["value"], config["retention.ms"]["value"]

    assert policy(settings.results_topic) == ("compact,delete", "2592000000")
    assert policy(settings.corrections_topic) == ("compact", "-1")


def test_a_topic_made_again_has_another_id(broker, topic, admin):
    before = broker.topic_ids([topic])
    admin.delete_topics([topic])
    wait_until(lambda: not broker.topic_ids([topic]), "the deletion")
    broker.ensure_topics([topic])
    assert broker.topic_ids([topic])[topic] != before[topic]


def test_a_topic_that_cannot_be_created_is_named(broker):
    with (
        Broker(replace(broker.settings, replication=3)) as greedy,
        pytest.raises(NewsfoldError, match=r"topic \S+ is missing and newsfold cannot create it: .*replication"),
    ):
        greedy.ensure_topics()


def test_where_a_first_run_starts(broker, topic):
    produce(broker, topic, [(b"key", b"old")])
    time.sleep(0.01)
    between = datetime.now(UTC).isoformat()
    produce(broker, topic, [(b"key", b"new")])
    for start, expected in {"earliest": 0, between: 1, "latest": 2, "2999-01-01": 2, "1900-01-01": 0}.items():
        with Broker(replace(broker.settings, start=start)) as starting:
            assert sorted(starting.start_offsets([topic]).values()) == [0, 0, expected]


def test_a_dead_letter_far_past_the_usual_limit_arrives_whole(broker):
    broker.ensure_topics([dead := broker.settings.dead_letter_topic])
    with broker.sender() as out:
        out.send(dead, None, value := noise(12 << 20), [("reason", b"too large")])
        out.flush()
    assert [message.value for message in read(broker, dead)] == [value]


def test_a_dead_letter_is_cut_to_fit_the_operators_topic(broker, admin):
    create(admin, dead := broker.settings.dead_letter_topic, max_message_bytes=3000)
    with broker.sender() as out:
        out.send(dead, b"key", value := noise(10_000))
        out.flush()
    [letter] = read(broker, dead)
    assert (letter.value, letter.headers) == (value[:2500], [("original-size", b"10000")])


def test_an_oversized_message_is_named_and_the_rest_arrive_in_order(broker, admin):
    create(admin, name := broker.settings.input_topic[0], max_message_bytes=5000)
    small = [(b"%d" % number, noise(1000)) for number in range(12)]
    assert produce(broker, name, [*small[:6], (b"huge", noise(9000)), *small[6:]]) == (12, [b"huge"])
    assert [(message.key, message.value) for message in read(broker, name)] == small


def test_produce_sends_without_waiting_for_the_next_message(broker, topic):
    def slow_pipe():
        yield b"key", b"first"
        wait_until(lambda: any(broker.end_offsets([topic]).values()), "the first message", seconds=20)
        yield b"key", b"second"

    assert produce(broker, topic, slow_pipe()).sent == 2


def test_produce_keeps_to_its_rate(broker, topic):
    started = time.monotonic()
    assert produce(broker, topic, [(b"key", b"value")] * 31, rate=100).sent == 31
    assert time.monotonic() - started >= 0.3


def secure(kafka, listener, **settings):
    if listener.endswith("SSL"):
        settings = {"kafka_ca": kafka.certificates.authority} | settings
    if listener.startswith("SASL"):
        settings = {"kafka_user": kafka.USER, "kafka_password": kafka.PASSWORD} | settings
    return Broker(KafkaSettings(kafka=kafka.addresses[listener], **settings))


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
@pytest.mark.parametrize("listener", ["SASL_SSL", "SASL_PLAINTEXT"])
def test_logins_work_and_are_not_logged(kafka, topic, listener, mechanism, caplog):
    with caplog.at_level(logging.DEBUG), secure(kafka, listener, kafka_mechanism=mechanism) as broker:
        produce(broker, topic, [(b"key", value := noise(300_000))])
        assert [message.value for message in read(broker, topic)] == [value]
    assert caplog.text == ""


def test_a_client_certificate(kafka, topic):
    with secure(kafka, "SSL", kafka_cert=kafka.certificates.client) as broker:
        assert produce(broker, topic, [(b"key", b"value")]).sent == 1


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"kafka_password": "wrong-secret"}, "refused the login"),
        ({"kafka_password": "wrong-secret", "kafka_mechanism": "PLAIN"}, "refused the login"),
        ({"kafka_user": "guest", "kafka_mechanism": "PLAIN"}, "does not allow this user .*news"),
    ],
)
def test_a_refusal_is_final_and_shows_no_password(kafka, settings, complaint):
    with secure(kafka, "SASL_SSL", **settings) as broker, pytest.raises(NewsfoldError, match=complaint) as caught:
        broker.ensure_topics()
    assert not isinstance(caught.value, Unavailable)
    assert broker.settings.kafka_password not in str(caught.value)


@pytest.mark.parametrize(
    ("listener", "settings", "complaint"),
    [
        ("SASL_SSL", {"kafka_ca": None, "kafka_tls": True}, "certificate is not trusted"),
        ("SASL_SSL", {"kafka_ca": None}, "check --kafka-tls"),
        ("SASL_PLAINTEXT", {"kafka_user": None, "kafka_password": None}, "--kafka-user"),
        ("PLAINTEXT", {"kafka_tls": True}, "TLS"),
    ],
)
def test_a_mismatched_connection_says_what_to_check(kafka, impatient, listener, settings, complaint):
    with secure(kafka, listener, **settings) as broker, pytest.raises(Unavailable, match=complaint):
        broker.ensure_topics()


def test_an_absent_broker_is_one_line_and_leaks_no_thread(impatient):
    threads = set(threading.enumerate())
    broker = Broker(KafkaSettings(kafka=f"{HOST}:{free_port()}"))
    assert not broker.reachable()
    with pytest.raises(Unavailable, match=r"\Acannot reach Kafka at .*refused\Z"):
        broker.consumer("group")
    assert set(threading.enumerate()) <= threads


def test_clients_outlive_a_broker_restart(kafka, broker, topic, monkeypatch):
    with broker.sender() as out, from_the_start(broker, topic) as consumer:
        out.send(topic, b"key", b"before")
        out.flush()
        assert [message.value for message in wait_until(lambda: poll(consumer), "a message")] == [b"before"]
        kafka.stop()
        try:
            with monkeypatch.context() as patch, pytest.raises(Unavailable):
                patch.setattr(sender, "DELIVERY_SECONDS", 0.5)
                out.send(topic, b"key", b"during")
                out.flush()
            assert not broker.reachable()
        finally:
            kafka.start()
        assert broker.reachable()
        out.send(topic, b"key", b"after")
        assert out.flush() == {TopicPartition(topic, key_hash(b"key") % 3): 2}
        assert [message.value for message in wait_until(lambda: poll(consumer), "a message")] == [b"after"]


def test_a_namespace_has_its_own_group_and_output_topics():
    assert KafkaSettings().for_namespace("default") == KafkaSettings()
    blue = KafkaSettings().for_namespace("blue")
    assert (blue.group, *blue.topics) == (
        "newsfold.blue",
        "news.articles",
        "news.clusters.blue",
        "news.cluster-events.blue",
        "news.dead-letters.blue",
        "news.corrections",
    )


@pytest.mark.parametrize(
    "wrong",
    [
        {"start": "yesterday"},
        {"kafka": "kafka://user:secret@host"},
        {"kafka_user": "me"},
        {"kafka_ca": "/absent.pem"},
        {"input_topic": ("two words",)},
        {"input_topic": ("news.clusters",)},
    ],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(UsageError) as caught:
        Broker(KafkaSettings(**wrong))
    assert "secret" not in str(caught.value)
