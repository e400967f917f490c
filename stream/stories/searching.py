"""Finds the open stories that are likeliest to match an article or a story."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.stories.matching import Scratch, compare, keep_highest, mark
from newsfold.stream.stories.window import (
    ALL_TIME,
    BUCKET_DEPTH,
    END,
    FIRST,
    PERIOD_DAYS,
    SLOT_BITS,
    SLOT_MASK,
    Window,
    key_of,
    locate,
    steps_after,
)
from newsfold.stream.text.counting import FEATURE_BITS

SOUGHT_KEYWORDS = 16
COMPARED_STORIES = 12  # Of those that the keywords lead to, the ones with the most weight behind them.
PERIOD_VOTES = 4  # A story of the same days outweighs look-alikes from other times.
NO_STORY = -1


class Neighbours(NamedTuple):
    """Each is (stories sought, COMPARED_STORIES)."""

    slots: NDArray[np.int64]  # Or NO_STORY.
    cosines: NDArray[np.float64]
    similarities: NDArray[np.float64]


def neighbours(window: Window, scratch: Scratch, sought: NDArray[np.void]) -> Neighbours:
    """`sought` count their `behind` from the window's end."""
    shape = len(sought), COMPARED_STORIES
    found = Neighbours(np.full(shape, NO_STORY), np.zeros(shape), np.full(shape, -np.inf))
    _search(window, scratch, sought, np.ascontiguousarray(sought["keywords"]), *found)
    return found


@kernel
def _search(
    window: Window,
    scratch: Scratch,
    sought: NDArray[np.void],
    keywords: NDArray[np.uint32],
    slots: NDArray[np.int64],
    cosines: NDArray[np.float64],
    similarities: NDArray[np.float64],
) -> None:
    for row in range(len(sought)):
        story = sought[row]
        mark(scratch.weights, keywords[row], 1)
        for rank in range(candidates(window, scratch, keywords[row], float(story["day"]))):
            slot = scratch.slots[rank]
            other = window.steps[slot]
            between = abs(steps_after(slot, window.span[END], len(window.steps)) + other["behind"] - story["behind"])
            slots[row, rank] = slot
            cosines[row, rank], similarities[row, rank] = compare(scratch.weights, story, other, between)
        mark(scratch.weights, keywords[row], 0)


@kernel
def candidates(window: Window, scratch: Scratch, keywords: NDArray[np.uint32], day: float) -> int:
    """Put in `scratch.slots` the open stories that are listed under most of the first keywords, and say how many."""
    _, replaced, buckets, span = window
    votes, slots, found = scratch.votes, scratch.slots, 0
    earlier, held = math.floor(day / PERIOD_DAYS - 0.5), span[END] - span[FIRST]
    for rank in range(SOUGHT_KEYWORDS if held > 0 else 0):
        keyword = keywords[rank]
        for later in range(-1, 2 if keyword else -1):
            bucket, tag = locate(key_of(keyword, ALL_TIME if later < 0 else earlier + later), len(buckets))
            vote = max(keyword >> FEATURE_BITS, 1) * (1 if later < 0 else PERIOD_VOTES)
            for place in range(BUCKET_DEPTH):
                if buckets[bucket, place] >> SLOT_BITS == tag:
                    slot = slots[found] = buckets[bucket, place] & SLOT_MASK
                    found += votes[slot] == 0 and not replaced[slot]
                    votes[slot] += 0 if replaced[slot] else vote
    kept = 0
    for index in range(found):  # The ranking grows over the slots that have been read.
        slot = slots[index]
        ranked, votes[slot] = np.int64(votes[slot]) << SLOT_BITS | slot, 0
        if steps_after(slot, span[END], len(replaced)) < held:
            kept = keep_highest(slots, kept, COMPARED_STORIES, ranked)
    for rank in range(kept):
        slots[rank] &= SLOT_MASK
    return kept
