"""The `newsfold` command, sending each message through kafka-python's own `send`. See `service --library-records`.

The workers import this file too, as the main module of the program that spawns them.
"""

from kafka import KafkaProducer

from newsfold.cli.main import main
from newsfold.consumers.kafka import sender

# What suits the library best: one batch for each partition and flush.
OPTIONS = sender.OPTIONS | {"batch_size": sender.BATCH_BYTES, "linger_ms": 1000}


def send(self, topic, key, value, headers=()):
    if self._producer is None:
        self._producer, _ = self._connection.open(KafkaProducer, **OPTIONS)
    self._waiting[topic].append(self._producer.send(topic, value, key, list(headers)))


def flush(self):
    if self._waiting:
        self._producer.flush()
    while self._waiting:
        for sending in self._waiting.popitem()[1]:
            if sending.failed():
                raise sending.exception


sender.Sender.send, sender.Sender.flush = send, flush

if __name__ == "__main__":
    main()
