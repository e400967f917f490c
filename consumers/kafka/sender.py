"""Sends messages in whole record batches through kafka-python's idempotent producer."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from kafka import KafkaProducer, TopicPartition, errors

from newsfold.consumers.kafka.batches import Keyed, hand_over, key_hash, make_batch
from newsfold.consumers.kafka.connection import REPLY_SECONDS, Connection
from newsfold.consumers.kafka.consumer import Headers
from newsfold.consumers.kafka.patches import abandon
from newsfold.stream.errors import NewsfoldError

DELIVERY_SECONDS = 120  # Kafka's own default, retries included. Time under a quota does not count.
ACKNOWLEDGE_SECONDS = 15  # A leader waits for a dead follower until that broker's session of 9 s is over.
LOOK_SECONDS = 0.25  # While it waits: how soon it notices a quota, or that it should give up.
METADATA_ATTEMPTS = 4  # Together they outlast a request to a broker that has gone silent.
NEVER_MS = 2**31 - 1
BATCH_BYTES = 900_000  # Under a broker's default limit of 1 MiB.
CUT = "original-size"
OPTIONS = {
    "enable_idempotence": True,
    "acks": "all",
    "compression_type": "lz4",
    "metrics_enabled": False,
    "max_block_ms": REPLY_SECONDS * 1000,
    "request_timeout_ms": ACKNOWLEDGE_SECONDS * 1000,
    "delivery_timeout_ms": NEVER_MS,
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

    def __init__(self, connection: Connection, dead_letter_topic: str, gives_up: Callable[[], bool]) -> None:
        """`gives_up` can end a wait for Kafka early."""
        self._connection, self._gives_up = connection, gives_up
        self._dead_letter_topic = dead_letter_topic
        self._producer: Any = None
        self._waiting: defaultdict[str, list[Keyed]] = defaultdict(list)
        self._batch_bytes: defaultdict[str, int] = defaultdict(lambda: BATCH_BYTES)
        self._flushes = 0
        self.delivered = 0  # How many messages Kafka has acknowledged.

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
            abandon(producer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _connected(self) -> Any:
        if self._producer is None:
            self._producer, self._network = self._connection.open(KafkaProducer, **OPTIONS)
        return self._producer

    def _partition_count(self, topic: str) -> int:
        producer = self._connected()
        for _ in range(METADATA_ATTEMPTS):
            with suppress(errors.KafkaTimeoutError):
                return len(producer.partitions_for(topic))
            if self._gives_up():
                break
        raise errors.KafkaTimeoutError(f"found no topic {topic}")

    def _partition(self, waiting: dict[str, list[Keyed]]) -> dict[TopicPartition, list[Keyed]]:
        self._flushes += 1
        queues: dict[TopicPartition, list[Keyed]] = {}
        for topic, messages in waiting.items():
            count = self._partition_count(topic)
            parts: list[list[Keyed]] = [[] for _ in range(count)]
            for message in messages:
                parts[(self._flushes if message[0] is None else key_hash(message[0])) % count].append(message)
            queues |= {TopicPartition(topic, number): part for number, part in enumerate(parts) if part}
        return queues

    def _send_round(
        self,
        queues: dict[TopicPartition, list[Keyed]],
        offsets: dict[TopicPartition, int],
        refused: dict[str, list[bytes | None]],
    ) -> None:
        """Send one batch from the head of each queue. With one in flight, a refusal cannot reorder a partition."""
        producer = self._connected()
        for topic in {part.topic for part in queues}:
            self._partition_count(topic)  # A new producer has yet to learn the leaders.
        batches = [make_batch(producer, part, queue, self._batch_bytes[part.topic]) for part, queue in queues.items()]
        self._deliver([batch for batch, _ in batches])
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

    def _deliver(self, batches: list[Any]) -> None:
        hand_over(self._producer, batches)
        deadline = time.monotonic() + DELIVERY_SECONDS
        try:
            for batch in batches:
                while not batch.produce_future.wait(LOOK_SECONDS):
                    if self._network.is_throttled():
                        deadline = time.monotonic() + DELIVERY_SECONDS
                    if time.monotonic() > deadline or self._gives_up():
                        raise errors.KafkaTimeoutError(f"{batch.topic_partition.topic} took nothing in time")
                    self._partition_count(batch.topic_partition.topic)  # It may have been deleted.
        finally:
            done = [batch for batch in batches if batch.produce_future.is_done]
            self.delivered += sum(batch.record_count for batch in done if batch.produce_future.value[-1] is None)


def _halved(key: bytes | None, value: bytes | None, headers: Headers) -> Keyed:
    if CUT not in dict(headers):
        headers = [*headers, (CUT, b"%d" % len(value or b""))]
    if key and len(key) > len(value or b""):
        return key[: len(key) // 2], value, headers
    return key, value and value[: len(value) // 2], headers
