"""Finds the articles that joined a story narrowly, and now plainly belong to another."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.stories.matching import Scratch, length_of_sum
from newsfold.stream.stories.searching import NO_STORY, neighbours
from newsfold.stream.stories.steps import UNIT
from newsfold.stream.stories.window import Window
from newsfold.stream.text.counting import FEATURE_BITS

NARROWLY = 0.15  # An article that passed the threshold by more is not looked at again.
PLAINLY = 0.1  # How much more like the other story it must be.

Stories = NDArray[np.int64]


def moves(
    window: Window, scratch: Scratch, articles: NDArray[np.void], threshold: float, now_in: Callable[[Stories], Stories]
) -> list[tuple[int, int, int]]:
    """Each is an article's row, its story and the better one. `now_in` follows stories through their merges.

    `articles` are steps of one article, each with the story that it joined.
    """
    near = neighbours(window, scratch, articles)
    stories, sizes = window.steps["story"][near.slots], window.steps["size"][near.slots].astype(float)
    is_own = (stories == articles["story"][:, None]) & (near.slots != NO_STORY)
    # Its own story is measured without it.
    itself = (((articles["keywords"] >> FEATURE_BITS) / UNIT) ** 2).sum(axis=1, keepdims=True)
    without = (near.cosines * length_of_sum(sizes) - itself) / length_of_sum(np.maximum(sizes - 1, 1))
    similarities = near.similarities + np.where(is_own, np.maximum(without, 0) - near.cosines, 0)

    def better(is_own: NDArray[np.bool_], similarities: NDArray[np.float64]) -> NDArray[np.bool_]:
        own = np.where(is_own, similarities, -np.inf).max(axis=1)
        bar = np.maximum(own + PLAINLY, threshold)
        found: NDArray[np.bool_] = is_own.any(axis=1) & (similarities.max(axis=1) > bar)
        return found

    rows = np.flatnonzero(better(is_own, similarities))
    origins, stories, similarities = now_in(articles["story"][rows]), now_in(stories[rows]), similarities[rows]
    targets = stories[np.arange(len(rows)), similarities.argmax(axis=1)]
    still = better(stories == origins[:, None], similarities)
    return list(zip(rows[still].tolist(), origins[still].tolist(), targets[still].tolist(), strict=True))
