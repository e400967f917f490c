"""How far each input partition has been applied, and who may apply more."""

from collections.abc import Sequence
from datetime import timedelta

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script
from newsfold.stream.errors import Unavailable

CLAIM = Script("clock.lua", "partitions.lua")
MARKS = ("marks:sketches", "marks:buckets")

_decode_published = msgspec.json.Decoder(dict[int, int]).decode


class Fenced(Unavailable):
    """The stored offsets are not what this worker expects: it lost a partition, or Redis rolled back."""

    def __init__(self, message: str = "Redis rolled back or was emptied meanwhile: try again") -> None:
        super().__init__(message)


class Span(msgspec.Struct, frozen=True):
    """The offsets [start, stop) of one partition, as a batch holds them."""

    partition: str
    token: int
    origin: int  # Where the namespace began to read.
    linked: int  # What is committed. Messages before it are read again only to refill a shard.
    start: int
    stop: int

    def following(self, stop: int) -> "Span":
        return msgspec.structs.replace(self, linked=max(self.linked, self.stop), start=self.stop, stop=stop)


class Gap(msgspec.Struct, frozen=True):
    """The first messages of a topic, which a namespace never read although they may be within its retention."""

    topic: str
    removed: int
    skipped: int

    def __str__(self) -> str:
        causes = {"Kafka no longer holds": self.removed, "--start skips": self.skipped}
        named = ", and ".join(f"{cause} {count:,}" for cause, count in causes.items() if count)
        return f"the namespace lacks the articles in the first messages of {self.topic}: {named}"


def recorded_gaps(namespace: Namespace) -> list[Gap]:
    return [msgspec.json.decode(gap, type=Gap) for gap in namespace.client.hvals(namespace.key("gaps"))]


def partition_name(topic: str, number: int) -> str:
    return f"{topic}/{number}"


class Partitions:
    def __init__(self, namespace: Namespace, shards: Sequence[str]) -> None:
        self._namespace = namespace
        self._client, self._key = namespace.client, namespace.key
        self._marks = [shard + key for shard in shards for key in MARKS]  # How far each shard has indexed.

    def topic_id(self, topic: str) -> str | None:
        """The id that the topic had when this namespace first read it."""
        found = self._client.hget(self._key("topics"), topic)
        return found.decode() if found is not None else None

    def identify(self, topic: str, topic_id: str) -> None:
        self._client.hset(self._key("topics"), topic, topic_id)

    def prove(self, topic: str) -> None:
        """Note that the topic has given a valid article."""
        self._client.sadd(self._key("proven"), topic)

    def is_proven(self, topic: str) -> bool:
        return bool(self._client.sismember(self._key("proven"), topic))

    def record_gap(self, gap: Gap, retention: timedelta) -> None:
        """It matters until the missing articles would have expired."""
        self._client.hset(self._key("gaps"), gap.topic, msgspec.json.encode(gap))
        self._client.pexpire(self._key("gaps"), retention)

    def unknown(self, names: Sequence[str]) -> bool:
        """Whether any of these partitions has no offset yet."""
        return bool(names) and None in self._client.hmget(self._key("offsets"), names)

    def begin(self, topic: str, topic_id: str, origins: dict[int, int]) -> None:
        """Record where each partition starts, unless that is settled."""
        for number, offset in origins.items():
            name = partition_name(topic, number)
            self._client.hsetnx(self._key("origins"), name, offset)
            self._client.hsetnx(self._key("offsets"), name, self._origins([name])[0])
        self._client.hsetnx(self._key("topics"), topic, topic_id)

    def claim(self, names: Sequence[str]) -> list[Span]:
        """Shut out the earlier owners. Each span is empty, and lies where reading must resume."""
        token, offsets = self._namespace.run(CLAIM, names)
        origins = self._origins(names)
        if None in offsets:
            raise Fenced
        marks = [self._client.hmget(key, names) for key in self._marks]
        spans = []
        for name, origin, linked, *indexed in zip(names, origins, offsets, *marks, strict=True):
            resume = min(int(offset or origin) for offset in (linked, *indexed))
            spans.append(Span(name, int(token), origin, int(linked), resume, resume))
        return spans

    def forget(self, topic: str) -> None:
        """Let the next run read the topic as if for the first time."""
        known = self._client.hkeys(self._key("origins"))
        names = [name for name in known if name.decode().rpartition("/")[0] == topic]
        if names:
            # The origins go last, since they name what is left to remove.
            for key in (self._key("owners"), self._key("offsets"), *self._marks, self._key("origins")):
                self._client.hdel(key, *names)
        self._client.hdel(self._key("topics"), topic)

    def published(self, names: Sequence[str]) -> list[dict[int, int]]:
        """For each partition: offsets in the results topic, before which all results rest on stored state."""
        return list(self._namespace.read("published", names, _decode_published).values())

    def _origins(self, names: Sequence[str]) -> list[int]:
        found = self._client.hmget(self._key("origins"), names)
        if None in found:
            raise Fenced
        return [int(offset) for offset in found]
