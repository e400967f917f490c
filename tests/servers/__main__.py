"""`make dev`: an empty Kafka and Redis on their usual ports, until Ctrl-C."""

import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.servers.kafka_broker import KafkaBroker
from tests.servers.redis_server import RedisServer


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="newsfold-dev-") as folder,
        RedisServer(Path(folder, "redis"), port=6379) as redis,
        KafkaBroker(Path(folder, "kafka"), port=9092) as kafka,
    ):
        print(f"Kafka is at {kafka.address} and Redis at {redis.url}. Ctrl-C stops and empties both.", flush=True)
        signal.pause()


if __name__ == "__main__":
    try:
        main()
    except RuntimeError as error:
        sys.exit(str(error))
