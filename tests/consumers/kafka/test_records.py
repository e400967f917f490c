import random
import time

import pytest
from kafka import KafkaConsumer, KafkaProducer
from kafka.partitioner.default import murmur2

from newsfold.consumers.kafka.records import key_hash
from tests.consumers.kafka.topics import noise, read


def assorted(count):
    choose = random.Random(count).choice
    return [
        (
            choose([b"", noise(1), noise(23), noise(200)]),
            choose([None, b"", noise(63), noise(64), b"news" * 2100]),
            choose([[], [("原因", noise(70)), ("empty", b"")]]),
        )
        for _ in range(count)
    ]


def fields(message):
    return message.partition, message.offset, message.timestamp, message.key, message.value, message.headers


def test_keys_hash_as_in_the_library():
    keys = [noise(size) for size in range(70) for _ in range(5)]
    assert [key_hash(key) for key in keys] == [murmur2(key) & 0x7FFFFFFF for key in keys]


def test_the_library_reads_what_we_send(kafka, broker, topic):
    sent, before = assorted(2500), time.time() * 1000 - 1
    with broker.sender() as out:
        for message in sent:
            out.send(topic, *message)
        assert out.flush() == broker.end_offsets([topic])
        assert out.flush() == {}
    with KafkaConsumer(topic, bootstrap_servers=kafka.address, auto_offset_reset="earliest") as library:
        got = [next(library) for _ in sent]
    for number in range(3):
        expected = [message for message in sent if key_hash(message[0]) % 3 == number]
        assert [(m.key, m.value, m.headers) for m in got if m.partition == number] == expected
    assert all(before <= message.timestamp <= time.time() * 1000 for message in got)


@pytest.mark.parametrize("codec", [None, "gzip", "snappy", "lz4", "zstd"])
def test_we_read_what_the_library_sends(kafka, broker, topic, codec):
    sent, now = [*assorted(200), (None, b"no key", [])], int(time.time() * 1000)
    with KafkaProducer(bootstrap_servers=kafka.address, compression_type=codec, linger_ms=50) as library:
        futures = [
            library.send(topic, value, key, headers, timestamp_ms=now + (-1) ** number * number * 100)
            for number, (key, value, headers) in enumerate(sent)
        ]
    expected = [(f.value.partition, f.value.offset, f.value.timestamp, *m) for f, m in zip(futures, sent, strict=True)]
    assert sorted(map(fields, read(broker, topic))) == sorted(expected)
