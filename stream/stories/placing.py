"""Online canopies: an article joins the nearest story that is near enough, in words and in time, or starts one."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.compiling import kernel
from newsfold.stream.stories.profiles import FEATURE_MASK, KEYWORDS, UNIT, heaviest
from newsfold.stream.stories.window import (
    ALL_TIME,
    BUCKET_DEPTH,
    END,
    FIRST,
    PERIOD_DAYS,
    SLOT_BITS,
    SLOT_MASK,
    STEP,
    Window,
    extend,
    key_of,
    locate,
    steps_after,
)
from newsfold.stream.text.counting import FEATURE_BITS

# Old news has a window of its own, so that a backfill closes no live story. An article may join a story of either.
LIVE, BACKFILL = 0, 1
LIVE_DAYS = 3

SOUGHT_KEYWORDS = 16
COMPARED_STORIES = 12  # Of those that the keywords lead to, the ones with the most weight behind them.
PERIOD_VOTES = 4  # A story of the article's own days outweighs look-alikes from other times.
NAMING_KEYWORDS = 8

# What raises the threshold. A day since the story's articles counts in full only if the feed was busy meanwhile.
PER_DAY, BUSY_DAY = 0.12, 200
PER_YEAR = 0.6
# So does a crowded window, which offers more chance matches, above all to short reports.
UNCROWDED, PER_TENFOLD, PER_TENFOLD_IF_SHORT = 1000, 0.04, 0.1
# A young feed cannot tell a template's words from those of its one big event, so doubt sets in between these sizes.
YOUNG_FEED, GROWN_FEED = 100, 500


class Placements(NamedTuple):
    stories: NDArray[np.int64]
    joined: NDArray[np.bool_]  # The story was there before the article.
    names: NDArray[np.int32]  # (articles, NAMING_KEYWORDS): entries of `Terms.counts` to name the story by, then -1.


class Scratch(NamedTuple):
    """Zeroed between articles."""

    ranks: NDArray[np.uint8]  # By feature: 1 + its rank among the article's keywords.
    votes: NDArray[np.uint32]  # By slot.

    @classmethod
    def empty(cls, size: int) -> "Scratch":
        return cls(np.zeros(FEATURE_MASK + 1, np.uint8), np.zeros(size, np.uint32))


@kernel()
def place(
    windows: tuple[Window, Window],
    scratch: Scratch,
    profiles: NDArray[np.void],
    learn: NDArray[np.bool_],
    today: float,
    threshold: float,
) -> Placements:
    """Give each article a story in turn, appending a step for each that starts one or, if it is to `learn`, joins."""
    stories, joined = np.empty(len(profiles), np.int64), np.zeros(len(profiles), np.bool_)
    names, new = np.full((len(profiles), NAMING_KEYWORDS), -1, np.int32), np.zeros(1, STEP)
    seen = len(profiles) + windows[LIVE].span[END] + windows[BACKFILL].span[END]
    doubt = min(max((seen - YOUNG_FEED) / (GROWN_FEED - YOUNG_FEED), 0.0), 1.0)
    for row, profile in enumerate(profiles):
        home, step = LIVE if profile["day"] >= today - LIVE_DAYS else BACKFILL, new[0]
        repeated, stories[row] = _story_taken(windows, profile["fingerprint"])
        if repeated or not profile["keywords"][0]:
            continue
        _mark(scratch.ranks, profile["keywords"], 1)
        margin, found_in, slot = 0.0, home, -1
        for lane in range(len(windows)):
            lane_margin, lane_slot = _nearest(windows[lane], scratch, profile, doubt, lane == home)
            if lane_margin - threshold > margin:
                margin, found_in, slot = lane_margin - threshold, lane, lane_slot
        step["story"] = step["article"] = profile["fingerprint"]
        step["day"], step["behind"], step["size"], step["replaces"] = profile["day"], 0, 1, 0
        step["keywords"][:] = profile["keywords"]
        if slot >= 0:
            ring, end = windows[found_in].steps, windows[found_in].span[END]
            stories[row], joined[row] = ring[slot]["story"], True
            _merge(step, ring[slot], scratch.ranks, steps_after(slot, end, len(ring)) + 1 if found_in == home else 0)
            # The names are renewed each time that the story doubles. A story of copies alone needs some too.
            if step["size"] == 2 or (learn[row] and step["size"] & step["size"] - 1 == 0):
                _name(names[row], step["keywords"], scratch.ranks, profile["entries"])
        _mark(scratch.ranks, profile["keywords"], 0)
        if slot < 0 or learn[row]:
            extend(windows[home], new)
    return Placements(stories, joined, names)


@kernel()
def _story_taken(windows: tuple[Window, Window], fingerprint: int) -> tuple[bool, int]:
    """Whether this very article has taken a step, as in a batch that is repeated, and its story if so."""
    for ring, _, buckets, span in windows:
        bucket, tag = locate(fingerprint, len(buckets))
        for posting in buckets[bucket, : BUCKET_DEPTH if span[END] else 0]:
            slot = posting & SLOT_MASK
            is_same = posting >> SLOT_BITS == tag and ring[slot]["article"] == fingerprint
            if is_same and steps_after(slot, span[END], len(ring)) < span[END] - span[FIRST]:
                return True, ring[slot]["story"]
    return False, fingerprint


@kernel()
def _mark(ranks: NDArray[np.uint8], keywords: NDArray[np.uint32], on: int) -> None:
    for rank, keyword in enumerate(keywords):
        if keyword:
            ranks[keyword & FEATURE_MASK] = (rank + 1) * on


@kernel()
def _candidates(window: Window, votes: NDArray[np.uint32], profile: np.void) -> NDArray[np.int64]:
    """The slots of the stories that are listed under most of the article's first keywords."""
    _, replaced, buckets, _ = window
    slots, found = np.empty(SOUGHT_KEYWORDS * 3 * BUCKET_DEPTH, np.int64), 0
    earlier = math.floor(profile["day"] / PERIOD_DAYS - 0.5)
    for keyword in profile["keywords"][:SOUGHT_KEYWORDS]:
        for period in (ALL_TIME, earlier, earlier + 1):
            bucket, tag = locate(key_of(keyword, period), len(buckets))
            vote = (keyword >> FEATURE_BITS) * (1 if period == ALL_TIME else PERIOD_VOTES)
            for place in range(BUCKET_DEPTH if keyword else 0):
                if buckets[bucket, place] >> SLOT_BITS == tag:
                    slot = slots[found] = buckets[bucket, place] & SLOT_MASK
                    found += votes[slot] == 0 and not replaced[slot]
                    votes[slot] += 0 if replaced[slot] else vote
    best, kept = np.zeros(COMPARED_STORIES + 1, np.int64), 0
    for slot in slots[:found]:
        ranked, at, votes[slot] = np.int64(votes[slot]) << SLOT_BITS | slot, kept, 0
        while at and best[at - 1] < ranked:
            best[at], at = best[at - 1], at - 1
        best[at], kept = ranked, min(kept + 1, COMPARED_STORIES)
    return best[:kept] & SLOT_MASK


