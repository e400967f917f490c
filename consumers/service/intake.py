"""Which partitions this worker reads, and from where. Redis holds the offsets that count."""

from typing import Any, NamedTuple

from newsfold.consumers.kafka.broker import Broker, ConsumerRebalanceListener, Message, OffsetOutOfRange, TopicPartition
from newsfold.state.partitions import Partitions, Span, partition_name
from newsfold.stream.errors import NewsfoldError, Unavailable

BATCH_SIZE = 1000


class Polled(NamedTuple):
    messages: dict[TopicPartition, list[Message]]
    spans: dict[TopicPartition, Span]


class Intake(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, broker: Broker, namespace: str) -> None:
        self._broker = broker
        self._namespace = namespace
        self.topics = [*broker.settings.input_topic, broker.settings.corrections_topic]
        self._topic_ids: dict[str, str | None] = {}
        self._consumer = broker.consumer(broker.settings.group)
        self._consumer.subscribe(self.topics, listener=self)
        self.spans: dict[TopicPartition, Span] = {}  # The last polled of each claimed partition.
        self.rebalanced = False
        self.in_group = False

    def on_partitions_revoked(self, revoked: Any) -> None:
        self.rebalanced, self.in_group = True, False

    def on_partitions_assigned(self, assigned: Any) -> None:
        self.rebalanced = self.in_group = True
        self._hold(assigned)

    def claim(self, partitions: Partitions) -> None:
        """Take over the assigned partitions in Redis, and seek to where it says."""
        self.rebalanced = False
        assigned = sorted(self._consumer.assignment())
        self._begin(partitions, assigned)
        self.check_topics()
        spans = partitions.claim([partition_name(*part) for part in assigned]) if assigned else []
        self.spans = dict(zip(assigned, spans, strict=True))
        for part, span in self.spans.items():
            self._consumer.seek(part, span.start)
        self._consumer.resume(*assigned)

    def release(self) -> None:
        """Read nothing until the next claim, but stay in the group."""
        self.spans = {}
        self._hold(self._consumer.assignment())

    def poll(self, wait_ms: int) -> Polled | None:
        try:
            messages = self._consumer.poll(wait_ms, BATCH_SIZE)
        except OffsetOutOfRange as error:
            self.check_topics()
            topic = str(error).split()[0]
            raise NewsfoldError(f"{error}, so messages may be lost. To go on, run: {self._reset(topic)}") from None
        if self.rebalanced or not messages:
            return None
        self.spans |= {part: self.spans[part].following(found[-1].offset + 1) for part, found in messages.items()}
        return Polled(messages, {part: self.spans[part] for part in messages})

    def with_idle(self, polled: Polled | None) -> Polled:
        """Adds an empty span for each other partition, by which Link shows whether Redis has rolled back."""
        messages, spans = polled or ({}, {})
        self.spans = {part: spans.get(part) or span.following(span.stop) for part, span in self.spans.items()}
        return Polled(messages, dict(self.spans))

    def commit(self, spans: dict[TopicPartition, Span]) -> None:
        if not self.rebalanced:
            self._consumer.commit_soon({part: max(span.linked, span.stop) for part, span in spans.items()})

    def lag(self) -> int:
        ends = self._broker.end_offsets(self._broker.settings.input_topic)
        return sum(max(0, ends[part] - self._position(part)) for part in self.spans if part in ends)

    def check_topics(self) -> None:
        """A topic that was deleted and made again has other messages at the same offsets."""
        current = self._broker.topic_ids(self.topics)
        for topic, known in self._topic_ids.items():
            if topic not in current:
                raise Unavailable(f"the topic {topic} is gone from Kafka")
            if current[topic] != known:
                raise NewsfoldError(
                    f"the topic {topic} was deleted and made again, so its stored offsets are void. "
                    f"To read it from the start, run: {self._reset(topic)}"
                )

    def close(self) -> None:
        self._consumer.close()

    def _begin(self, partitions: Partitions, assigned: list[TopicPartition]) -> None:
        """`--start` applies to an input topic's first run. Partitions that are added later are read whole."""
        for topic in self.topics:
            first_run = partitions.topic_id(topic) is None
            if first_run or partitions.unknown([partition_name(*part) for part in assigned if part.topic == topic]):
                if not (ids := self._broker.topic_ids([topic])):
                    raise Unavailable(f"the topic {topic} is gone from Kafka")
                chosen = first_run and topic in self._broker.settings.input_topic
                starts = self._first_run_offsets(topic) if chosen else self._broker.first_offsets([topic])
                partitions.begin(topic, ids[topic], {part.partition: offset for part, offset in starts.items()})
            self._topic_ids[topic] = partitions.topic_id(topic)

    def _first_run_offsets(self, topic: str) -> dict[TopicPartition, int]:
        """If the group has read before, Redis has lost its offsets, and `--start latest` must not skip the gap."""
        starts, firsts = self._broker.start_offsets([topic]), self._broker.first_offsets([topic])
        if starts == firsts:
            return starts
        with self._broker.plain_errors():
            committed = {part: self._consumer.committed(part) for part in starts}
        return {
            part: start if committed[part] is None else max(firsts[part], min(start, committed[part]))
            for part, start in starts.items()
        }

    def _position(self, part: TopicPartition) -> int:
        # The consumer's own, which is past any transaction markers.
        return int(self._consumer.position(part, timeout_ms=0) or self.spans[part].stop)

    def _hold(self, parts: Any) -> None:
        self._consumer.pause(*parts)
        for part in parts:
            self._consumer.seek(part, 0)  # Even a paused partition must have a position.

    def _reset(self, topic: str) -> str:
        return f"newsfold reset --namespace {self._namespace} --input-topic {topic}"
