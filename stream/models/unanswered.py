"""Articles' word counts, kept until there is a model to answer for them."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from newsfold.stream.models.bags import Bags, Counts, pack, unpack


class _Packed(msgspec.Struct, array_like=True):
    ids: list[str]
    refs: list[str]
    labels: list[str | None]
    bags: Bags


class Unanswered(NamedTuple):
    ids: list[str]
    refs: list[str]  # Of the texts that were counted. An answer is void once its text is replaced.
    labels: list[str | None]  # As given.
    counts: Counts  # Trimmed.

    def take(self, rows: Sequence[int]) -> "Unanswered":
        if len(rows) == len(self.ids):
            return self
        ids, refs = [self.ids[row] for row in rows], [self.refs[row] for row in rows]
        return Unanswered(ids, refs, [self.labels[row] for row in rows], self.counts[np.array(rows, np.intp)])

    def packed(self) -> bytes:
        return msgspec.msgpack.encode(_Packed(self.ids, self.refs, self.labels, pack(self.counts)))

    @classmethod
    def unpacked(cls, data: bytes) -> "Unanswered":
        read = msgspec.msgpack.decode(data, type=_Packed)
        return cls(read.ids, read.refs, read.labels, unpack([read.bags]))
