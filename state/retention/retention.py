"""What has outlived the retention, a bounded piece at a time."""

from datetime import timedelta

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script
from newsfold.stream.clock import MILLISECOND

SWEEP = Script("bulk.lua", "retention/sweep.lua")
SETTLE = Script("retention/settle.lua")
REMEMBER = Script("retention/remember.lua")
DEFAULT_RETENTION = timedelta(days=30)
ENTRIES_AT_ONCE = 16


def retention(namespace: Namespace, given: timedelta | None = None) -> timedelta:
    """The namespace remembers it, so that leaving the setting out never expires anything early."""
    if given is not None:
        namespace.run(REMEMBER, [given // MILLISECOND])
    stored = namespace.client.hget(namespace.key("meta"), "retention")
    return int(stored) * MILLISECOND if stored else DEFAULT_RETENTION


class Arrivals:
    """A list of what arrived when, one entry a batch: ids in the namespace's own slot, refs in a shard."""

    def __init__(self, namespace: Namespace, prefix: str) -> None:
        self._client = namespace.client
        self._prefix = prefix

    def due(self, before: int) -> list[bytes]:
        return list(self._client.zrangebyscore(self._prefix + "arrivals", "-inf", before, 0, ENTRIES_AT_ONCE))

    def settle(self, entries: list[bytes], before: int) -> None:
        """Remove entries, but not one that the same articles have renewed."""
        SETTLE(self._client, self._prefix, [before, *entries])


def arrived_ids(entry: bytes) -> list[str]:
    return msgspec.msgpack.decode(entry, type=list[str])


def sweep(namespace: Namespace, before: int) -> bool:
    """Remove some old redirects and corrections. True if more remain."""
    return bool(namespace.run(SWEEP, [before]))
