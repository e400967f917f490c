"""How newsfold lays out a topic that it creates."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.stream.clock import MILLISECOND

BROKERS_DEFAULT = -1
# A broker's default limit for a request is 100 MiB. Managed services refuse a topic that asks for too much.
MESSAGE_BYTES = (64 << 20, 8 << 20, 2 << 20)
# Kafka counts a message's age from its sending, and newsfold an article's from its arrival.
BACKLOG_ALLOWED = timedelta(days=7)


def layouts(settings: KafkaSettings, name: str, retention: timedelta) -> Iterator[dict[str, Any]]:
    """The best layout for a topic, and then those to fall back on if the broker refuses it."""
    for configs in _configs(settings, name, retention):
        yield {
            "num_partitions": 1 if name == settings.corrections_topic else settings.partitions,
            "replication_factor": settings.replication or BROKERS_DEFAULT,
            "configs": configs,
        }


def _configs(settings: KafkaSettings, name: str, retention: timedelta) -> list[dict[str, str]]:
    if name in (*settings.input_topic, settings.dead_letter_topic):
        kept = {"retention.ms": str((retention + BACKLOG_ALLOWED) // MILLISECOND)}
        return [*(kept | {"max.message.bytes": str(size)} for size in MESSAGE_BYTES), kept]
    if name in (settings.results_topic, settings.stories_topic):
        return [{"cleanup.policy": "compact,delete", "retention.ms": str(retention // MILLISECOND)}]
    if name == settings.corrections_topic:
        return [{"cleanup.policy": "compact", "retention.ms": "-1"}]
    return [{}]
