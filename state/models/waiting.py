"""The batches that came before there was a model to give them topics, or labels."""

from collections.abc import Sequence
from typing import Literal

from xxhash import xxh3_64_hexdigest

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Argument, Script, chunks

Model = Literal["topics", "labels"]

# Topics come within seconds. Labels may never come, so only the latest 20,000 articles or so wait for them.
MOST_BYTES: dict[Model, int] = {"topics": 256 << 20, "labels": 16 << 20}

CHANGE = Script("models/waiting.lua")


class Waiting:
    def __init__(self, namespace: Namespace, model: Model) -> None:
        self._namespace, self._model = namespace, model
        self._key = namespace.key(f"unanswered:{model}")

    def add(self, batch: bytes, arrived: int) -> None:
        """A batch that is repeated after a crash waits once."""
        self._change(0, "add", arrived, xxh3_64_hexdigest(batch), batch)

    def count(self) -> int:
        return int(self._namespace.client.zcard(self._key))

    def arrivals(self) -> dict[bytes, float]:
        """When each batch arrived, by its name, oldest first."""
        return dict(self._namespace.client.zrange(self._key, 0, -1, withscores=True))

    def batch(self, name: bytes) -> bytes | None:
        found: bytes | None = self._namespace.client.hget(self._key + ":words", name)
        return found

    def remove(self, names: Sequence[bytes]) -> None:
        for some in chunks(names):
            self._change(0, "remove", *some)

    def expire(self, before: int) -> None:
        self._change(before, "remove")

    def _change(self, expired: int, *arguments: Argument) -> None:
        self._namespace.run(CHANGE, [self._model, MOST_BYTES[self._model], expired, *arguments])
