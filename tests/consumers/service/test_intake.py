from types import SimpleNamespace

import pytest

from newsfold.consumers.kafka.broker import TopicPartition
from newsfold.consumers.service.intake import BATCH_SIZE, Intake
from newsfold.state.partitions import Span

PART = TopicPartition("news", 0)


class Fetches:
    """A consumer whose every fetch holds so many messages of one size. A real one's timing would decide the test."""

    def __init__(self, count, size, has_fetched):
        self._count, self._value, self._next, self.has_fetched = count, bytes(size), 0, has_fetched

    def poll(self, wait_ms, most):
        offsets = range(self._next, self._next + min(most, self._count))
        self._next = offsets.stop
        return {PART: [SimpleNamespace(offset=offset, value=self._value) for offset in offsets]}

    def subscribe(self, topics, listener):
        pass

    def reached(self, part):
        return self._next


@pytest.mark.parametrize(
    ("waiting", "fetched", "size", "had_come", "taken"),
    [
        pytest.param(50_000, 300, 3000, False, BATCH_SIZE, id="a backlog"),
        pytest.param(50_000, 2, 1 << 20, False, 16, id="a backlog of huge messages"),
        pytest.param(500, 300, 3000, False, 300, id="live news that was waited for"),
        pytest.param(500, 200, 3000, True, 400, id="live news that came during the last batch"),
    ],
)
def test_a_backlog_is_taken_in_full_batches_of_bounded_bytes(waiting, fetched, size, had_come, taken):
    consumer = Fetches(fetched, size, had_come)
    broker = SimpleNamespace(consumer=lambda group: consumer, settings=SimpleNamespace(group="g"))
    intake = Intake(broker, SimpleNamespace(topics=["news"]))
    intake.spans, intake.in_group = {PART: Span("news/0", token=1, origin=0, linked=0, start=0, stop=0)}, True
    assert intake.lag({PART: waiting}) == waiting
    messages, spans = intake.poll(100)
    assert [message.offset for message in messages[PART]] == list(range(taken))
    assert spans[PART].stop == taken
