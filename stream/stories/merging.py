"""Agglomerative clustering of open stories, to find those that have become one event."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.stories.matching import Scratch, absorb, compare, mark
from newsfold.stream.stories.searching import neighbours
from newsfold.stream.stories.window import Window

Rows = NDArray[np.int64]

NEARLY = 0.1  # A pair this far under the threshold may still pass it, once either has merged with another.


class Mergeable(Protocol):
    """Parts of stories, and the pairs of them that are worth comparing."""

    stories: NDArray[np.int64]  # The story that each part was last known to belong to.
    first: Rows
    second: Rows

    def margins(self, first: Rows, second: Rows) -> NDArray[np.float64]:
        """Above 0 for the pairs that are one event."""

    def absorb(self, into: Rows, others: Rows) -> None: ...


def merges(parts: Mergeable, stories: NDArray[np.int64], exists: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Pairs of parts whose stories should merge, given the story that each is in now, and whether it has articles.

    Each round merges the stories that are each other's best match, so a chain of near misses joins nothing.
    """
    _, leaders, of_story = np.unique(stories, return_index=True, return_inverse=True)
    now_in, rows = leaders[of_story], np.arange(len(stories))
    parts.absorb(now_in[now_in != rows], rows[now_in != rows])
    kept = exists[parts.first] & exists[parts.second]
    first, second, found = parts.first[kept], parts.second[kept], list[tuple[int, int]]()
    while True:
        first, second = now_in[first], now_in[second]
        pairs = np.unique((np.minimum(first, second) * len(rows) + np.maximum(first, second))[first != second])
        first, second = np.divmod(pairs, len(rows))
        margins = parts.margins(first, second)
        ranked = np.argsort(-margins, kind="stable")[: np.count_nonzero(margins > 0)]
        if not len(ranked):
            return found
        places, best = np.arange(len(ranked)), np.full(len(rows), len(ranked))
        np.minimum.at(best, first[ranked], places)
        np.minimum.at(best, second[ranked], places)
        mutual = ranked[(best[first[ranked]] == places) & (best[second[ranked]] == places)]
        into, others = first[mutual], second[mutual]
        parts.absorb(into, others)
        found += zip(into.tolist(), others.tolist(), strict=True)
        now_in = rows.copy()
        now_in[others] = into
        first, second = first[margins > -NEARLY], second[margins > -NEARLY]


class Centroids:
    """The stories that have grown since a step, and their neighbours by words."""

    def __init__(self, window: Window, scratch: Scratch, since: int, threshold: float) -> None:
        slots = window.slots_since(since)
        # A story of one article met its neighbours as it arrived, or they met it.
        grown = slots[~window.replaced[slots] & (window.steps["size"][slots] > 1)]
        near = neighbours(window, scratch, window.stories_at(grown))
        rows, ranks = np.nonzero((near.similarities > threshold - NEARLY) & (near.slots != grown[:, None]))
        involved, ends = np.unique(np.concatenate([grown[rows], near.slots[rows, ranks]]), return_inverse=True)
        self._steps, self._scratch, self._threshold = window.stories_at(involved), scratch, threshold
        self.stories, self.first, self.second = self._steps["story"].copy(), ends[: len(rows)], ends[len(rows) :]

    def margins(self, first: Rows, second: Rows) -> NDArray[np.float64]:
        found = np.empty(len(first))
        _pair_up(self._scratch, self._steps, first, second, found, False)
        return found - self._threshold

    def absorb(self, into: Rows, others: Rows) -> None:
        _pair_up(self._scratch, self._steps, into, others, np.empty(0), True)


@kernel
def _pair_up(
    scratch: Scratch,
    steps: NDArray[np.void],
    first: Rows,
    second: Rows,
    similarities: NDArray[np.float64],
    merge: bool,
) -> None:
    """Compare each pair, or `merge` it."""
    weights = scratch.weights
    for pair in range(len(first)):
        story, other = steps[first[pair]], steps[second[pair]]
        if merge:
            absorb(scratch, story, other, float(other["behind"]))
        else:
            mark(weights, story["keywords"], 1)
            similarities[pair] = compare(weights, story, other, float(abs(story["behind"] - other["behind"])))[1]
            mark(weights, story["keywords"], 0)