@kernel()
def _nearest(window: Window, scratch: Scratch, profile: np.void, doubt: float, at_home: bool) -> tuple[float, int]:
    """The best story's similarity, less all that raises the threshold for it, and its slot."""
    ring, ranks, end = window.steps, scratch.ranks, window.span[END]
    held = min(end - window.span[FIRST], len(ring))
    best, best_slot = 0.0, -1
    if held <= 0:
        return best, best_slot
    weights = np.zeros(1 + KEYWORDS)
    for rank in range(KEYWORDS):
        trust = 1 - doubt * (1 - profile["trust"][rank])
        weights[1 + rank] = (profile["keywords"][rank] >> FEATURE_BITS) * trust / UNIT**2
    per_tenfold = PER_TENFOLD + (PER_TENFOLD_IF_SHORT - PER_TENFOLD) * profile["brevity"]
    crowding = per_tenfold * math.log10(max(held / UNCROWDED, 1))
    for slot in _candidates(window, scratch.votes, profile):
        story, age, score = ring[slot], steps_after(slot, end, len(ring)), -crowding
        for keyword in story["keywords"]:
            score += weights[ranks[keyword & FEATURE_MASK]] * (keyword >> FEATURE_BITS)
        if score > best and age < held:
            days = abs(profile["day"] - story["day"])
            busy_days = min(days, (age + story["behind"]) / BUSY_DAY) if at_home else days
            score -= PER_DAY * busy_days + PER_YEAR * days / 365
            if score > best:
                best, best_slot = score, slot
    return best, best_slot


@kernel()
def _merge(step: np.void, story: np.void, ranks: NDArray[np.uint8], steps_back: int) -> None:
    """Turn the `step` of an article alone into that of `story` with the article in it."""
    size = story["size"]
    weights, features, count = np.empty(2 * KEYWORDS, np.float32), np.empty(2 * KEYWORDS, np.int32), 0
    for keyword in step["keywords"]:
        weights[count], features[count] = keyword >> FEATURE_BITS, keyword & FEATURE_MASK
        count += keyword != 0
    for keyword in story["keywords"]:
        if keyword and ranks[keyword & FEATURE_MASK]:
            weights[ranks[keyword & FEATURE_MASK] - 1] += (keyword >> FEATURE_BITS) * _pull(size)
        elif keyword:
            weights[count], features[count] = (keyword >> FEATURE_BITS) * _pull(size), keyword & FEATURE_MASK
            count += 1
    heaviest(weights[:count], features[:count], step["keywords"])
    step["story"], step["size"], step["replaces"] = story["story"], size + 1, steps_back
    step["day"] = story["day"] + (step["day"] - story["day"]) / (size + 1)
    step["behind"] = (story["behind"] + steps_back) * size / (size + 1)


@kernel(inline=True)
def _pull(size: int) -> float:
    """About the length of the sum of `size` unit vectors of one story, which do not all point the same way."""
    return math.sqrt(size + 0.4 * size * (size - 1.0))


@kernel()
def _name(
    names: NDArray[np.int32], centroid: NDArray[np.uint32], ranks: NDArray[np.uint8], entries: NDArray[np.int32]
) -> None:
    """Features are hashes, so a story is named by those of its first keywords that the article can spell."""
    named = 0
    for keyword in centroid:
        if keyword and ranks[keyword & FEATURE_MASK] and named < len(names):
            names[named], named = entries[ranks[keyword & FEATURE_MASK] - 1], named + 1
