"""The one way to Kafka. Every failure comes out as a one-line `Unavailable` or `NewsfoldError`."""

import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any, Self

from kafka import ConsumerRebalanceListener, KafkaAdminClient, OffsetSpec, TopicPartition, errors
from kafka.protocol.consumer import OffsetTimestamp

from newsfold.consumers.kafka.connection import REPLY_SECONDS, Connection, OffsetOutOfRange
from newsfold.consumers.kafka.consumer import Consumer
from newsfold.consumers.kafka.records import Message
from newsfold.consumers.kafka.sender import LARGEST_MESSAGE, Sender
from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.stream.errors import NewsfoldError, Unavailable

__all__ = ["Broker", "Consumer", "ConsumerRebalanceListener", "Message", "OffsetOutOfRange", "Sender", "TopicPartition"]

BROKERS_DEFAULT = -1


class Broker:
    """Takes settings that are already resolved for a namespace. Threads may share it, but not its clients."""

    def __init__(self, settings: KafkaSettings) -> None:
        self.settings = settings
        self._connection = Connection(settings)
        self.plain_errors = self._connection.plain_errors
        self._admin_client: Any = None
        self._lock = threading.RLock()

    def consumer(self, group: str | None) -> Consumer:
        return self._connection.open(partial(Consumer, self._connection), group_id=group)

    def sender(self) -> Sender:
        return Sender(self._connection, self.settings.dead_letter_topic)

    def ensure_topics(self, names: Iterable[str] | None = None, retention: timedelta | None = None) -> None:
        """Create those of `names`, by default all our topics, that are missing. Results are kept for `retention`."""
        wanted = list(self.settings.topics if names is None else names)
        with self._admin() as admin:
            missing = {name: self._layout(name, retention) for name in set(wanted) - set(self._describe(wanted))}
            if not missing:
                return
            for topic in admin.create_topics(missing, raise_errors=False)["topics"]:
                error = errors.for_code(topic["error_code"])
                if error not in (errors.NoError, errors.TopicAlreadyExistsError):
                    kind = Unavailable if issubclass(error, errors.RetriableError) else NewsfoldError
                    cause = topic["error_message"] or error.__name__
                    raise kind(f"the topic {topic['name']} is missing and newsfold cannot create it: {cause}")
            admin.wait_for_topics(missing, REPLY_SECONDS * 1000)

    def topic_ids(self, names: Iterable[str]) -> dict[str, str]:
        """The id of each topic that exists. One that is deleted and made again gets another."""
        return {name: str(topic.get("topic_id")) for name, topic in self._describe(names).items()}

    def partitions(self, names: Iterable[str]) -> list[TopicPartition]:
        """Every partition of each topic that exists."""
        topics = self._describe(names).items()
        return sorted(TopicPartition(name, p["partition_index"]) for name, topic in topics for p in topic["partitions"])

    def first_offsets(self, names: Iterable[str]) -> dict[TopicPartition, int]:
        return self._offsets(self.partitions(names), OffsetSpec.EARLIEST)

    def end_offsets(self, names: Iterable[str]) -> dict[TopicPartition, int]:
        """For each partition of these topics, the offset after the last that a consumer can read."""
        return self._offsets(self.partitions(names), OffsetSpec.LATEST)

    def start_offsets(self, names: Collection[str]) -> dict[TopicPartition, int]:
        """Where `--start` says that a first run begins in each partition of these topics."""
        if self.settings.start == "earliest":
            return self.first_offsets(names)
        ends = self.end_offsets(names)
        if time := self.settings.start_time():
            found = self._offsets(ends, OffsetTimestamp(max(0, int(time.timestamp() * 1000))))
            ends |= {part: offset for part, offset in found.items() if offset >= 0}
        return ends

    def reachable(self) -> bool:
        """Ask the broker. A consumer's `poll` is merely silent while it is down."""
        try:
            self._describe(self.settings.input_topic)
        except NewsfoldError:
            return False
        return True

    def close(self) -> None:
        with self._lock:
            admin, self._admin_client = self._admin_client, None
            if admin:
                admin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _admin(self) -> Iterator[Any]:
        with self._lock, self.plain_errors():
            if self._admin_client is None:
                self._admin_client = self._connection.open(KafkaAdminClient)
            try:
                yield self._admin_client
            except errors.KafkaError:
                self.close()  # A new client starts again from --kafka, with no backoff to sit out.
                raise

    def _describe(self, names: Iterable[str]) -> dict[str, Any]:
        names = list(names)
        if self._admin_client:
            with suppress(Unavailable):  # The connection may date from before a restart.
                return self._ask_about(names)
        return self._ask_about(names)

    def _ask_about(self, names: list[str]) -> dict[str, Any]:
        found = {}
        with self._admin() as admin:
            for topic in admin.describe_topics(names):
                error = errors.for_code(topic["error_code"])
                if error is errors.NoError:
                    found[topic["name"]] = topic
                elif error is not errors.UnknownTopicOrPartitionError:
                    raise error(f"topic {topic['name']}")
        return found

    def _offsets(self, parts: Iterable[TopicPartition], which: int) -> dict[TopicPartition, int]:
        with self._admin() as admin:
            found = admin.list_partition_offsets(dict.fromkeys(parts, which), "read_committed")
        return {part: answer.offset for part, answer in found.items()}

    def _layout(self, name: str, retention: timedelta | None) -> dict[str, Any]:
        settings = self.settings
        kept = {"retention.ms": str(retention // timedelta(milliseconds=1))} if retention else {}
        roomy = {"max.message.bytes": str(LARGEST_MESSAGE)}
        configs = {
            settings.results_topic: {"cleanup.policy": "compact,delete"} | kept,
            settings.corrections_topic: {"cleanup.policy": "compact", "retention.ms": "-1"},
        } | dict.fromkeys((*settings.input_topic, settings.dead_letter_topic), roomy)
        return {
            "num_partitions": 1 if name == settings.corrections_topic else settings.partitions,
            "replication_factor": settings.replication or BROKERS_DEFAULT,
            "configs": configs.get(name, {}),
        }
