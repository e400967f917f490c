import time

import pytest

from newsfold.consumers.kafka import sender
from newsfold.consumers.kafka.produce import produce
from newsfold.stream.errors import Unavailable
from tests.consumers.kafka.topics import create, noise, read
from tests.servers.process import wait_until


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


def test_time_under_a_quota_is_not_held_against_a_send(kafka, broker, topic, monkeypatch):
    monkeypatch.setattr(sender, "DELIVERY_SECONDS", 2)
    with kafka.quota(bytes_a_second=50_000), broker.sender() as out:
        started = time.monotonic()
        for _ in range(2):
            out.send(topic, b"key", noise(700_000))
        out.flush()
    assert time.monotonic() - started > sender.DELIVERY_SECONDS, "the quota held nothing back"
    assert out.delivered == 2


def test_produce_says_how_many_it_sent_before_it_failed(broker, topic, admin, monkeypatch):
    def messages():
        yield from [(b"key", b"value")] * 1234
        wait_until(lambda: sum(broker.end_offsets([topic]).values()) == 1234, "the first messages")
        admin.delete_topics([topic])
        wait_until(lambda: not broker.topic_ids([topic]), "the deletion")
        yield b"key", b"one too many"

    monkeypatch.setitem(sender.OPTIONS, "max_block_ms", 500)
    with pytest.raises(Unavailable, match="Sent 1,234 articles"):
        produce(broker, topic, messages())
