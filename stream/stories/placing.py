"""Online canopies: an article joins the nearest story that is near enough, in words and in time, or starts one."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.stories.matching import Scratch, absorb, compare, mark
from newsfold.stream.stories.searching import candidates
from newsfold.stream.stories.window import (
    BUCKET_DEPTH,
    END,
    FIRST,
    SLOT_BITS,
    SLOT_MASK,
    Window,
    extend,
    locate,
    steps_after,
)

REPEATED = -1.0


class Placements(NamedTuple):
    steps: NDArray[np.void]  # The story of each article, with the article in it.
    margins: NDArray[np.float64]  # By how much it passed the threshold. 0 if it joined nothing, or REPEATED.


def place(
    windows: tuple[Window, Window],
    scratch: Scratch,
    articles: NDArray[np.void],
    spellings: list[NDArray[np.uint32]],
    homes: NDArray[np.int64],
    learn: NDArray[np.bool_],
    threshold: float,
) -> Placements:
    """Give each article a story in turn, appending a step for each that starts one or, if it is to `learn`, joins.

    `spellings` are the articles' keywords, then any other features that stories may have for the same words.
    """
    placed = Placements(articles.copy(), np.zeros(len(articles)))
    _place(windows, scratch, np.stack(spellings, axis=1), homes, learn, threshold, *placed)
    return placed


@kernel
def _place(
    windows: tuple[Window, Window],
    scratch: Scratch,
    spellings: NDArray[np.uint32],
    homes: NDArray[np.int64],
    learn: NDArray[np.bool_],
    threshold: float,
    steps: NDArray[np.void],
    margins: NDArray[np.float64],
) -> None:
    for row in range(len(steps)):
        step, home = steps[row], homes[row]
        for lane in range(len(windows)):
            ring, _, buckets, span = windows[lane]
            bucket, tag = locate(step["article"], len(buckets))
            for place in range(BUCKET_DEPTH if span[END] else 0):  # Has it taken a step before, in a repeated batch?
                slot = buckets[bucket, place] & SLOT_MASK
                is_same = buckets[bucket, place] >> SLOT_BITS == tag and ring[slot]["article"] == step["article"]
                if is_same and steps_after(slot, span[END], len(ring)) < span[END] - span[FIRST]:
                    step["story"], margins[row] = ring[slot]["story"], REPEATED
        if margins[row] == REPEATED or not step["keywords"][0]:
            continue

        best_lane, best_slot, steps_back = home, -1, 0
        for spelling in range(spellings.shape[1]):
            mark(scratch.weights, spellings[row, spelling], 1)
        for search in range(len(windows) * spellings.shape[1]):
            spelling, lane = divmod(search, len(windows))
            window = windows[lane]
            for rank in range(candidates(window, scratch, spellings[row, spelling], float(step["day"]))):
                slot = scratch.slots[rank]
                story, age = window.steps[slot], steps_after(slot, window.span[END], len(window.steps))
                between = age + story["behind"] if lane == home else math.inf
                margin = compare(scratch.weights, step, story, between)[1] - threshold
                if margin > margins[row]:
                    margins[row], best_lane, best_slot, steps_back = margin, lane, slot, (age + 1) * (lane == home)
        for spelling in range(spellings.shape[1]):
            mark(scratch.weights, spellings[row, spelling], 0)

        if best_slot >= 0:
            story = windows[best_lane].steps[best_slot]
            absorb(scratch, step, story, story["behind"] + steps_back)
            step["story"], step["replaces"] = story["story"], steps_back
        if best_slot < 0 or learn[row]:
            extend(windows[home], steps[row : row + 1])
