"""Takes out of the buckets the members whose sketches are gone, a bounded piece at a time.

A fault can leave some, as when one shard loses an article's leaving while another keeps it. They change no result,
but nothing else would ever remove them.
"""

from collections.abc import Sequence

from newsfold.state.index.buckets import LEAVE, Buckets
from newsfold.state.index.sketches import REF_BYTES, SketchStore
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import chunks

BUCKETS_AT_ONCE = 2000


def request_sweep(namespace: Namespace) -> None:
    """A sweep that is under way ends first."""
    namespace.client.hset(namespace.key("sweep"), "wanted", 1)


class Sweep:
    """How far it is stays in Redis, so that any worker can go on with it."""

    def __init__(self, namespace: Namespace, shards: Sequence[str], depth: int) -> None:
        self._client, self._key, self._shards = namespace.client, namespace.key("sweep"), shards
        self._sketches, self._buckets = SketchStore(namespace, shards), Buckets(namespace, shards, depth)

    def step(self) -> bool:
        """False if there was nothing to do."""
        wanted, shard, cursor = self._client.hmget(self._key, "wanted", "shard", "cursor")
        if shard is None:
            if not wanted:
                return False
            self._client.hset(self._key, mapping={"shard": 0, "cursor": 0})
            self._client.hdel(self._key, "wanted")
        number = int(shard or 0)
        cursor, buckets = self._client.hscan(self._shards[number] + "buckets", int(cursor or 0), count=BUCKETS_AT_ONCE)
        members = [(key, bytes(ref)) for key, refs in buckets.items() for ref in chunks(refs, REF_BYTES)]
        refs = {ref for _, ref in members}
        gone = refs - self._sketches.fetch(refs).keys()
        if places := [place for place in members if place[1] in gone]:
            LEAVE(self._client, self._shards[number], [b"".join(column) for column in zip(*places, strict=True)])
            self._buckets.meet(self._sketches.fetch(gone))  # Any that a replay has stored again meanwhile.
        if cursor or number + 1 < len(self._shards):
            self._client.hset(self._key, mapping={"shard": number + (not cursor), "cursor": cursor})
        else:
            self._client.hdel(self._key, "shard", "cursor")
        return True
