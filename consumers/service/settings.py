"""How the service consumes."""

from typing import Annotated

import msgspec

from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.settings import Settings, about


class ServiceSettings(Settings, frozen=True):
    max_dead_letters: Annotated[
        float, about("Stop once more than this share of a partition's last 1,000 messages is rejected.", ge=0, le=1)
    ] = 0.5
    corrections_from: Annotated[
        tuple[str, ...], about("Also apply the deletions and separations made in this namespace, for a rebuild.")
    ] = ()


class Plan(msgspec.Struct, frozen=True):
    """All that a worker is told."""

    redis: str
    namespace: str
    kafka: KafkaSettings  # Resolved for the namespace.
    inputs: InputSettings
    service: ServiceSettings
    recipe: Recipe
