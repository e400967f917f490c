"""The kernels that turn a batch of text into counts of hashed words."""

import math

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import scramble
from newsfold.stream.text.fold import KIND_MASK, KIND_SHIFT, POINT_MASK, ROUGH, SILENT, TABLE
from newsfold.stream.text.lexicon import COST_UNIT
from newsfold.stream.text.spans import SCRIPTS, find_words

FEATURE_BITS = 20

# What is known of a word in an article besides its count: where it first occurs in the batch's text, how many of
# the article's words come before that, and the share of all articles that one would guess to hold it.
MENTION = np.dtype([("start", "u4"), ("length", "u2"), ("place", "u2"), ("prior", "f4")])

STOP = 1.0  # The prior of a stop word.
COMMON = 0.2
RARE = 0.002
_TYPICAL_LENGTH = 500  # Words in an article, to turn a share of jieba's words into a share of articles.
_S = ord("s")
_DIGIT_BITS = FEATURE_BITS // 2  # Features are sorted in two counting passes, which takes linear time on any text.


def fold_texts(
    points: NDArray[np.uint32], ends: NDArray[np.int64]
) -> tuple[NDArray[np.uint32], NDArray[np.int64], NDArray[np.bool_]]:
    """Fold the texts that end at `ends`. Returns them, their new ends, and which should have been smoothed first."""
    folded, ends, rough = np.empty(len(points), np.uint32), ends.copy(), np.empty(len(ends), np.bool_)
    return folded[: _fold(TABLE, points, folded, ends, rough)], ends, rough


@kernel
def _fold(
    table: NDArray[np.uint32],
    points: NDArray[np.uint32],
    folded: NDArray[np.uint32],
    ends: NDArray[np.int64],
    rough: NDArray[np.bool_],
) -> int:
    start = size = 0
    for text in range(len(ends)):
        flags = 0
        for point in points[start : ends[text]]:
            entry = table[min(point, len(table) - 1)]
            folded[size] = entry & POINT_MASK
            size += entry >> KIND_SHIFT & KIND_MASK != SILENT
            flags |= entry
        start, ends[text], rough[text] = ends[text], size, flags >= ROUGH
    return size


@kernel
def hashes(text: NDArray[np.uint32], start: int, end: int) -> tuple[int, int]:
    """An odd hash of a word, and its feature, which a plural shares with its singular."""
    whole = stem = 0
    for at in range(start, end):
        stem, whole = whole, scramble(whole ^ whole >> 32 ^ text[np.uint64(at)])
    plural = end - start > 3 and text[end - 1] == _S and text[end - 2] != _S
    return whole | 1, (stem if plural else whole) >> 64 - FEATURE_BITS & (1 << FEATURE_BITS) - 1


@kernel
def _slot_of(listed: NDArray[np.int64], word: int) -> int:
    slot = word >> 36 & len(listed) - 1
    while listed[slot] != 0 and listed[slot] != word:
        slot = slot + 1 & len(listed) - 1
    return slot


