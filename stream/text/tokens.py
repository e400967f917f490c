"""Tokens for copy detection: a word, a number, or one character of a script without spaces.

No word segmenter is needed, and no Python object is made for a token.
"""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import fold_in, widen
from newsfold.stream.text import fold
from newsfold.stream.text.fold import DIGIT, GAP, KIND_MASK, KIND_SHIFT, LETTER, POINT_MASK, SILENT

# A token is 32 bits: a hash of its folded characters, then CAPITALIZED, then its class.
CLASS_MASK = 3
SIGN = 0  # Counts as half a word.
SMALL_WORD = 1  # In most languages these carry the grammar, not the news.
WORD = 2
NUMBER = 3
CAPITALIZED = 4
HASH_SHIFT = 3

SMALL_WORD_LETTERS = 3
_COMMA, _HYPHEN, _COLON = map(ord, ",-:")  # In ASCII they run: , - . / the digits :
_SPACE = ord(" ")
_MAY_OPEN, _CLOSES = 1 << 28, 1 << 29  # More flags of the table's entries: what a mark does to a quotation.
_HANGUL = slice(0xAC00, 0xD7A4)
_THAI_LAO_MYANMAR_KHMER = (*range(0x0E00, 0x0F00), *range(0x1000, 0x10A0), *range(0x1780, 0x1800))


def _token_table() -> NDArray[np.uint32]:
    """The folding table, with each sign made to say about as much as a Han character does."""
    table, other_bits = fold.TABLE.copy(), ~np.uint32(KIND_MASK << KIND_SHIFT)
    # Korean glues particles to its words, so syllables match where words would not.
    table[_HANGUL] = table[_HANGUL] & other_bits | fold.SIGN << KIND_SHIFT
    # Five letters of Thai are one word, but five consonants are two.
    vowels_and_tones = [
        point
        for point in _THAI_LAO_MYANMAR_KHMER
        if unicodedata.category(chr(point)).startswith("M") or " SARA " in unicodedata.name(chr(point), "")
    ]
    table[vowels_and_tones] = SILENT << KIND_SHIFT
    table[fold.code_points('"＂“„«「『')] |= _MAY_OPEN | _CLOSES
    table[fold.code_points("”»」』\n")] |= _CLOSES
    return table


_TABLE = _token_table()


class Tokens(NamedTuple):
    tokens: NDArray[np.uint32]
    bounds: NDArray[np.int64]  # (texts + 1,): text i is tokens[bounds[i] : bounds[i + 1]].
    # (texts,): a hash of each text's words but not its numbers. Among 50,000 names a few share a token, but not this.
    checks: NDArray[np.int64]
    quoted: NDArray[np.bool_]  # For each token, whether it stands within quotation marks.


