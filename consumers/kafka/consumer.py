"""kafka-python's consumer, with plain errors, taking partitions strictly in turn."""

from collections.abc import Sequence
from typing import Any, Protocol

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor

from newsfold.consumers.kafka.connection import REPLY_SECONDS, Connection
from newsfold.consumers.kafka.patches import mend_consumer

OPTIONS = {
    "enable_auto_commit": False,
    "auto_offset_reset": "none",
    "isolation_level": "read_committed",
    "metrics_enabled": False,
    "partition_assignment_strategy": (RoundRobinPartitionAssignor,),
    # A dead worker's partitions move after the session; the others hear of it at their next heartbeat.
    "session_timeout_ms": 10_000,
    "heartbeat_interval_ms": 1_000,
    # A broker answers as soon as there is a message. This only delays a seek or a resume.
    "fetch_max_wait_ms": 100,
    # The most that one partition's backlog can put ahead of another's news. Partitions take turns to come first.
    # The library copies a reply several times, and larger ones would be fresh pages each time.
    "fetch_max_bytes": 1 << 20,
    "metadata_max_age_ms": 30_000,
}

Headers = Sequence[tuple[str, bytes | None]]


class Message(Protocol):
    """What we read of the library's records."""

    topic: str
    partition: int
    offset: int
    timestamp: int | None  # Milliseconds since the epoch. A producer may give none, 0 or -1.
    key: bytes | None
    value: bytes | None  # None in a tombstone.
    headers: Headers


class Consumer(KafkaConsumer):  # type: ignore[misc]
    """A partition has no position until `seek` or the group's committed offset gives it one.

    A rebalance listener runs on the network thread, where it may `seek` or `pause` but not wait for Kafka.
    """

    def __init__(self, connection: Connection, **options: Any) -> None:
        super().__init__(**OPTIONS | options)
        mend_consumer(self)
        self._plain_errors = connection.plain_errors

    def poll(self, timeout_ms: float = 0, max_records: int | None = None) -> dict[TopicPartition, list[Message]]:
        with self._plain_errors():
            messages: dict[TopicPartition, list[Message]] = super().poll(timeout_ms, max_records)
        return messages

    @property
    def has_fetched(self) -> bool:
        """Whether a broker's answer waits to be polled."""
        return bool(self._fetcher.has_unread)

    def reached(self, part: TopicPartition) -> int:
        """The next offset to read, which is past the markers of transactions too. It does not wait for Kafka."""
        with self._plain_errors():
            return int(self.position(part, timeout_ms=0) or 0)

    def commit_soon(self, offsets: dict[TopicPartition, int]) -> None:
        """Tell the group's observers how far we are. Neither waits nor fails: Redis holds the offsets that count."""
        self.commit_async({part: OffsetAndMetadata(offset, "", -1) for part, offset in offsets.items()})

    def close(self, autocommit: bool = False, timeout_ms: float = REPLY_SECONDS * 1000) -> None:
        with self._plain_errors():
            super().close(autocommit, timeout_ms)
