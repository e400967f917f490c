"""What stories match on: the stems of an article's first words, and pairs of Chinese or Korean characters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import widen
from newsfold.stream.text.counting import RARE, hashes
from newsfold.stream.text.lexicon import FIRST_HAN, LAST_HAN
from newsfold.stream.text.spans import NINE, ZERO
from newsfold.stream.text.words import Terms

WORDS_READ = 150
STEM_LETTERS = 5  # Cutting words short joins their inflections in any alphabet, and needs no rules.
PAIRED_CHARACTERS = 60  # Pairs match names that no dictionary has, and that are split differently each time.
CHARACTERS_A_WORD = 2.5  # To give a pair a place among the words.
MOST_STEMS = 256  # Of one article. It is more than the words and pairs that are read.

WORD, NUMBER, PAIR = range(3)
_FIRST_UNSPACED, _FIRST_HANGUL, _LAST_HANGUL = 0x2E80, 0xAC00, 0xD7A3
_SLOTS = 4 * MOST_STEMS


class Stems(NamedTuple):
    """Like a CSR matrix: article i has the stems from bounds[i] to bounds[i + 1], each once."""

    bounds: NDArray[np.int32]
    features: NDArray[np.int32]
    entries: NDArray[np.int32]  # Where a word with this stem is in `Terms.counts.data`. -1 for a pair.
    kinds: NDArray[np.int32]
    letters: NDArray[np.int32]  # In that word. A character of Chinese or Korean counts as two.
    counts: NDArray[np.float32]
    places: NDArray[np.float32]  # How many words come before it.
    priors: NDArray[np.float32]  # See `counting.MENTION`.

    def spread(self, by_article: NDArray[np.generic]) -> NDArray[np.float32]:
        """Each article's value, for each of its stems."""
        return by_article.astype(np.float32).repeat(np.diff(self.bounds))

    def totals(self, values: NDArray[np.generic]) -> NDArray[np.float32]:
        """The sum over each article's stems."""
        sums: NDArray[np.float32] = np.add.reduceat(np.append(values, np.float32(0)), self.bounds[:-1])
        return np.where(np.diff(self.bounds), sums, np.float32(0))


def stems_of(terms: Terms) -> Stems:
    """
    >>> from newsfold.stream.articles.article import Article
    >>> from newsfold.stream.text.words import Segmenter, WordSettings
    >>> stems_of(Segmenter(WordSettings()).read([Article("a", "Москва, Москве, Москвы")])).counts.tolist()
    [3.0]
    """
    counts = terms.counts
    bounds, room = np.zeros(len(counts.indptr), np.int32), counts.nnz + PAIRED_CHARACTERS * counts.shape[0]
    whole, real = np.empty((4, room), np.int32), np.empty((3, room), np.float32)
    seen = np.zeros(_SLOTS, np.int64)
    _fill(terms.text, counts.indptr, counts.indices, counts.data, terms.mentions, bounds, whole, real, seen)
    return Stems(bounds, *whole[:, : bounds[-1]], *real[:, : bounds[-1]])


@kernel
def _fill(
    text: NDArray[np.uint32],
    word_bounds: NDArray[np.int32],
    word_features: NDArray[np.int32],
    word_counts: NDArray[np.float32],
    mentions: NDArray[np.void],
    bounds: NDArray[np.int32],
    whole: NDArray[np.int32],
    real: NDArray[np.float32],
    seen: NDArray[np.int64],
) -> None:
    """`whole` and `real` take the other fields of `Stems`. `seen` is an open-addressed table of 1 + a stem's index."""
    size = 0
    for row in range(len(bounds) - 1):
        words, first, last = word_bounds[row + 1] - word_bounds[row], len(text), 0
        for turn in range(words + PAIRED_CHARACTERS):
            if turn < words:
                entry = word_bounds[row] + turn
                mention = mentions[entry]
                if mention["place"] >= WORDS_READ:
                    continue
                start, letters = widen(mention["start"]), widen(mention["length"])
                first, last = min(first, start), max(last, start + letters)
                feature, count = widen(word_features[entry]), word_counts[entry]
                place, prior = float(mention["place"]), float(mention["prior"])
                kind, digits = NUMBER if _is_digit(text[start]) else WORD, 0
                if text[start] >= _FIRST_UNSPACED:
                    letters *= 2
                elif letters > STEM_LETTERS:
                    for at in range(start, start + letters):
                        digits += _is_digit(text[at])
                    feature = feature if digits else hashes(text, start, start + STEM_LETTERS)[1]
            else:
                start = first + turn - words
                if start + 2 > last or not (_is_syllable(text[start]) and _is_syllable(text[start + 1])):
                    continue
                feature, entry, kind, letters = hashes(text, start, start + 2)[1], -1, PAIR, WORDS_READ
                count, place, prior = np.float32(1), (start - first) / CHARACTERS_A_WORD, RARE
            slot = feature % _SLOTS
            while seen[slot] > bounds[row] and whole[0, seen[slot] - 1] != feature:
                slot = (slot + 1) % _SLOTS
            at = seen[slot] - 1
            if at < bounds[row]:
                whole[0, size], whole[1, size], whole[2, size], whole[3, size] = feature, entry, kind, letters
                real[0, size], real[1, size], real[2, size] = count, place, prior
                size = seen[slot] = size + 1
            elif kind != PAIR:
                real[0, at] += count
                if place < real[1, at]:
                    whole[1, at], real[1, at] = entry, place
        bounds[row + 1] = size


@kernel
def _is_digit(point: int) -> bool:
    return ZERO <= point <= NINE


@kernel
def _is_syllable(point: int) -> bool:
    return FIRST_HAN <= point <= LAST_HAN or _FIRST_HANGUL <= point <= _LAST_HANGUL
