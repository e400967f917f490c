"""Headlines as words that people search for: folded as the pipeline folds them, and without accents or endings."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.text import fold

# A sign, such as a Han character, stands for itself. The hashes of short words and of long ones begin at these.
SHORT, LONG = 1 << 30, 1 << 31
SHORTEST_LONG = 4  # Letters.
SHORTEST_INFLECTED = 5  # Letters. In shorter words the last is seldom an ending: "news" is no plural of "new".

_ACCENTED = (range(0xC0, 0x250), range(0x370, 0x400), range(0x1E00, 0x2000))  # Latin and Greek.
_UNDECOMPOSED = dict(zip("øłđðıħё", "olddihе", strict=True))
_ACCENTS = slice(0x300, 0x370)
_HANGUL = slice(0xAC00, 0xD7A4)  # Korean joins particles to its words, so its syllables are sought as signs.
_ENDINGS = fold.code_points("sаеиоуыьюя")
_LINE_END = ord("\n")


def _tables() -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    plain = np.arange(len(fold.TABLE), dtype=np.uint32)
    for letter in (chr(point) for block in _ACCENTED for point in block):
        plain[ord(letter)] = ord(unicodedata.normalize("NFD", letter)[0])
    for letter, base in _UNDECOMPOSED.items():
        plain[plain == ord(letter)] = ord(base)
    kinds = (fold.TABLE >> fold.KIND_SHIFT & fold.KIND_MASK).astype(np.uint8)
    kinds[kinds == fold.DIGIT] = fold.LETTER
    kinds[_ACCENTS], kinds[_HANGUL] = fold.SILENT, fold.SIGN
    return plain[fold.TABLE & fold.POINT_MASK], kinds


_PLAIN, _KINDS = _tables()
_PLACE_FACTORS = np.cumprod(np.full(64, 0x9E3779B97F4A7C15, np.uint64))  # One for each place in a word.


class Words(NamedTuple):
    """The words of several texts, end to end."""

    hashes: NDArray[np.uint32]
    ends: NDArray[np.int64]  # Where each text's words end.

    def counts(self) -> NDArray[np.int64]:
        return np.diff(self.ends, prepend=0)

    def take(self, texts: NDArray[np.intp]) -> "Words":
        counts = self.ends[texts] - np.where(texts, self.ends[texts - 1], 0)
        ends = counts.cumsum()
        return Words(self.hashes[np.arange(counts.sum()) + np.repeat(self.ends[texts] - ends, counts)], ends)


def split(texts: Sequence[str]) -> Words:
    """
    >>> words = split(["Erdoğan’s G7 floods", "ERDOGAN'S g7 flood", "颱風"])
    >>> words.ends.tolist(), bool((words.hashes[:4] == words.hashes[4:8]).all()), "".join(map(chr, words.hashes[8:]))
    ([4, 8, 10], True, '台风')
    """
    points = _smooth_points([text.replace("\n", " ") + "\n" for text in texts])
    kinds = _KINDS.take(points, mode="clip")
    heard = kinds != fold.SILENT
    points, kinds = _PLAIN.take(points[heard], mode="clip"), kinds[heard]

    is_letter = kinds == fold.LETTER
    starts, stops = np.flatnonzero(np.diff(is_letter, prepend=False)).reshape(-1, 2).T
    lengths = stops - starts
    inflected = (lengths >= SHORTEST_INFLECTED) & np.isin(points[stops - 1], _ENDINGS)
    points[stops[inflected] - 1] = 0
    firsts = lengths.cumsum() - lengths
    places = np.arange(lengths.sum()) - np.repeat(firsts, lengths)
    sums = np.add.reduceat(points[is_letter] * _PLACE_FACTORS.take(places, mode="clip"), firsts)

    line_ends = np.flatnonzero(points == _LINE_END)
    is_word = kinds == fold.SIGN
    is_word[starts] = True
    hashes = (sums >> np.uint64(32)).astype(np.uint32) | np.uint32(LONG)
    points[starts] = np.where(lengths < SHORTEST_LONG, hashes // (LONG // SHORT), hashes)
    found = np.flatnonzero(is_word)
    return Words(points[found], found.searchsorted(line_ends))


def _smooth_points(lines: list[str]) -> NDArray[np.uint32]:
    """Smoothing is slow, so only the few lines that need it get it."""
    points = fold.code_points("".join(lines))
    rough = np.flatnonzero(fold.TABLE.take(points, mode="clip") >= fold.ROUGH)
    for number in set(np.flatnonzero(points == _LINE_END).searchsorted(rough).tolist()):
        lines[number] = fold.smooth(lines[number])
    return fold.code_points("".join(lines)) if len(rough) else points
