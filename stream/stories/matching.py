"""How alike two stories are, and what they are together. Arrivals, merges and moves all go by this."""

import math
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.stories.steps import FEATURE_MASK, KEYWORDS, UNIT, UNKNOWN_DAY
from newsfold.stream.text.counting import FEATURE_BITS

Size = TypeVar("Size", float, NDArray[np.float64])

CHANCE = 0.065  # The cosine that similarity counts from.
# Each day between two stories takes this share off their cosine, so that even near-identical daily items part. A day
# counts in full only if the feed was busy meanwhile.
PER_DAY, BUSY_DAY = 0.13, 200
PER_YEAR = 1.5  # In any feed.
PLAIN_TEMPLATE = 0.5  # So much of `routine` counts within one source alone. The rest counts across sources too.
COHESION = 0.45  # About the cosine of two reports of one event.


class Scratch(NamedTuple):
    """Zeroed between articles."""

    weights: NDArray[np.uint16]  # By feature: its weight in the story that is marked.
    votes: NDArray[np.uint32]  # By slot.
    slots: NDArray[np.int64]  # Those that have votes. This and the next need not be zeroed.
    ranking: NDArray[np.int64]  # Of keywords.

    @classmethod
    def empty(cls, size: int) -> "Scratch":
        weights, ranking = np.zeros(FEATURE_MASK + 1, np.uint16), np.empty(KEYWORDS + 1, np.int64)
        return cls(weights, np.zeros(size, np.uint32), np.empty(size + 1, np.int64), ranking)


@kernel
def mark(weights: NDArray[np.uint16], keywords: NDArray[np.uint32], on: int) -> None:
    for rank in range(KEYWORDS):
        weights[keywords[rank] & FEATURE_MASK] = (keywords[rank] >> FEATURE_BITS) * on


@kernel
def compare(weights: NDArray[np.uint16], marked: np.void, other: np.void, steps_between: float) -> tuple[float, float]:
    """The cosine of two stories, and their similarity, which is less all that tells against them."""
    product = 0
    for rank in range(KEYWORDS):
        keyword = other["keywords"][rank]
        product += weights[keyword & FEATURE_MASK] * (keyword >> FEATURE_BITS)
    cosine, against = product / UNIT**2, CHANCE + max(marked["doubt"], other["doubt"])
    if marked["day"] != UNKNOWN_DAY and other["day"] != UNKNOWN_DAY:
        days = abs(marked["day"] - other["day"])
        against += cosine * (PER_DAY * min(days, steps_between / BUSY_DAY) + PER_YEAR * days / 365)
    routine = max(min(marked["routine"], other["routine"]) - PLAIN_TEMPLATE, 0.0)
    if marked["source"] == other["source"]:
        one_sided = marked["majority"] / marked["size"] * other["majority"] / other["size"]
        routine = max(routine, (marked["routine"] + other["routine"]) / 2 * one_sided)
    return cosine, cosine - against - routine


def length_of_sum(size: Size) -> Size:
    """About how long the sum of a story's articles is. The centroid is that sum over this."""
    length: Size = (size + COHESION * size * (size - 1.0)) ** 0.5
    return length


_length_of_sum = kernel(length_of_sum)


@kernel
def keep_highest(ranking: NDArray[np.int64], kept: int, most: int, value: int) -> int:
    """Put a value among the first `kept`, which descend, and return how many are kept now. It writes one past them."""
    at = kept
    while at and ranking[at - 1] < value:
        ranking[at], at = ranking[at - 1], at - 1
    ranking[at] = value
    return min(kept + 1, most)


@kernel
def absorb(scratch: Scratch, story: np.void, other: np.void, other_behind: float) -> None:
    """Make `story` hold the articles of `other` too. Nothing is marked, before or after."""
    size, added = float(story["size"]), float(other["size"])
    whole = _length_of_sum(size + added)
    own_part, other_part = _length_of_sum(size) / whole, _length_of_sum(added) / whole
    weights, best, kept = scratch.weights, scratch.ranking, 0
    mark(weights, story["keywords"], 1)
    for turn in range(2 * KEYWORDS):  # The other's keywords, then those that only this story has.
        keyword = other["keywords"][turn] if turn < KEYWORDS else story["keywords"][turn - KEYWORDS] & FEATURE_MASK
        feature = keyword & FEATURE_MASK
        weight = (keyword >> FEATURE_BITS) * other_part + weights[feature] * own_part
        weights[feature] = 0
        if weight >= 1:
            keyword = min(math.floor(weight + 0.5), UNIT) << FEATURE_BITS | feature
            kept = keep_highest(best, kept, KEYWORDS, keyword)
    for rank in range(KEYWORDS):
        story["keywords"][rank] = best[rank] if rank < kept else 0

    share = added / (size + added)
    if story["day"] == UNKNOWN_DAY:
        story["day"] = other["day"]
    elif other["day"] != UNKNOWN_DAY:
        story["day"] += (other["day"] - story["day"]) * share
    story["behind"] += (other_behind - story["behind"]) * share
    story["routine"] += (other["routine"] - story["routine"]) * share
    story["doubt"] += (other["doubt"] - story["doubt"]) * share
    story["size"] += other["size"]
    # Boyer and Moore's vote for a majority.
    own_votes, other_votes = np.int64(story["majority"]), np.int64(other["majority"])
    story["majority"] = own_votes + other_votes if story["source"] == other["source"] else abs(own_votes - other_votes)
    if other_votes >= own_votes:
        story["source"] = other["source"]
