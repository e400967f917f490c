"""The model job's writes, and a worker's copy of what it publishes.

Snapshots and sample pages go up as chunks, a few at a time. One fenced script then makes them current and
drops the lessons that they were learned from, so a lesson is either waiting or learned, never both.
"""

import secrets
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import msgspec

from newsfold.state.models.status import ModelStatus, Snapshot, download
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Argument, Script

JOB = "models"
CHUNK_BYTES = 500_000  # With its header, under 512 KiB. Past that, Redis allocates 640.

STAGE = Script("models/chunks.lua", "models/stage.lua")
PUBLISH = Script("models/chunks.lua", "models/publish.lua")

Model = TypeVar("Model")


class LeaseLost(Exception):
    """The lease was lost, or Redis went back to an older state. Nothing was published."""


@dataclass
class Publication:
    checkpoint: str  # The version that this one follows.
    facts: dict[str, object] = field(default_factory=dict)  # Fields of `ModelStatus`.
    snapshots: dict[Snapshot, bytes] = field(default_factory=dict)
    pages: Sequence[tuple[int, int, bytes]] = ()  # Arrival, articles, data.
    lessons: Sequence[str] = ()  # Ids, oldest first.


def publish(namespace: Namespace, token: int, publication: Publication, sample_size: int) -> dict[Snapshot, str]:
    """Returns the new snapshots' versions."""
    chunks, stem = dict[str, bytes | memoryview](), secrets.token_hex(6)

    def add(data: bytes | memoryview) -> str:
        chunks[name := f"{stem}.{len(chunks)}"] = data
        return name

    versions = {
        snapshot: " ".join(add(memoryview(data)[at : at + CHUNK_BYTES]) for at in range(0, len(data), CHUNK_BYTES))
        for snapshot, data in publication.snapshots.items()
    }
    pages = [f"{arrived} {articles} {add(data)}" for arrived, articles, data in publication.pages]
    for number, group in enumerate(_groups(chunks)):
        if not namespace.run(STAGE, [token, number, *group]):
            raise LeaseLost
    plan = {
        "follows": publication.checkpoint,
        "chunks": list(chunks),
        "versions": versions,
        "pages": pages,
        "facts": {name: str(value) for name, value in publication.facts.items() if value is not None},
        "lessons": [*publication.lessons[:1], *publication.lessons[-1:]],
    }
    if not namespace.run(PUBLISH, [token, sample_size, msgspec.json.encode(plan)]):
        raise LeaseLost
    return versions


def revoke_lease(namespace: Namespace) -> None:
    """Safe at any moment: the holder's next write is refused."""
    namespace.client.delete(namespace.key(f"lease:{JOB}"))


def _groups(chunks: Mapping[str, bytes | memoryview]) -> Iterator[list[Argument]]:
    group, size = list[Argument](), 0
    for name, data in chunks.items():
        group, size = [*group, name, data], size + len(data)
        if size >= CHUNK_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


class Follower(Generic[Model]):
    """Holds one snapshot in memory. Versions are only compared for equality, so a rollback is followed too."""

    def __init__(self, namespace: Namespace, snapshot: Snapshot, load: Callable[[bytes], Model]) -> None:
        self._namespace, self._snapshot, self._load = namespace, snapshot, load
        self._loading = threading.Lock()
        self._version = ""
        self._model: Model | None = None

    def current(self, status: ModelStatus) -> Model | None:
        """While another thread is loading a newer model, the one before it answers."""
        if getattr(status, self._snapshot) != self._version and self._loading.acquire(blocking=self._model is None):
            try:
                version, data = download(self._namespace, self._snapshot)
                self._model, self._version = self._load(data) if data else None, version
            finally:
                self._loading.release()
        return self._model
