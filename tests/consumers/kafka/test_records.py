import random
import time

import pytest
from kafka import KafkaConsumer, KafkaProducer
from kafka.partitioner.default import murmur2

from newsfold.consumers.kafka.batches import key_hash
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
def test_every_codec_is_read(kafka, broker, topic, codec):
    with KafkaProducer(bootstrap_servers=kafka.address, compression_type=codec) as library:
        library.send(topic, b"news" * 1000)
    assert [message.value for message in read(broker, topic)] == [b"news" * 1000]


def test_a_header_whose_name_is_not_utf_8_does_not_block_its_partition(broker, topic):
    class Name(bytes):
        def encode(self):
            return self

    with broker.sender() as out:
        out.send(topic, b"key", b"odd", [(Name(b"caf\xe9"), b"value")])
        out.send(topic, b"key", b"next")
        out.flush()
    assert [(m.value, m.headers) for m in read(broker, topic)] == [(b"odd", [("caf\ufffd", b"value")]), (b"next", [])]
