"""Stories in different languages, compared by what a sentence encoder makes of their articles."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.stories.matching import PER_YEAR
from newsfold.stream.stories.merging import NEARLY, Rows
from newsfold.stream.stories.notes import Notes
from newsfold.stream.stories.steps import UNKNOWN_DAY

THRESHOLD = 0.65  # Of the cosine of two stories.
# If the two have a language in common, their words have kept them apart, so it takes this much more.
SHARED_LANGUAGE = 0.15
PER_DAY, MOST_DAYS = 0.03, 5
COHESION = 0.8  # See `matching.length_of_sum`.
NEIGHBOURS = 16
BLOCK = 128  # Stories that are compared with all others at once.
_SCALE = 127


def meaning(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([("story", "<i8"), ("day", "<f4"), ("language", "S3"), ("vector", "i1", dimensions)])


def meanings_of(
    steps: NDArray[np.void], languages: Sequence[str | None], vectors: NDArray[np.float32]
) -> NDArray[np.void]:
    """Of the articles that have these steps of their own. Only a vector's direction is kept, in a byte a dimension."""
    found = np.zeros(len(steps), meaning(vectors.shape[1]))
    found["story"], found["day"] = steps["story"], steps["day"]
    found["language"] = [(language or "").encode() for language in languages]
    found["vector"] = np.rint(vectors * (_SCALE / abs(vectors).max(axis=1, keepdims=True)))
    return found


class Meanings:
    """The stories that have taken an article since a step, and their neighbours in other languages."""

    def __init__(self, noted: Sequence[tuple[int, Notes]], since: int) -> None:
        kind = meaning(noted[-1][1].dimensions)
        articles = np.frombuffer(b"".join(notes.meanings for _, notes in noted), kind)
        old = sum(len(notes.meanings) for end, notes in noted if end <= since) // kind.itemsize
        stories, first, of_article = np.unique(articles["story"], return_index=True, return_inverse=True)
        vectors = articles["vector"].astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        sums = csr_array((1 / lengths, (of_article, np.arange(len(articles))))) @ vectors
        sizes = np.bincount(of_article).astype(np.float32)
        names, language = np.unique(articles["language"], return_inverse=True)
        languages = np.zeros((len(stories), len(names)), np.bool_)
        languages[of_article, language] = True

        rows, others = _nearest(sums / _length(sizes)[:, None], language[first], np.unique(of_article[old:]))
        involved, ends = np.unique(np.concatenate([rows, others]), return_inverse=True)
        self.stories, self.first, self.second = stories[involved], ends[: len(rows)], ends[len(rows) :]
        self._sums, self._sizes, self._languages = sums[involved], sizes[involved], languages[involved]
        self._days = articles["day"][first[involved]]  # When each began.

    def margins(self, first: Rows, second: Rows) -> NDArray[np.float64]:
        products = np.einsum("ij,ij->i", self._sums[first], self._sums[second])
        known = (self._days[first] != UNKNOWN_DAY) & (self._days[second] != UNKNOWN_DAY)
        days = abs(self._days[first] - self._days[second]) * known
        shared = (self._languages[first] & self._languages[second]).any(axis=1)
        bar = THRESHOLD + SHARED_LANGUAGE * shared + PER_DAY * days.clip(max=MOST_DAYS) + PER_YEAR * days / 365
        found: NDArray[np.float64] = products / (_length(self._sizes[first]) * _length(self._sizes[second])) - bar
        return found

    def absorb(self, into: Rows, others: Rows) -> None:
        np.add.at(self._sums, into, self._sums[others])
        np.add.at(self._sizes, into, self._sizes[others])
        np.logical_or.at(self._languages, into, self._languages[others])


def _length(sizes: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.sqrt(sizes + COHESION * sizes * (sizes - 1))


def _nearest(centroids: NDArray[np.float32], languages: NDArray[np.intp], sought: Rows) -> tuple[Rows, Rows]:
    """Pairs of a sought story and one of its nearest in other languages."""
    pairs, count = [np.zeros((2, 0), np.int64)], min(NEIGHBOURS, len(centroids))
    for start in range(0, len(sought), BLOCK):
        block = sought[start : start + BLOCK]
        cosines = centroids[block] @ centroids.T
        cosines[languages[block, None] == languages] = 0
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        rows, ranks = np.nonzero(np.take_along_axis(cosines, best, axis=1) > THRESHOLD - NEARLY)
        pairs.append(np.array([block[rows], best[rows, ranks]]))
    rows, others = np.concatenate(pairs, axis=1)
    return rows, others
