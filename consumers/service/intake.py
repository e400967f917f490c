"""Which partitions this worker reads, and from where. Redis holds the offsets that count."""

import time
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from newsfold.consumers.kafka.broker import (
    Broker,
    Consumer,
    ConsumerRebalanceListener,
    Message,
    OffsetOutOfRange,
    Offsets,
    TopicPartition,
)
from newsfold.consumers.service.origins import Origins
from newsfold.state.partitions import Partitions, Span, partition_name
from newsfold.stream.articles.article import BATCH_BYTES
from newsfold.stream.errors import NewsfoldError, Unavailable

BATCH_SIZE = 1000
TOP_UP_MS, NEXT_FETCH_MS = 3, 10
STUCK_LOOKS = 30  # A partition that has messages and gives none for this many looks needs a new connection.
JOIN_SECONDS = 90  # So does a consumer that the group has not admitted by then.


class Polled(NamedTuple):
    messages: dict[TopicPartition, list[Message]]
    spans: dict[TopicPartition, Span]


class Intake(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, broker: Broker, origins: Origins) -> None:
        self._broker, self._origins = broker, origins
        self._member: Consumer | None = None
        self.spans: dict[TopicPartition, Span] = {}  # The last polled of each claimed partition.
        self.rebalanced = False
        self.in_group = False
        self._left_at = 0.0
        self._stuck: Counter[tuple[TopicPartition, int]] = Counter()
        self._ran_dry = False
        self._ends: Offsets = {}

    def on_partitions_revoked(self, revoked: Any) -> None:
        if self.in_group:
            self._left_at = time.monotonic()
        self.rebalanced, self.in_group = True, False

    def on_partitions_assigned(self, assigned: Any) -> None:
        self.rebalanced = self.in_group = True
        self._hold(assigned)

    def claim(self, partitions: Partitions) -> None:
        """Take over the assigned partitions in Redis, and seek to where it says."""
        self.rebalanced = False
        assigned = sorted(self._consumer.assignment())
        self._origins.settle(partitions, assigned)
        spans = partitions.claim([partition_name(*part) for part in assigned]) if assigned else []
        self.spans = dict(zip(assigned, spans, strict=True))
        with self._broker.plain_errors():
            for part, span in self.spans.items():
                self._consumer.seek(part, span.start)
            self._consumer.resume(*assigned)

    def release(self) -> None:
        """Read nothing until the next claim, but stay in the group."""
        self.spans = {}
        if self._member:
            self._hold(self._member.assignment())

    def poll(self, wait_ms: int) -> Polled | None:
        try:
            had_come = self._consumer.has_fetched
            messages = self._consumer.poll(wait_ms, BATCH_SIZE)
            if messages and self.is_behind:
                # A fetch holds only a few hundred long articles, and much of a batch's cost is the same for any number.
                while (room := _room(messages)) and self._top_up(messages, NEXT_FETCH_MS, room):
                    pass
            elif messages and had_come:
                # That fetch was answered while the last batch was applied. What has come since need not wait a turn.
                self._top_up(messages, TOP_UP_MS, BATCH_SIZE)
        except OffsetOutOfRange as error:
            self._origins.check()
            reset = self._origins.reset_command(error.topic)
            raise NewsfoldError(f"{error}, so messages may be lost. To go on, run: {reset}") from None
        self._ran_dry |= not messages
        if self.rebalanced or not messages:
            return None
        return Polled(messages, {part: self._advance(part, found[-1].offset + 1) for part, found in messages.items()})

    def with_idle(self, polled: Polled | None) -> Polled:
        """Adds a span without messages for each other partition, by which a commit shows that Redis rolled back."""
        messages, spans = polled or ({}, {})
        idle = {part: self._advance(part, span.stop) for part, span in self.spans.items() if part not in spans}
        return Polled(messages, spans | idle)

    def commit(self, spans: list[Span]) -> None:
        """For those who watch the group's lag."""
        if not self.rebalanced:
            parts = {span.partition: part for part, span in self.spans.items()}
            self._consumer.commit_soon({parts[span.partition]: max(span.linked, span.stop) for span in spans})

    @property
    def is_behind(self) -> bool:
        """Whether more than a batch waits, of the messages that Kafka held at the last look."""
        return sum(max(0, self._ends.get(part, 0) - span.stop) for part, span in self.spans.items()) > BATCH_SIZE

    def lag(self, ends: Offsets) -> int:
        """How many messages wait. Raises if they keep waiting, since a consumer that is stuck is merely silent."""
        self._ends = ends
        waiting = {(part, span.stop): ends.get(part, 0) - span.stop for part, span in self.spans.items()}
        self._stuck = Counter({at: self._stuck[at] + self._ran_dry for at, count in waiting.items() if count > 0})
        self._ran_dry = False
        for (part, _), looks in self._stuck.items():
            if looks > STUCK_LOOKS:
                self.close()
                raise Unavailable(f"Kafka gives no messages of {partition_name(*part)}, although some wait there")
        if not self.in_group and time.monotonic() > self._left_at + JOIN_SECONDS:
            self.close()
            raise Unavailable(f"Kafka has not let this worker join the group {self._broker.settings.group}")
        return sum(waiting[at] for at in self._stuck)

    def close(self) -> None:
        """Leave the group. The next poll joins it again."""
        if self._member:
            with suppress(Unavailable):
                self._member.close()
        self._member, self.in_group = None, False
        self._stuck.clear()

    @property
    def _consumer(self) -> Consumer:
        if not self._member:
            self._member, self._left_at = self._broker.consumer(self._broker.settings.group), time.monotonic()
            self._member.subscribe(self._origins.topics, listener=self)
        return self._member

    def _top_up(self, messages: dict[TopicPartition, list[Message]], wait_ms: int, most: int) -> bool:
        """False if nothing more came."""
        more = self._consumer.poll(wait_ms, most)
        for part, found in more.items():
            messages.setdefault(part, []).extend(found)
        return bool(more)

    def _advance(self, part: TopicPartition, stop: int) -> Span:
        """A span covers the markers that end transactions too. Retention may move a partition's start past them."""
        self.spans[part] = self.spans[part].following(max(stop, self._consumer.reached(part)))
        return self.spans[part]

    def _hold(self, parts: Any) -> None:
        # A rebalance, on the network thread, may take them meanwhile.
        with suppress(Unavailable), self._broker.plain_errors():
            self._consumer.pause(*parts)
            for part in parts:
                self._consumer.seek(part, 0)  # Even a paused partition must have a position.


def _room(messages: dict[TopicPartition, list[Message]]) -> int:
    """How many more the batch takes."""
    sizes = [len(message.value or b"") for found in messages.values() for message in found]
    return BATCH_SIZE - len(sizes) if sum(sizes) < BATCH_BYTES else 0
