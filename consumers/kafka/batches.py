"""Writes whole record batches (format 2), and hands them to kafka-python's producer through its private names.

Its own `send` makes a lock, a future and several more objects for each message, which costs a worker about a third
more CPU on short articles. `python -m benchmarks.speed.service --library-records` runs the service that way.
"""

from collections.abc import Sequence
from functools import lru_cache
from struct import Struct
from typing import Any

from kafka import TopicPartition
from kafka.producer.producer_batch import ProducerBatch
from kafka.record.memory_records import MemoryRecordsBuilder
from kafka.record.util import encode_varint

from newsfold.consumers.kafka.consumer import Headers
from newsfold.stream.clock import now

Keyed = tuple[bytes | None, bytes | None, Headers]  # Key, value and headers.

NO_HEADERS = b"\0"
NULL = b"\1"  # The length -1.


def make_batch(producer: Any, part: TopicPartition, messages: Sequence[Keyed], most_bytes: int) -> tuple[Any, int]:
    """A batch in the state that appending its messages one by one would have left it in, and its unpacked size."""
    data, count = _pack(messages, most_bytes)
    records = MemoryRecordsBuilder(2, producer.config["compression_attrs"], batch_size=0)
    records.skip(count)
    builder = records._builder
    builder._buffer += data
    builder._num_records, builder._last_offset = count, count - 1
    builder._first_timestamp = builder._max_timestamp = now()
    return ProducerBatch(part, records), len(data)


def hand_over(producer: Any, batches: Sequence[Any]) -> None:
    """Each batch's `produce_future` then tells how it fared."""
    producer._sender._can_split = lambda batch, error: False  # Its way needs a future for each message.
    accumulator = producer._accumulator
    for batch in batches:
        with accumulator._tp_lock(batch.topic_partition):
            accumulator._incomplete.add(batch)
            accumulator._batches[batch.topic_partition].append(batch)
    producer._sender.wakeup()


def _pack(messages: Sequence[Keyed], most_bytes: int) -> tuple[bytes, int]:
    """The records of as many leading messages as fit, at least one, all with the batch's own time; and how many."""
    parts: list[bytes] = []
    for number, (key, value, headers) in enumerate(messages):
        record = b"".join(
            (
                b"\0\0",  # No attributes, no delay.
                _varint(number),
                NULL if key is None else _varint(len(key)),
                key or b"",
                NULL if value is None else _varint(len(value)),
                value or b"",
                _pack_headers(headers) if headers else NO_HEADERS,
            )
        )
        most_bytes -= len(record)
        if most_bytes < 0 and parts:
            break
        parts += (_varint(len(record)), record)
    return b"".join(parts), len(parts) // 2


def _pack_headers(headers: Headers) -> bytes:
    fields = [field for name, value in headers for field in (name.encode(), value)]
    return _varint(len(headers)) + b"".join(NULL if f is None else _varint(len(f)) + f for f in fields)


@lru_cache(maxsize=1 << 15)
def _varint(number: int) -> bytes:
    encoded = bytearray()
    encode_varint(number, encoded.append)
    return bytes(encoded)


def key_hash(key: bytes) -> int:
    """The MurmurHash2 by which Kafka's own producer picks a key's partition."""
    mix, mask = 0x5BD1E995, 0xFFFFFFFF
    size = len(key)
    state = 0x9747B28C ^ size
    for word in _words(size >> 2).unpack_from(key):
        word = word * mix & mask
        state = (state * mix ^ (word ^ word >> 24) * mix) & mask
    if size & 3:
        state = (state ^ int.from_bytes(key[size & ~3 :], "little")) * mix & mask
    state = (state ^ state >> 13) * mix & mask
    return (state ^ state >> 15) & 0x7FFFFFFF


@lru_cache
def _words(count: int) -> Struct:
    return Struct(f"<{count}I")
