"""The corrections that are in force, as the namespace has applied them."""

import itertools
from collections.abc import Iterator

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import PAGE
from newsfold.stream.corrections import Correction


class Standing(Correction):
    """See lua/corrections.lua."""

    origin: str | None = None  # The story that was merged, or that the article left,
    target: str | None = None  # and the one it went to. Both are None until the articles have arrived.

    @property
    def named(self) -> set[str]:
        """Its own articles, and those by which it names stories."""
        return {*self.ids, *self.among, *self.into}


decode_standing = msgspec.msgpack.Decoder(Standing).decode


def all_standing(namespace: Namespace) -> list[Standing]:
    """The joins, merges, moves and labels."""
    return [decode_standing(packed) for _, packed in namespace.client.hscan_iter(namespace.key("standing"), count=PAGE)]


def separated_from(namespace: Namespace, id: str) -> set[str]:
    packed = namespace.client.hget(namespace.key("apart"), id)
    return set(msgspec.msgpack.decode(packed)) if packed else set()


def all_separations(namespace: Namespace) -> list[tuple[str, str]]:
    """Each pair in both orders."""
    return [(id, other) for id, others in namespace.scan("apart", msgspec.msgpack.decode).items() for other in others]


def in_force(namespace: Namespace, subject: bytes) -> Standing | None:
    """The latest correction of a subject, of any kind, unless it was undone."""
    if packed := namespace.client.hget(namespace.key("standing"), subject):
        return decode_standing(packed)
    if subject.startswith(b"\xfe") or not (at := last_corrected(namespace, subject)):
        return None
    ids = [id.decode() for id in subject.split(b"\xff")]
    if len(ids) == 1:
        return Standing("delete", ids, at)
    return Standing("separate", ids, at) if ids[1] in separated_from(namespace, ids[0]) else None


def last_corrected(namespace: Namespace, subject: bytes) -> int:
    return int(namespace.client.hget(namespace.key("corrections"), subject) or 0)


def newest_first(namespace: Namespace) -> Iterator[Standing]:
    for start in itertools.count(step=PAGE):
        subjects = namespace.client.zrevrange(namespace.key("correction-times"), start, start + PAGE - 1)
        yield from filter(None, (in_force(namespace, subject) for subject in subjects))
        if len(subjects) < PAGE:
            return