def tokenize(texts: Sequence[str]) -> Tokens:
    """Fold and split all `texts` in one pass.

    >>> tokens, bounds, _, quoted = tokenize(["Up 1,200.5 points!", "“上涨”３％", ""])
    >>> bounds.tolist(), (tokens & CLASS_MASK).tolist() == [SMALL_WORD, NUMBER, WORD, SIGN, SIGN, NUMBER]
    ([0, 3, 6, 6], True)
    >>> quoted.nonzero()[0].tolist()
    [3, 4]
    """
    found, rough = _split_all(texts)
    if not rough.any():
        return found
    again = np.flatnonzero(rough)
    smoothed, _ = _split_all([fold.smooth(texts[index]) for index in again.tolist()])
    cuts, ends = found.bounds[again].tolist(), [0, *found.bounds[again + 1].tolist()]

    def spliced(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
        pieces = zip(ends, cuts, pairwise(smoothed.bounds.tolist()), strict=False)
        parts = [part for start, cut, (first, last) in pieces for part in (old[start:cut], new[first:last])]
        return np.concatenate([*parts, old[ends[-1] :]])

    counts = np.diff(found.bounds, prepend=0)
    counts[again + 1], found.checks[again] = np.diff(smoothed.bounds), smoothed.checks
    tokens, quoted = spliced(found.tokens, smoothed.tokens), spliced(found.quoted, smoothed.quoted)
    return Tokens(tokens, np.cumsum(counts), found.checks, quoted)


def _split_all(texts: Sequence[str]) -> tuple[Tokens, NDArray[np.bool_]]:
    points = fold.code_points("".join(texts))
    tokens, quoted = np.empty(len(points), np.uint32), np.empty(len(points), np.bool_)
    bounds = np.cumsum([0, *map(len, texts)])
    checks, rough = np.empty(len(texts), np.int64), np.empty(len(texts), np.bool_)
    _split(points, _TABLE, Tokens(tokens, bounds, checks, quoted), rough)
    return Tokens(tokens[: bounds[-1]], bounds, checks, quoted[: bounds[-1]]), rough


@kernel
def _split(points: NDArray[np.uint32], table: NDArray[np.uint32], found: Tokens, rough: NDArray[np.bool_]) -> None:
    """Fill `found` and `rough`. The bounds come as positions in `points`."""
    tokens, bounds, checks, quoted = found
    count = at = 0
    for text in range(len(rough)):
        start, end, flags, check, in_quotes = at, bounds[text + 1], 0, 0, False
        while at < end:
            first = _entry(points, table, at)
            flags |= first
            at += 1
            kind = first >> KIND_SHIFT & KIND_MASK
            if kind == GAP or kind == SILENT:  # noqa: SIM109 (a tuple is slower here)
                if first & _CLOSES:
                    in_quotes = first & _MAY_OPEN != 0 and _opens(points[start:end], table, at - 1 - start)
                continue
            digest, letters = fold_in(0, first & POINT_MASK), 1
            while kind != fold.SIGN and at < end:
                entry = _entry(points, table, at)
                following, point = entry >> KIND_SHIFT & KIND_MASK, entry & POINT_MASK
                if following == LETTER or following == DIGIT:  # noqa: SIM109
                    digest, letters = fold_in(digest, point), letters + 1
                elif (
                    kind == DIGIT
                    and _COMMA <= point <= _COLON
                    and point != _HYPHEN
                    and _kind(points[:end], table, at + 1) == DIGIT
                ):
                    if point != _COMMA:  # 1,200 is 1200, but 1.2, 1/2 and 1:2 are not 12.
                        digest = fold_in(digest, point)
                elif following != SILENT:
                    break
                flags |= entry
                at += 1
            tokens[np.uint64(count)], quoted[np.uint64(count)] = _token(digest, kind, letters, first), in_quotes
            count += 1
            check += (digest >> 32) * (kind != DIGIT)
        bounds[text + 1], checks[text], rough[text] = count, check, flags & fold.ROUGH != 0


@kernel
def _entry(points: NDArray[np.uint32], table: NDArray[np.uint32], at: int) -> int:
    # Unsigned indices spare numba's check for negative ones.
    return widen(table[min(points[np.uint64(at)], np.uint32(fold.TABLE_SIZE - 1))])


@kernel
def _kind(text: NDArray[np.uint32], table: NDArray[np.uint32], at: int) -> int:
    return _entry(text, table, at) >> KIND_SHIFT & KIND_MASK if at < len(text) else GAP


@kernel
def _opens(text: NDArray[np.uint32], table: NDArray[np.uint32], at: int) -> bool:
    """The same mark opens a quotation in one language and closes it in another, so its neighbours decide."""
    if at == 0 or text[at - 1] <= _SPACE:
        return True
    return _kind(text, table, at + 1) != GAP and _kind(text, table, at - 1) != LETTER


@kernel
def _token(digest: int, kind: int, letters: int, first: int) -> int:
    word = WORD if letters > SMALL_WORD_LETTERS else SMALL_WORD
    token_class = word if kind == LETTER else NUMBER if kind == DIGIT else SIGN
    mixed = fold_in(0, digest ^ digest >> 29) >> 32
    return mixed << HASH_SHIFT | (CAPITALIZED if first & fold.CAPITAL else 0) | token_class
