"""What has outlived the retention, a bounded piece at a time."""

import zlib
from datetime import timedelta

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script
from newsfold.stream.clock import MILLISECOND

SWEEP = Script("bulk.lua", "graph/lua/sweep.lua")
REMOVE = Script("retention/remove.lua")
ENTRIES_AT_ONCE = 16
WORTH_COMPRESSING = 16  # Ids.
ZLIB_START = b"x"  # No MessagePack array starts so.


def retention(namespace: Namespace, given: timedelta | None = None) -> timedelta | None:
    """The last one given, if any. The namespace remembers it, so that leaving it out never expires anything early."""
    if given is not None:
        namespace.set_meta({"retention": given // MILLISECOND})
    stored = namespace.client.hget(namespace.key("meta"), "retention")
    return int(stored) * MILLISECOND if stored else None


class ArrivalList:
    """A list of what arrived when, one entry a batch: ids in the namespace's own slot, refs in a shard."""

    def __init__(self, namespace: Namespace, prefix: str) -> None:
        self._client = namespace.client
        self._prefix = prefix

    def due(self, before: int) -> list[bytes]:
        return list(self._client.zrangebyscore(self._prefix + "arrivals", "-inf", before, 0, ENTRIES_AT_ONCE))

    def remove(self, entries: list[bytes], before: int) -> None:
        """Remove entries, but not one that the same articles have renewed."""
        REMOVE(self._client, self._prefix, [before, *entries])


def arrival_entry(ids: list[str]) -> bytes:
    """The ids of one batch have much in common."""
    packed = msgspec.msgpack.encode(ids)
    return zlib.compress(packed, zlib.Z_BEST_SPEED) if len(ids) >= WORTH_COMPRESSING else packed


def arrived_ids(entry: bytes) -> list[str]:
    return msgspec.msgpack.decode(zlib.decompress(entry) if entry.startswith(ZLIB_START) else entry, type=list[str])


def sweep(namespace: Namespace, before: int) -> bool:
    """Remove some old redirects and corrections. True if more remain."""
    return bool(namespace.run(SWEEP, [before]))
