"""Where a namespace begins to read each topic, and whether its stored offsets still belong to that topic."""

import logging

import msgspec

from newsfold.consumers.kafka.broker import Broker, Offsets, TopicPartition
from newsfold.consumers.service.settings import Plan
from newsfold.state.graph.read import read_records
from newsfold.state.graph.standing import newest_first
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Gap, Partitions, partition_name
from newsfold.stream.clock import MILLISECOND, now
from newsfold.stream.corrections import Correction, journal_message
from newsfold.stream.errors import NewsfoldError, Unavailable

log = logging.getLogger(__name__)

NO_IDS = ("None", "00000000-0000-0000-0000-000000000000")  # From a broker that gives topics none.


class TopicsChanged(Exception):
    """A topic was deleted, or made again, since reading began."""


class Origins:
    def __init__(self, broker: Broker, namespace: Namespace, plan: Plan) -> None:
        self._namespace = namespace
        self._broker, self._plan, self._kafka = broker, plan, plan.kafka
        self.topics = [*plan.kafka.input_topic, plan.kafka.corrections_topic]
        self._ids: dict[str, str] = {}

    def settle(self, partitions: Partitions, assigned: list[TopicPartition]) -> None:
        """See that every topic exists, and that each of these partitions has an offset in Redis."""
        ids = self._broker.topic_ids(self._kafka.topics)
        if gone := [topic for topic in self._kafka.own_topics if topic not in ids]:
            log.warning("creating %s again: what Kafka held there was deleted", " and ".join(gone))
            self._broker.ensure_topics(gone)
            ids = self._broker.topic_ids(self._kafka.topics)
        for topic in self.topics:
            if topic not in ids:
                raise Unavailable(f"the topic {topic} is gone from Kafka")
            self._match(partitions, topic, ids[topic])
            is_first_run = partitions.topic_id(topic) is None
            if is_first_run or partitions.unknown([partition_name(*part) for part in assigned if part.topic == topic]):
                # `--start` applies to an input topic's first run. Partitions that are added later are read whole.
                chosen = is_first_run and topic in self._kafka.input_topic
                starts = self._first_run(partitions, topic) if chosen else self._broker.first_offsets([topic])
                partitions.begin(topic, ids[topic], {part.partition: offset for part, offset in starts.items()})
        self._ids = ids

    def check(self) -> None:
        if self._broker.topic_ids(self._kafka.topics) != self._ids:
            raise TopicsChanged

    def reset_command(self, topic: str) -> str:
        return f"newsfold reset --namespace {self._plan.namespace} --input-topic {topic}"

    def _match(self, partitions: Partitions, topic: str, id: str) -> None:
        """A topic that was deleted and made again has other messages at the same offsets."""
        known = partitions.topic_id(topic)
        if known in (None, id) or id in NO_IDS:
            return
        if known in NO_IDS:
            partitions.identify(topic, id)
        elif topic == self._kafka.corrections_topic:
            self._journal_again()
            partitions.forget(topic)  # A correction counts once, however often it is read.
        else:
            raise NewsfoldError(
                f"the topic {topic} was deleted and made again, so its stored offsets are void. "
                f"To read it from the start, run: {self.reset_command(topic)}"
            )

    def _journal_again(self) -> None:
        """Or a rebuild would undo the corrections. A deletion no longer counts once its article is back."""
        namespace = self._namespace
        with self._broker.sender() as sender:
            for made in newest_first(namespace):
                if made.action != "delete" or not read_records(namespace, made.ids, titles=False):
                    correction = msgspec.convert(made, Correction, from_attributes=True)
                    sender.send(self._kafka.corrections_topic, *journal_message(correction, namespace.name))
            sender.flush()

    def _first_run(self, partitions: Partitions, topic: str) -> Offsets:
        """If the group has read before, Redis has lost its offsets, and `--start latest` must not skip what waits."""
        starts, firsts = self._broker.start_offsets([topic]), self._broker.first_offsets([topic])
        if not any(starts.values()):
            return starts
        committed = {part: at for part, at in self._broker.committed(self._kafka.group).items() if part in starts}
        starts |= {part: max(firsts[part], min(starts[part], at)) for part, at in committed.items()}
        kept_from = self._broker.offsets_at([topic], now() - self._broker.retention // MILLISECOND)
        # A message that is older than the retention shows that nothing worth keeping comes before it.
        if any(starts.values()) and all(kept_from[part] <= start for part, start in starts.items()):
            removed = sum(firsts.values())
            gap = Gap(topic, removed, skipped=sum(starts.values()) - removed)
            if committed or self._plan.service.corrections_from:
                log.error("%s", gap)
                partitions.record_gap(gap, self._broker.retention)
            elif removed:
                log.warning("%s", gap)
        return starts