def list_words(
    text: NDArray[np.uint32], ends: NDArray[np.int64], priors: NDArray[np.float32]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """An open-addressed table of the words that end at `ends`, and the prior in each of its slots."""
    size = 8 << (len(ends) + 1).bit_length()
    listed, by_slot = np.zeros(size, np.int64), np.zeros(size, np.float32)
    _list(text, ends, priors, listed, by_slot)
    return listed, by_slot


@kernel
def _list(
    text: NDArray[np.uint32],
    ends: NDArray[np.int64],
    priors: NDArray[np.float32],
    listed: NDArray[np.int64],
    by_slot: NDArray[np.float32],
) -> None:
    for word in range(len(ends)):
        key = hashes(text, ends[word - 1] if word else 0, ends[word])[0]
        slot = _slot_of(listed, key)
        listed[slot], by_slot[slot] = key, priors[word]


@kernel
def _drop_stop_words(
    listed: NDArray[np.int64],
    listed_priors: NDArray[np.float32],
    text: NDArray[np.uint32],
    words: NDArray[np.int64],
    keys: NDArray[np.int64],
    priors: NDArray[np.float32],
) -> int:
    """Close up `words`, and return how many remain. Each gets its listed prior, and feature << 32 | its place."""
    kept = 0
    for word in range(len(words)):
        start, length, cost, to = words[word, 0], words[word, 1], words[word, 2], np.uint64(kept)
        key, feature = hashes(text, start, start + length)
        prior = listed_priors[_slot_of(listed, key)]
        keys[to], priors[to] = feature << 32 | kept, prior
        words[to, 0], words[to, 1], words[to, 2] = start, length, cost
        kept += prior != STOP
    return kept


@kernel
def _sort_by_digit(keys: NDArray[np.int64], into: NDArray[np.int64], shift: int, tally: NDArray[np.int32]) -> None:
    for digit in range(len(tally)):
        tally[digit] = 0
    for key in keys:
        tally[key >> shift & len(tally) - 1] += 1
    before = 0
    for digit in range(len(tally)):
        tally[digit], before = before, before + tally[digit]
    for key in keys:
        into[tally[key >> shift & len(tally) - 1]] = key
        tally[key >> shift & len(tally) - 1] += 1


def count_words(
    listed: tuple[NDArray[np.int64], NDArray[np.float32]],
    texts: NDArray[np.uint32],
    ends: NDArray[np.int64],
    splits: NDArray[np.int32],
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32], NDArray[np.void]]:
    """The three arrays of a CSR matrix with a row for each text, and a MENTION for each of its entries."""
    room, longest = len(texts), np.diff(ends, prepend=0).max(initial=0) + 1
    counts, features, mentions = np.empty(room, np.float32), np.empty(room, np.int32), np.empty(room, MENTION)
    bounds, tally = np.zeros(len(ends) + 1, np.int32), np.empty(1 << _DIGIT_BITS, np.int32)
    words, sorting = np.empty((longest, 3), np.int64), np.empty((2, longest), np.int64)
    priors = np.empty(longest, np.float32)
    _count(SCRIPTS, *listed, texts, ends, splits, words, sorting, priors, tally, counts, features, bounds, mentions)
    return counts[: bounds[-1]].copy(), features[: bounds[-1]].copy(), bounds, mentions[: bounds[-1]].copy()


@kernel
def _count(
    scripts: NDArray[np.uint8],
    listed: NDArray[np.int64],
    listed_priors: NDArray[np.float32],
    texts: NDArray[np.uint32],
    ends: NDArray[np.int64],
    splits: NDArray[np.int32],
    words: NDArray[np.int64],
    sorting: NDArray[np.int64],
    priors: NDArray[np.float32],
    tally: NDArray[np.int32],
    counts: NDArray[np.float32],
    features: NDArray[np.int32],
    bounds: NDArray[np.int32],
    mentions: NDArray[np.void],
) -> None:
    keys, size = sorting[0], 0
    for row in range(len(ends)):
        start = ends[row - 1] if row else 0
        text = texts[start : ends[row]]
        found = find_words(scripts, text, splits[start : ends[row]], words)
        kept = _drop_stop_words(listed, listed_priors, text, words[:found], keys, priors)
        for digit in range(2):
            _sort_by_digit(sorting[digit][:kept], sorting[1 - digit], 32 + digit * _DIGIT_BITS, tally)
        for at in range(kept):
            feature, word = keys[at] >> 32, keys[at] & 0xFFFFFFFF
            if at and feature == features[size - 1]:
                counts[size - 1] += 1
                continue
            features[size], counts[size], mention = feature, 1, mentions[size]
            mention["start"], mention["length"] = start + words[word, 0], words[word, 1]
            mention["place"], mention["prior"] = min(word, 0xFFFF), priors[word] or _guess_prior(words[word, 2])
            size += 1
        bounds[row + 1] = size


@kernel
def _guess_prior(cost: int) -> float:
    return min(max(_TYPICAL_LENGTH * math.exp(-cost / COST_UNIT), RARE), COMMON) if cost else RARE
