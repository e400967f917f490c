import threading
import time
from contextlib import ExitStack

import pytest
from kafka import KafkaProducer

from newsfold.consumers.kafka.broker import ConsumerRebalanceListener, OffsetOutOfRange
from newsfold.consumers.kafka.produce import produce
from tests.consumers.kafka.topics import create, from_the_start, noise, poll, read
from tests.servers.process import wait_until


class FromTheStart(ConsumerRebalanceListener):
    def __init__(self, consumer):
        self.consumer = consumer

    def on_partitions_revoked(self, parts):
        pass

    def on_partitions_assigned(self, parts):
        for part in parts:
            self.consumer.seek(part, 0)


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
