"""Where the state lives and how long it is kept."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from newsfold.stream.settings import Settings, about

DEFAULT_REDIS = "redis://localhost:6379"
OLDEST_REDIS = 7  # The first whose scripts take flags.


class StoreSettings(Settings, frozen=True):
    redis: Annotated[
        str | None,
        about(f"URL of a server, any Redis Cluster node, or Sentinels. Default: {DEFAULT_REDIS}.", secret=True),
    ] = None
    state: Annotated[Path | None, about("Keep the state in this folder, on an embedded server.")] = None
    namespace: Annotated[
        str, about("Name of an independent body of articles.", pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\Z")
    ] = "default"


class KeepSettings(Settings, frozen=True):
    shards: Annotated[
        int | None,
        about(
            "Parts of the index. Default: 1, or on a Redis Cluster 4 for each primary but one.",
            stored=True,
            ge=1,
            le=256,
        ),
    ] = None
    retention: Annotated[
        timedelta | None,
        about(
            "How long an article is kept after it arrives. "
            "Default: as last given, or else 30d for `run` and no limit for other commands."
        ),
    ] = None
    max_memory: Annotated[int | None, about("Pause while Redis uses more than this many megabytes in all.", ge=1)] = (
        None
    )
