"""The LSH buckets, spread over the shards by key."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.state.index.sketches import Sketch, encode
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Fenced, Span
from newsfold.state.scripts import Script, chunks
from newsfold.stream.copies.similarity import KEY_BYTES

MEET = Script("clock.lua", "index/marks.lua", "index/meet.lua")
LEAVE = Script("bulk.lua", "index/leave.lua")
KEY = np.dtype((np.void, KEY_BYTES))
KEYS_AT_ONCE = 14_000  # A full batch's, and some 15 ms of Redis.
KEYS_IN_A_COMMAND = 2_000  # Lua's `unpack` fails near 8,000 values.

# A key and a ref as MessagePack strings, each after the byte that gives its length.
_PACKED = np.dtype([("key_mark", "u1"), ("key", KEY), ("ref_mark", "u1"), ("ref", "<u8")])
_STRING = 0xA0

Refs = NDArray[np.uint64]
Positions = NDArray[np.int64]


class Met(NamedTuple):
    """Whom sketches met in their buckets: for each meeting, the sketch's position and the other's ref."""

    owners: Positions
    refs: Refs


class Buckets:
    def __init__(self, namespace: Namespace, shards: Sequence[str], depth: int) -> None:
        self._client = namespace.client
        self._shards = shards
        self._depth = depth

    def meet(self, sketches: dict[bytes, Sketch], spans: Sequence[Span] = ()) -> Met:
        """Add the sketches to their buckets, in order."""
        owners, met = [np.empty(0, np.int64)], [np.empty(0, np.uint64)]
        for shard, keys, positions, refs in self._by_shard(sketches):
            for start in range(0, max(len(keys), bool(spans)), KEYS_AT_ONCE):
                some = slice(start, start + KEYS_AT_ONCE)
                # Only the last call may say that the spans are done.
                marks = encode(spans if some.stop >= len(keys) else ())
                reply = MEET(self._client, shard, [marks, self._depth, *_arguments(keys[some], refs[some])])
                if not reply:
                    raise Fenced
                places, counts = np.frombuffer(reply[0], "<u4").reshape(-1, 2).T
                owners.append(np.repeat(positions[some][places], counts))
                met.append(np.frombuffer(reply[1], np.uint64))
        return Met(np.concatenate(owners), np.concatenate(met))

    def peek(self, sketches: dict[bytes, Sketch]) -> Met:
        """As `meet`, but adding nothing."""
        owners, met = [np.empty(0, np.int64)], [np.empty(0, np.uint64)]
        for shard, keys, positions, _ in self._by_shard(sketches):
            found = [m or b"" for some in chunks(keys.tolist()) for m in self._client.hmget(shard + "buckets", some)]
            owners.append(np.repeat(positions, np.array([len(members) // 8 for members in found], np.int64)))
            met.append(np.frombuffer(b"".join(found), np.uint64))
        return Met(np.concatenate(owners), np.concatenate(met))

    def leave(self, sketches: dict[bytes, Sketch]) -> None:
        for shard, keys, _, refs in self._by_shard(sketches):
            for start in range(0, len(keys), KEYS_AT_ONCE // 2):
                some = slice(start, start + KEYS_AT_ONCE // 2)
                LEAVE(self._client, shard, [keys[some].tobytes(), refs[some].tobytes()])

    def _by_shard(self, sketches: dict[bytes, Sketch]) -> Iterator[tuple[str, NDArray[np.void], Positions, Refs]]:
        bands = [sketch.bands for sketch in sketches.values()]
        joined = b"".join(bands)
        keys = np.frombuffer(joined, KEY)
        positions = np.repeat(np.arange(len(sketches)), np.array(list(map(len, bands)), np.int64) // KEY.itemsize)
        refs = np.frombuffer(b"".join(sketches), np.uint64)[positions]
        words = np.frombuffer(joined, "<u2").reshape(-1, KEY.itemsize // 2)
        used = (words[:, 0] | words[:, 1] | words[:, 2]) != 0  # Format 1 stored a 0 for no bucket.
        for number, shard in enumerate(self._shards):
            mine = used & (words[:, 0] % len(self._shards) == number)
            yield shard, keys[mine], positions[mine], refs[mine]


def _arguments(keys: NDArray[np.void], refs: Refs) -> Iterator[bytes]:
    """What `meet.lua` takes for each chunk. The values are packed here, which spares Redis cutting strings in Lua."""
    fields = np.empty(len(keys), _PACKED)
    fields["key_mark"], fields["ref_mark"] = _STRING + KEY.itemsize, _STRING + refs.itemsize
    fields["key"], fields["ref"] = keys, refs
    for start in range(0, len(keys), KEYS_IN_A_COMMAND):
        chunk = fields[start : start + KEYS_IN_A_COMMAND]
        rows = chunk.view(np.uint8).reshape(len(chunk), -1)
        yield rows[:, : 1 + KEY.itemsize].tobytes()
        yield chunk.tobytes()
        # A row's first 8 bytes are its key between two marks. Its place, from 1, takes the marks' bits.
        numbers = rows[:, :8].copy().view("<u8").ravel() >> np.uint64(8) << np.uint64(16)
        ordered, places = np.divmod(np.sort(numbers | np.arange(1, len(chunk) + 1, dtype=np.uint64)), 1 << 16)
        again = np.flatnonzero(ordered[1:] == ordered[:-1])
        yield encode(dict(zip(places[again + 1].tolist(), places[again].tolist(), strict=True)))
