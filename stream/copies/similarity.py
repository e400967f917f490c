"""What the pipeline asks of a way to compare articles."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.articles.article import Article
from newsfold.stream.copies.relations import Relation

NO_TIME = 0  # In place of the time on a message that has none.
KEY_BYTES = 6
KEY_MASK = (1 << 8 * KEY_BYTES) - 1


class Sketches(NamedTuple):
    bands: NDArray[np.uint64]  # (articles, bands): bucket keys, of which the low 48 bits count. 0 is no bucket.
    bodies: list[bytes]  # What is stored of each article, and all that `judge` sees.

    def joined_bands(self) -> list[bytes]:
        """Each article's keys as they are stored: joined, without those that are 0."""
        used = self.bands != 0
        packed = self.bands[used].astype("<u8").view(np.uint8).reshape(-1, 8)[:, :KEY_BYTES].tobytes()
        return [packed[start:end] for start, end in pairwise([0, *(used.sum(axis=1).cumsum() * KEY_BYTES).tolist()])]


class Verdicts(NamedTuple):
    relations: NDArray[np.uint8]  # (pairs,): the `Relation` of the first to the second.
    evidence: NDArray[np.uint8]  # (pairs, bytes): kept with each link. The first byte is its strength.

    @classmethod
    def apart(cls, pairs: int, evidence_bytes: int) -> "Verdicts":
        return cls(np.full(pairs, Relation.APART, np.uint8), np.zeros((pairs, evidence_bytes), np.uint8))


class Similarity(Protocol):
    repeatable: bool  # Whether an article always gets the same bands.
    hides: bool  # Whether a cluster is one report, so that each member must be a copy of the one shown.

    @property
    def depth(self) -> int:
        """How many members a bucket keeps: its first and its newest."""

    def sketch(self, articles: Sequence[Article], received: Sequence[int], *, learn: bool = True) -> Sketches:
        """`received` is the time on each article's message. A query must not `learn` from what it asks about."""

    def judge(self, bodies: Sequence[bytes], pairs: NDArray[np.int64], *, explaining: bool = True) -> Verdicts:
        """Judge `pairs` (pairs, 2), which index `bodies` as (article, candidate) and are sorted by article.

        Unless `explaining`, a pair that is apart gets no reason, and one that is ruled out early no evidence at all.
        """
