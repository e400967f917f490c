"""The stored sketches, spread over the shards by ref."""

from collections.abc import Iterable, Sequence

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Fenced, Span
from newsfold.state.scripts import Script, chunks

STORE = Script("clock.lua", "bulk.lua", "index/marks.lua", "index/store.lua", grows=True)
FORGET = Script("index/forget.lua")
REF_BYTES = 8


class Sketch(msgspec.Struct, array_like=True, gc=False):
    stored_at: int
    id: str
    bands: bytes  # Its bucket keys, joined.
    body: bytes
    # These two are kept here to spare the namespace's own slot. Format 1 has them in the record.
    title: str = ""
    url: str = ""


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Sketch).decode


class SketchStore:
    def __init__(self, namespace: Namespace, shards: Sequence[str]) -> None:
        self._client = namespace.client
        self._shards = shards

    def store(self, sketches: dict[bytes, Sketch], spans: Sequence[Span], now: int) -> None:
        for shard, refs in self._by_shard(sketches):
            arguments = [encode(spans), b"%d" % now, b"".join(refs), *[encode(sketches[ref]) for ref in refs]]
            if (refs or spans) and not STORE(self._client, shard, arguments):
                raise Fenced

    def fetch(self, refs: Iterable[bytes]) -> dict[bytes, Sketch]:
        """Those of the sketches that exist."""
        return {
            ref: decode(packed)
            for shard, wanted in self._by_shard(refs)
            for some in chunks(wanted)
            for ref, packed in zip(some, self._client.hmget(shard + "sketches", some), strict=True)
            if packed
        }

    def forget(self, sketches: dict[bytes, Sketch]) -> None:
        for shard, refs in self._by_shard(sketches):
            for some in chunks(refs):
                FORGET(self._client, shard, [part for ref in some for part in (ref, str(sketches[ref].stored_at))])

    def _by_shard(self, refs: Iterable[bytes]) -> Iterable[tuple[str, list[bytes]]]:
        if len(self._shards) == 1:
            return [(self._shards[0], list(refs))]
        groups: list[list[bytes]] = [[] for _ in self._shards]
        for ref in refs:
            groups[ref[0] % len(groups)].append(ref)
        return zip(self._shards, groups, strict=True)


class HeldSketches:
    """In place of a `SketchStore`, where nothing else will read the sketches and they need not outlive the process."""

    def __init__(self) -> None:
        self._held: dict[bytes, Sketch] = {}

    def store(self, sketches: dict[bytes, Sketch], spans: Sequence[Span], now: int) -> None:
        self._held |= sketches

    def fetch(self, refs: Iterable[bytes]) -> dict[bytes, Sketch]:
        return {ref: sketch for ref in refs if (sketch := self._held.get(ref))}

    def forget(self, sketches: dict[bytes, Sketch]) -> None:
        for ref in sketches:
            self._held.pop(ref, None)
