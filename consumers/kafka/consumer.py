"""kafka-python's consumer, yielding our light messages and taking partitions strictly in turn."""

from collections.abc import Iterator
from typing import Any

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition, errors
from kafka.consumer.fetcher import Fetcher
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from kafka.coordinator.base import MemberState
from kafka.coordinator.consumer import ConsumerCoordinator

from newsfold.consumers.kafka.connection import REPLY_SECONDS, Connection
from newsfold.consumers.kafka.records import Message, unpack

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
    # The most that one partition's backlog can put ahead of another's news.
    "max_partition_fetch_bytes": 1 << 20,
    "metadata_max_age_ms": 30_000,
}


class Consumer(KafkaConsumer):  # type: ignore[misc]
    """A partition has no position until `seek` or the group's committed offset gives it one.

    A rebalance listener runs on the network thread, where it may `seek` or `pause` but not wait for Kafka.
    """

    def __init__(self, connection: Connection, **options: Any) -> None:
        super().__init__(**OPTIONS | options)
        # The library has no hook for either.
        self._fetcher.__class__ = _Fetcher
        self._coordinator.__class__ = _Coordinator
        self._plain_errors = connection.plain_errors

    def poll(self, timeout_ms: float = 0, max_records: int | None = None) -> dict[TopicPartition, list[Message]]:
        with self._plain_errors():
            messages: dict[TopicPartition, list[Message]] = super().poll(timeout_ms, max_records)
        return messages

    def commit_soon(self, offsets: dict[TopicPartition, int]) -> None:
        """Tell the group's observers how far we are. Neither waits nor fails: Redis holds the offsets that count."""
        self.commit_async({part: OffsetAndMetadata(offset, "", -1) for part, offset in offsets.items()})

    def close(self, autocommit: bool = False, timeout_ms: float = REPLY_SECONDS * 1000) -> None:
        with self._plain_errors():
            super().close(autocommit, timeout_ms)


class _Coordinator(ConsumerCoordinator):  # type: ignore[misc]
    _join_task: Any

    def need_rejoin(self) -> bool:
        # The library forgets a join under way once its cause has passed, and is left with no partitions for good.
        return bool(self.rejoining or super().need_rejoin())

    async def join_group_async(self, timeout_ms: float | None = None) -> Any:
        # The library drops a join that ended between two polls and starts another, so the group never settles.
        join, generation = self._join_task, self._generation
        if join is not None and join.succeeded() and generation.protocol:
            self._join_task = None
            with self._lock:
                self.rejoining = self.rejoin_needed = False
                self.state = MemberState.STABLE
                self._enable_heartbeat()
            await self._on_join_complete_async(
                generation.generation_id, generation.member_id, generation.protocol, join.value
            )
        return await super().join_group_async(timeout_ms)


class _Fetcher(Fetcher):  # type: ignore[misc]
    def _fetchable_partitions(self) -> Any:
        # A fetch that left out a partition with unread messages could wait on idle ones, and hold that one up.
        return [] if self._completed_fetches or self._next_partition_records else super()._fetchable_partitions()

    def fetch_records(self, max_records: int, update_offsets: bool, timeout_ms: float) -> tuple[Any, bool]:
        records, is_idle = super().fetch_records(max_records, update_offsets, timeout_ms)
        if is_idle:  # Or a fetch has come in just now.
            records, _ = self.fetched_records(max_records, update_offsets)
        if records and self._fetchable_partitions():
            self.send_fetches()  # The next fetch travels while the caller works on this one.
        return records, is_idle

    class PartitionRecords(Fetcher.PartitionRecords):  # type: ignore[misc]
        next_fetch_offset: int

        def _unpack_records(self, part: TopicPartition, records: Any, *deserializers: None) -> Iterator[Message]:
            while (batch := records.next_batch()) is not None:
                if not batch.validate_crc():
                    raise errors.CorruptRecordError(f"{part.topic} is damaged at offset {self.next_fetch_offset}")
                if batch.magic < 2 or self._is_for_readers(batch):
                    for message in unpack(part.topic, part.partition, batch):
                        self.next_fetch_offset = message.offset + 1
                        yield message
                if batch.magic >= 2:
                    self.next_fetch_offset = batch.next_offset  # Past any records that compaction has removed.
            self.drain()

        def _is_for_readers(self, batch: Any) -> bool:
            """False for a transaction's marker and for the messages of an aborted one."""
            self.leader_epoch = batch.leader_epoch
            if not batch.is_transactional:
                return not batch.is_control_batch
            self._consume_aborted_transactions_up_to(batch.last_offset)
            if batch.is_control_batch and any(marker.abort for marker in batch):
                self.aborted_producer_ids.discard(batch.producer_id)
            return not (batch.is_control_batch or self._is_batch_aborted(batch))
