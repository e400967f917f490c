"""Kafka's record format (version 2), read and written with a few Python steps a message.

kafka-python builds several objects for each message, and a lock and a future for each that it sends.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from struct import Struct
from typing import Any

import msgspec
from kafka.record.util import decode_varint, encode_varint

Headers = Sequence[tuple[str, bytes | None]]
Outgoing = tuple[bytes | None, bytes | None, Headers]

NO_HEADERS = b"\0"
NULL = b"\1"  # The length -1.


class Message(msgspec.Struct, gc=False):
    topic: str
    partition: int
    offset: int
    timestamp: int  # Milliseconds since the epoch.
    key: bytes | None
    value: bytes | None  # None in a tombstone.
    packed_headers: bytes = NO_HEADERS

    @property
    def headers(self) -> Headers:
        count, at = decode_varint(self.packed_headers, 0)
        fields = []
        for _ in range(2 * count):
            size, at = decode_varint(self.packed_headers, at)
            fields.append(self.packed_headers[at : (at := at + size)] if size >= 0 else None)
        names = [(name or b"").decode(errors="replace") for name in fields[::2]]
        return list(zip(names, fields[1::2], strict=True))


def unpack(topic: str, partition: int, batch: Any) -> Iterator[Message]:
    """The messages of one of kafka-python's record batches."""
    if batch.magic < 2:
        yield from (Message(topic, partition, r.offset, r.timestamp or 0, r.key, r.value) for r in batch)
        return
    batch._maybe_uncompress()
    data, end, base_offset = bytes(batch._buffer), batch._pos, batch.base_offset
    is_brokers_time = batch.timestamp_type == batch.LOG_APPEND_TIME
    base_time = batch.max_timestamp if is_brokers_time else batch.first_timestamp
    for _ in range(batch.records_count):
        size, at = decode_varint(data, end)
        end = at + size
        delay, at = decode_varint(data, at + 1)
        number, at = decode_varint(data, at)
        size, at = decode_varint(data, at)
        key = data[at : (at := at + size)] if size >= 0 else None
        size, at = decode_varint(data, at)
        value = data[at : (at := at + size)] if size >= 0 else None
        timestamp = base_time if is_brokers_time else base_time + delay
        yield Message(topic, partition, base_offset + number, timestamp, key, value, data[at:end])


def pack(messages: Sequence[Outgoing], most_bytes: int) -> tuple[bytes, int]:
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
                pack_headers(headers) if headers else NO_HEADERS,
            )
        )
        most_bytes -= len(record)
        if most_bytes < 0 and parts:
            break
        parts += (_varint(len(record)), record)
    return b"".join(parts), len(parts) // 2


def pack_headers(headers: Headers) -> bytes:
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
