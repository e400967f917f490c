"""Bucket keys by bottom-k MinHash: an article's keys are its lowest shingles, under one hash for all.

So a shingle is the same key wherever it was picked, and a flash meets a report that has its words further down.
"""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies.shingles import HASHES, SHINGLE_HALF_WORDS, Hashes, push, reach, tokens_within
from newsfold.stream.copies.similarity import KEY_MASK
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import fold_in, widen

Keys = NDArray[np.uint64]
Places = NDArray[np.int64]

# A flash or a cut copy shares little of a whole report, but most of its first lines. These spans of the lead, from
# and to a half-word, give a key each. They overlap, so two often give the same.
LEAD_SPANS = ((9, 26), (19, 100), (9, 16), (9, 44), (19, 240))
TEXT_FROM = 19  # After a dateline.
HALF_WORDS_FOR_A_KEY = 30  # A short text takes fewer keys, and leaves some to its headline.
MOST_HEADLINE_KEYS = 4
_PLACE_BITS = 30  # An entry of `places` is a shingle's hash, and below it the place where the shingle ends.
_PLACE_MASK = (1 << _PLACE_BITS) - 1


@kernel
def put_text_keys(
    text: Hashes, shingles: Hashes, orders: Hashes, half_words: int, bands: int, keys: Keys, places: Places
) -> int:
    """Returns how many are left for the headline. Of `bands`, one is the headline's and half are the whole text's."""
    spans = min(len(LEAD_SPANS), (bands - 1) // 2)
    whole = max(1, bands - spans - 1)
    taken = min(whole, 1 + half_words // HALF_WORDS_FOR_A_KEY)
    for at in range(len(text)):
        orders[at] = shingles[at] + 31 * _before(text, shingles, at)
    _put_long(text, shingles, orders[: len(text)], TEXT_FROM, taken, keys, places)
    for span in range(spans):
        start, end = LEAD_SPANS[span]
        _put_long(text, shingles, orders[: tokens_within(text, end)], start, 1, keys, places)
    return min(bands - spans - whole + (whole - taken) // 2, MOST_HEADLINE_KEYS)


@kernel
def put_headline_keys(core: Hashes, shingles: Hashes, count: int, keys: Keys, places: Places) -> None:
    """Headlines are reworded more than texts are, so their shingles are the short ones."""
    start = tokens_within(core, SHINGLE_HALF_WORDS - 1)
    for place in range(_find_lowest(shingles[: len(core)], start, count, places)):
        _add(keys, widen(shingles[places[place] & _PLACE_MASK]))


@kernel
def _put_long(
    text: Hashes, shingles: Hashes, orders: Hashes, start: int, count: int, keys: Keys, places: Places
) -> None:
    """Add the `count` lowest long shingles, from the half-word `start` to the end of `orders`."""
    for place in range(_find_lowest(orders, tokens_within(text, start), count, places)):
        at = places[place] & _PLACE_MASK
        _add(keys, push(_before(text, shingles, at), 32, widen(shingles[at])))


@kernel
def _find_lowest(orders: Hashes, start: int, count: int, places: Places) -> int:
    """Put the `count` lowest from `start` on in `places`, and say how many. One that ends before gives its last."""
    found, worst = 0, HASHES
    for at in range(max(0, min(start, len(orders) - 1)), len(orders) if count else 0):
        if orders[at] < worst:
            found = _insert(places, found, count, widen(orders[at]) << _PLACE_BITS | at)
            worst = places[count - 1] >> _PLACE_BITS if found == count else worst
    return found


@kernel
def _add(keys: Keys, shingle: int) -> None:
    """The lowest hashes are few, so a key is made of more bits than the order was."""
    key, free = fold_in(0, shingle) >> 16 & KEY_MASK, 0
    while keys[free] and widen(keys[free]) != key:
        free += 1
    keys[free] = key


@kernel
def _before(tokens: Hashes, shingles: Hashes, at: int) -> int:
    """The shingle that makes a long one with this."""
    earlier = at - reach(widen(tokens[at]))
    return widen(shingles[np.uint64(earlier)]) if earlier >= 0 else 0


@kernel
def _insert(places: Places, found: int, count: int, entry: int) -> int:
    """Put an entry among the first `found`, which are sorted, unless its shingle is there. Returns their number."""
    for place in range(found):
        if places[place] >> _PLACE_BITS == entry >> _PLACE_BITS:
            return found
    place = min(found, count - 1)
    while place and places[place - 1] > entry:
        places[place] = places[place - 1]
        place -= 1
    places[place] = entry
    return min(found + 1, count)
