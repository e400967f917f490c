"""The kernels that turn a batch of text into counts of hashed words."""

import math

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.compiling import kernel
from newsfold.stream.text import chinese
from newsfold.stream.text.fold import KIND_MASK, KIND_SHIFT, POINT_MASK, ROUGH, SILENT
from newsfold.stream.text.kernels import scramble
from newsfold.stream.text.lexicon import COST_UNIT, Lexicon
from newsfold.stream.text.spans import find_words

FEATURE_BITS = 20

# What is known of a word in an article besides its count: where it first occurs in the batch's text, how many of
# the article's words come before that, and the share of all articles that one would guess to hold it.
MENTION = np.dtype([("start", "u4"), ("length", "u2"), ("place", "u2"), ("prior", "f4")])

STOP = 1.0  # The prior of a stop word.
COMMON = 0.2
RARE = 0.002
_TYPICAL_LENGTH = 500  # Words in an article, to turn a share of jieba's words into a share of articles.
_DIGIT_BITS = FEATURE_BITS // 2  # Features are sorted in two counting passes, which takes linear time on any text.


@kernel()
def fold_texts(
    table: NDArray[np.uint32], points: NDArray[np.uint32], ends: NDArray[np.int64]
) -> tuple[NDArray[np.uint32], NDArray[np.int64], NDArray[np.bool_]]:
    """Fold the texts that end at `ends`. Returns them, their new ends, and which should have been smoothed first."""
    folded, new_ends, rough = np.empty(len(points), np.uint32), np.empty_like(ends), np.zeros(len(ends), np.bool_)
    start = size = 0
    for text, end in enumerate(ends):
        flags = 0
        for point in points[start:end]:
            entry = table[min(point, len(table) - 1)]
            folded[size] = entry & POINT_MASK
            size += entry >> KIND_SHIFT & KIND_MASK != SILENT
            flags |= entry
        start, new_ends[text], rough[text] = end, size, flags >= ROUGH
    return folded[:size], new_ends, rough


@kernel(inline=True)
def hashes(text: NDArray[np.uint32], start: int, end: int) -> tuple[int, int]:
    """An odd hash of a word, and its feature, which a plural shares with its singular."""
    whole = stem = 0
    for at in range(start, end):
        stem, whole = whole, scramble(whole ^ whole >> 32 ^ text[np.uint64(at)])
    plural = end - start > 3 and text[end - 1] == ord("s") and text[end - 2] != ord("s")
    return whole | 1, (stem if plural else whole) >> 64 - FEATURE_BITS & (1 << FEATURE_BITS) - 1


@kernel(inline=True)
def _slot_of(listed: NDArray[np.int64], word: int) -> int:
    slot = word >> 36 & len(listed) - 1
    while listed[slot] != 0 and listed[slot] != word:
        slot = slot + 1 & len(listed) - 1
    return slot


@kernel()
def list_words(
    text: NDArray[np.uint32], ends: NDArray[np.int64], priors: NDArray[np.float32]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """An open-addressed table of the words that end at `ends`, and the prior in each of its slots."""
    size = 16 << int(math.log2(len(ends) + 1))
    listed, by_slot = np.zeros(size, np.int64), np.zeros(size, np.float32)
    for word, end in enumerate(ends):
        key = hashes(text, ends[word - 1] if word else 0, end)[0]
        slot = _slot_of(listed, key)
        listed[slot], by_slot[slot] = key, priors[word]
    return listed, by_slot


@kernel(allocates=False)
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


@kernel()
def _sort_by_digit(keys: NDArray[np.int64], into: NDArray[np.int64], shift: int, tally: NDArray[np.int32]) -> None:
    tally[:] = 0
    for key in keys:
        tally[key >> shift & len(tally) - 1] += 1
    before = 0
    for digit in range(len(tally)):
        tally[digit], before = before, before + tally[digit]
    for key in keys:
        into[tally[key >> shift & len(tally) - 1]] = key
        tally[key >> shift & len(tally) - 1] += 1


@kernel()
def count_words(
    lexicon: Lexicon,
    scripts: NDArray[np.uint8],
    listed: NDArray[np.int64],
    listed_priors: NDArray[np.float32],
    texts: NDArray[np.uint32],
    ends: NDArray[np.int64],
    mentions: NDArray[np.void],
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]:
    """The three arrays of a CSR matrix with a row for each text. `mentions` is filled to match."""
    counts, features = np.empty(len(texts), np.float32), np.empty(len(texts), np.int32)
    bounds, starts = np.zeros(len(ends) + 1, np.int32), np.zeros(len(ends) + 1, np.int64)
    starts[1:] = ends
    longest = (ends - starts[:-1]).max() + 1 if len(ends) else 0
    route, words = chinese.new_route(longest), np.empty((longest, 3), np.int64)
    keys, spare, priors = np.empty(longest, np.int64), np.empty(longest, np.int64), np.empty(longest, np.float32)
    tally, size = np.empty(1 << _DIGIT_BITS, np.int32), 0
    for row in range(len(ends)):
        text = texts[starts[row] : ends[row]]
        found = find_words(lexicon, scripts, text, route, words)
        kept = _drop_stop_words(listed, listed_priors, text, words[:found], keys, priors)
        _sort_by_digit(keys[:kept], spare, 32, tally)
        _sort_by_digit(spare[:kept], keys, 32 + _DIGIT_BITS, tally)
        for at in range(kept):
            feature, word = keys[at] >> 32, keys[at] & 0xFFFFFFFF
            if at and feature == features[size - 1]:
                counts[size - 1] += 1
                continue
            features[size], counts[size], mention = feature, 1, mentions[size]
            mention["start"], mention["length"] = starts[row] + words[word, 0], words[word, 1]
            mention["place"], mention["prior"] = min(word, 0xFFFF), priors[word] or _guess_prior(words[word, 2])
            size += 1
        bounds[row + 1] = size
    return counts[:size].copy(), features[:size].copy(), bounds


@kernel(inline=True)
def _guess_prior(cost: int) -> float:
    return min(max(_TYPICAL_LENGTH * math.exp(-cost / COST_UNIT), RARE), COMMON) if cost else RARE
