"""What the model job has published. Reading it needs no numpy."""

from typing import Literal

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.stream.errors import Unavailable
from newsfold.stream.models.summary import TopicSummary

Snapshot = Literal["topic_model", "summaries", "classifier", "checkpoint"]

DOWNLOAD_TRIES = 5


class ModelStatus(msgspec.Struct, frozen=True):
    """The hash `models:state`. Times are epoch milliseconds."""

    published_at: int | None = None
    examples: int = 0  # Labelled articles learned, ever.
    labels: int = 0
    accuracy: float | None = None  # Test-then-train, over the latest examples.
    topics: int = 0
    recentered_at: int | None = None
    drift: float | None = None
    settings: str = ""  # The `ModelSettings` of the last re-centering, as JSON.
    sampled: int = 0  # Articles in the sample.
    basis: int = 0  # Articles in the sample at the last re-centering.
    changes: int = 0  # Articles that joined the sample, or expired from it, since then.
    # Each snapshot's version: the names of its chunks, which no other snapshot ever has.
    topic_model: str = ""
    summaries: str = ""
    classifier: str = ""
    checkpoint: str = ""


def model_status(namespace: Namespace) -> ModelStatus:
    fields = namespace.client.hgetall(namespace.key("models:state"))
    return msgspec.convert({name.decode(): value.decode() for name, value in fields.items()}, ModelStatus, strict=False)


def topic_summaries(namespace: Namespace) -> list[TopicSummary]:
    _, data = download(namespace, "summaries")
    return msgspec.msgpack.decode(data, type=list[TopicSummary]) if data else []


def download(namespace: Namespace, snapshot: Snapshot) -> tuple[str, bytes]:
    """The version and bytes of the current snapshot, both empty if there is none."""
    for _ in range(DOWNLOAD_TRIES):
        version = (namespace.client.hget(namespace.key("models:state"), snapshot) or b"").decode()
        chunks = [namespace.client.hget(namespace.key("models:chunks"), name) for name in version.split()]
        if None not in chunks:  # Otherwise it was replaced meanwhile.
            return version, b"".join(chunks)
    raise Unavailable(f"the {snapshot} snapshot keeps changing while it is read")
