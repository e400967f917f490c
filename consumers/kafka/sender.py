"""Sends messages in whole record batches through kafka-python's idempotent producer."""

import time
from collections import defaultdict
from contextlib import suppress
from typing import Any, Self

from kafka import KafkaProducer, TopicPartition, errors
from kafka.producer.producer_batch import ProducerBatch
from kafka.record.memory_records import MemoryRecordsBuilder

from newsfold.consumers.kafka.connection import REPLY_SECONDS, Connection
from newsfold.consumers.kafka.records import Headers, Outgoing, key_hash, pack
from newsfold.stream.errors import NewsfoldError

DELIVERY_SECONDS = 8  # Retries included: enough for a partition to get a new leader.
CLOSE_SECONDS = 0.5  # A thread that is stuck on a silent broker ends by itself later.
BATCH_BYTES = 900_000  # Under a broker's default limit of 1 MiB.
LARGEST_MESSAGE = 64 << 20  # A broker's default limit for a request is 100 MiB.
CUT = "original-size"
OPTIONS = {
    "enable_idempotence": True,
    "acks": "all",
    "compression_type": "lz4",
    "metrics_enabled": False,
    "max_block_ms": REPLY_SECONDS * 1000,
    "delivery_timeout_ms": DELIVERY_SECONDS * 1000,
    "max_request_size": 8 * BATCH_BYTES,
}
TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)


class TooLarge(NewsfoldError):
    """Some messages are past their topic's size limit. All the others were sent."""

    def __init__(self, topic: str, keys: list[bytes | None]) -> None:
        named = ", ".join(repr((key or b"")[:80].decode(errors="replace")) for key in keys[:5])
        super().__init__(f"{len(keys)} too large for the max.message.bytes of {topic} and not sent: {named}")
        self.keys = keys


class Sender:
    """For one thread. Messages with one key keep their order; those without a key share a partition for a flush.

    A dead letter that its topic refuses as too large is cut until it fits, and gets an `original-size` header.
    """

    def __init__(self, connection: Connection, dead_letter_topic: str) -> None:
        self._connection = connection
        self._dead_letter_topic = dead_letter_topic
        self._producer: Any = None
        self._waiting: defaultdict[str, list[Outgoing]] = defaultdict(list)
        self._batch_bytes: defaultdict[str, int] = defaultdict(lambda: BATCH_BYTES)
        self._flushes = 0

    def send(self, topic: str, key: bytes | None, value: bytes | None, headers: Headers = ()) -> None:
        """Nothing leaves before `flush`."""
        self._waiting[topic].append((key, value, headers))

    def flush(self) -> dict[TopicPartition, int]:
        """Wait until Kafka has every message, and return the next offset of each partition written to.

        After an error, any of the messages may have arrived. They are forgotten, and the sender can be used again.
        """
        waiting, self._waiting = self._waiting, defaultdict(list)
        offsets: dict[TopicPartition, int] = {}
        refused: defaultdict[str, list[bytes | None]] = defaultdict(list)
        try:
            with self._connection.plain_errors():
                queues = self._partition(waiting)
                while queues:
                    self._send_round(queues, offsets, refused)
                    queues = {part: queue for part, queue in queues.items() if queue}
        except BaseException:
            self.close()
            raise
        for topic, keys in refused.items():
            raise TooLarge(topic, keys)
        return offsets

    def close(self) -> None:
        """Drop the connection. The next `flush` opens another."""
        producer, self._producer = self._producer, None
        if producer:
            producer._sender.force_close()  # Its own `close` would first wait for what cannot be delivered.
            producer._sender.join(CLOSE_SECONDS)
            with suppress(errors.KafkaError):
                producer.close(timeout=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _connected(self) -> Any:
        if self._producer is None:
            self._producer = self._connection.open(KafkaProducer, **OPTIONS)
            self._producer._sender._can_split = lambda batch, error: False  # Its way needs a future a message.
        return self._producer

    def _partition_count(self, topic: str) -> int:
        try:
            return len(self._connected().partitions_for(topic))
        except errors.KafkaTimeoutError:
            raise errors.KafkaTimeoutError(f"found no topic {topic} in {REPLY_SECONDS} s") from None

    def _partition(self, waiting: dict[str, list[Outgoing]]) -> dict[TopicPartition, list[Outgoing]]:
        self._flushes += 1
        queues: dict[TopicPartition, list[Outgoing]] = {}
        for topic, messages in waiting.items():
            count = self._partition_count(topic)
            parts: list[list[Outgoing]] = [[] for _ in range(count)]
            for message in messages:
                parts[(self._flushes if message[0] is None else key_hash(message[0])) % count].append(message)
            queues |= {TopicPartition(topic, number): part for number, part in enumerate(parts) if part}
        return queues

    def _send_round(
        self,
        queues: dict[TopicPartition, list[Outgoing]],
        offsets: dict[TopicPartition, int],
        refused: dict[str, list[bytes | None]],
    ) -> None:
        """Send one batch from the head of each queue. With one in flight, a refusal cannot reorder a partition."""
        producer = self._connected()
        for topic in {part.topic for part in queues}:
            self._partition_count(topic)  # A new producer has yet to learn the leaders.
        batches = [_batch(producer, part, queue, self._batch_bytes[part.topic]) for part, queue in queues.items()]
        _deliver(producer, [batch for batch, _ in batches])
        for batch, size in batches:
            part, count = batch.topic_partition, batch.record_count
            first_offset, _, error_of = batch.produce_future.value
            if error_of is None:
                offsets[part] = first_offset + count
                del queues[part][:count]
                continue
            if not isinstance(error := error_of(0), TOO_LARGE):
                raise error
            self.close()  # A refused batch leaves a gap in the producer's sequence numbers.
            if count > 1:
                self._batch_bytes[part.topic] = size // 2
            elif part.topic == self._dead_letter_topic and any(queues[part][0][:2]):
                queues[part][0] = _halved(*queues[part][0])
            else:
                refused[part.topic].append(queues[part].pop(0)[0])


def _batch(producer: Any, part: TopicPartition, messages: list[Outgoing], most_bytes: int) -> tuple[Any, int]:
    """A batch in the state that appending its messages one by one would have left it in, and its unpacked size."""
    data, count = pack(messages, most_bytes)
    records = MemoryRecordsBuilder(2, producer.config["compression_attrs"], batch_size=0)
    records.skip(count)
    builder = records._builder
    builder._buffer += data
    builder._num_records, builder._last_offset = count, count - 1
    builder._first_timestamp = builder._max_timestamp = time.time_ns() // 1_000_000
    return ProducerBatch(part, records), len(data)


def _deliver(producer: Any, batches: list[Any]) -> None:
    accumulator = producer._accumulator
    for batch in batches:
        with accumulator._tp_lock(batch.topic_partition):
            accumulator._incomplete.add(batch)
            accumulator._batches[batch.topic_partition].append(batch)
    producer._sender.wakeup()
    deadline = time.monotonic() + DELIVERY_SECONDS
    for batch in batches:
        if not batch.produce_future.wait(max(0, deadline - time.monotonic())):
            raise errors.KafkaTimeoutError(f"{batch.topic_partition.topic} took nothing for {DELIVERY_SECONDS} s")


def _halved(key: bytes | None, value: bytes | None, headers: Headers) -> Outgoing:
    if CUT not in dict(headers):
        headers = [*headers, (CUT, b"%d" % len(value or b""))]
    if key and len(key) > len(value or b""):
        return key[: len(key) // 2], value, headers
    return key, value and value[: len(value) // 2], headers
