"""How the service consumes."""

from datetime import timedelta
from typing import Annotated

import msgspec

from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.consumers.registry.settings import RegistrySettings
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.settings import Settings, about


class ServiceSettings(Settings, frozen=True):
    max_dead_letters: Annotated[
        float | None,
        about(
            "Stop once more than this share of a partition's last 1,000 messages is rejected. "
            "Default: stop only for a topic that has never given a valid article.",
            ge=0,
            le=1,
        ),
    ] = None
    corrections_from: Annotated[
        tuple[str, ...], about("Also apply the editors' corrections made in this namespace, for a rebuild.")
    ] = ()


class Plan(msgspec.Struct, frozen=True):
    """All that a worker is told."""

    redis: str  # With every node that is known, as `kafka` has every broker, so that a new worker outlives any one.
    namespace: str
    kafka: KafkaSettings  # Resolved for the namespace.
    inputs: InputSettings
    registry: RegistrySettings
    service: ServiceSettings
    recipe: Recipe
    retention: timedelta  # At the start. Topics are created for it.
