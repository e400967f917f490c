import time
from datetime import UTC, datetime, timedelta

import pytest
from kafka.admin import ConfigResource
from msgspec.structs import replace

from newsfold.consumers.kafka import sender, topics
from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.produce import produce
from newsfold.stream.errors import NewsfoldError, Unavailable
from tests.servers.process import wait_until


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
    broker.ensure_topics()
    ids = broker.topic_ids(settings.topics)
    broker.ensure_topics()
    assert broker.topic_ids([*settings.topics, "absent"]) == ids
    assert [len(broker.partitions([name])) for name in settings.topics] == [3, 3, 3, 3, 1]

    def policy(name):
        config = admin.describe_configs([ConfigResource("topic", name)])["topic"][name]
        return config["cleanup.policy"]["value"], config["retention.ms"]["value"]

    assert policy(settings.results_topic) == ("compact,delete", "2592000000")
    assert policy(settings.corrections_topic) == ("compact", "-1")
    assert broker.kept_for(settings.input_topic[0]) == broker.kept_for(settings.dead_letter_topic) == timedelta(days=37)


def test_a_broker_that_refuses_large_messages_gets_a_topic_for_smaller_ones(broker, admin, monkeypatch):
    monkeypatch.setattr(topics, "MESSAGE_BYTES", (2**40, 8 << 20))
    broker.ensure_topics(names := broker.settings.input_topic)
    config = admin.describe_configs([ConfigResource("topic", *names)])["topic"][names[0]]
    assert config["max.message.bytes"]["value"] == str(8 << 20)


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
