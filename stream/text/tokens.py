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

Points = NDArray[np.uint32]
Numbers = NDArray[np.int64]

# A token is 32 bits: a hash of its folded characters, then CAPITALIZED, then its class.
CLASS_MASK = 3
SIGN = 0  # Counts as half a word.
SMALL_WORD = 1  # In most languages these carry the grammar, not the news.
WORD = 2
NUMBER = 3
CAPITALIZED = 4
HASH_SHIFT = 3

SMALL_WORD_LETTERS = 3
_COMMA, _SPACE = map(ord, ", ")
# More flags of the table's entries.
_IN_WORD, _IN_TOKEN = 1 << 21, 1 << 22
_MAY_OPEN, _CLOSES = 1 << 28, 1 << 29  # What a mark does to a quotation.
_SKIPPED, _PARTS_DIGITS = 1 << 30, 1 << 23
# A token's head is the entry of its first character. Above that is this flag, and then how many characters follow.
_IN_QUOTES, _LENGTH_SHIFT = 1 << 32, 33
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
    table[np.isin(table & POINT_MASK, fold.code_points(",./:"), kind="sort")] |= _PARTS_DIGITS
    of_kind = np.zeros(KIND_MASK + 1, np.uint32)
    of_kind[[LETTER, DIGIT, fold.SIGN, SILENT]] = _IN_WORD | _IN_TOKEN, _IN_WORD | _IN_TOKEN, _IN_TOKEN, _SKIPPED
    table |= of_kind.take(table >> KIND_SHIFT & KIND_MASK)
    return table


_TABLE = _token_table()


class Tokens(NamedTuple):
    tokens: NDArray[np.uint32]
    bounds: NDArray[np.int64]  # (texts + 1,): text i is tokens[bounds[i] : bounds[i + 1]].
    # (texts,): a hash of each text's words but not its numbers. Among 50,000 names a few share a token, but not this.
    checks: NDArray[np.int64]
    quoted: NDArray[np.bool_]  # For each token, whether it stands within quotation marks.
    spellings: NDArray[np.uint32]  # (texts,): a hash of each text as it is written.


def tokenize(texts: Sequence[str]) -> Tokens:
    """Fold and split all `texts` in one pass.

    >>> tokens, bounds, _, quoted, _ = tokenize(["Up 1,200.5 points!", "“上涨”３％", ""])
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
    return Tokens(tokens, np.cumsum(counts), found.checks, quoted, found.spellings)


def _split_all(texts: Sequence[str]) -> tuple[Tokens, NDArray[np.bool_]]:
    points = fold.code_points("".join(texts))
    tokens, quoted = np.empty(len(points), np.uint32), np.empty(len(points), np.bool_)
    bounds = np.cumsum([0, *map(len, texts)])
    checks, rough = np.empty(len(texts), np.int64), np.empty(len(texts), np.bool_)
    found = Tokens(tokens, bounds, checks, quoted, np.empty(len(texts), np.uint32))
    scratch = np.empty((2, np.diff(bounds).max(initial=0) + 1), np.int64)
    _split(points, _TABLE, found, rough, scratch[0], scratch[1])
    return found._replace(tokens=tokens[: bounds[-1]], quoted=quoted[: bounds[-1]]), rough


@kernel
def _split(
    points: Points, table: Points, found: Tokens, rough: NDArray[np.bool_], digests: Numbers, heads: Numbers
) -> None:
    """Fill `found` and `rough`. The bounds come as positions in `points`. The last two arguments are scratch space."""
    start = 0
    for text in range(len(rough)):
        first, end, check = found.bounds[text], found.bounds[text + 1], 0
        count, rough[text] = _scan(points[start:end], table, digests, heads)
        tokens, quoted = found.tokens[first : first + count], found.quoted[first : first + count]
        for at in range(len(tokens)):
            tokens[at], quoted[at] = _token(digests[at], heads[at]), heads[at] & _IN_QUOTES != 0
            check += (digests[at] >> 32) * (_kind_of(heads[at]) != DIGIT)
        found.spellings[text] = _spelling(points[start:end])
        found.bounds[text + 1], found.checks[text], start = first + count, check, end


@kernel
def _spelling(text: Points) -> np.uint32:
    total = np.uint32(0)
    for at in range(len(text)):
        total = np.uint32(total + text[at] * np.uint32(2 * at + 1))
    return total


@kernel
def _scan(text: Points, table: Points, digests: Numbers, heads: Numbers) -> tuple[int, bool]:
    """Write each token's digest and head. Returns their number, and whether the text is rough."""
    count = at = flags = in_quotes = 0
    while at < len(text):
        head = _entry(text, table, at)
        flags |= head
        at += 1
        if not head & _IN_TOKEN:
            if head & _CLOSES:
                in_quotes = _IN_QUOTES * (head & _MAY_OPEN != 0 and _opens(text, table, at - 1))
            continue
        digest = fold_in(0, head & POINT_MASK)
        if head & _IN_WORD:
            start = at
            while at < len(text):
                entry = _entry(text, table, at)
                flags |= entry
                if entry & _IN_WORD:
                    digest = fold_in(digest, entry & POINT_MASK)
                elif not entry & (_SKIPPED | _PARTS_DIGITS):
                    break
                elif entry & _SKIPPED:
                    start += 1
                elif _kind_of(head) != DIGIT or _kind(text, table, at + 1) != DIGIT:
                    break
                elif entry & POINT_MASK != _COMMA:  # 1,200 is 1200, but 1.2, 1/2 and 1:2 are not 12.
                    digest = fold_in(digest, entry & POINT_MASK)
                at += 1
            head |= at - start << _LENGTH_SHIFT
        digests[np.uint64(count)], heads[np.uint64(count)] = digest, head | in_quotes
        count += 1
    return count, flags & fold.ROUGH != 0


@kernel
def _entry(points: Points, table: Points, at: int) -> int:
    # Unsigned indices spare numba's check for negative ones.
    return widen(table[min(points[np.uint64(at)], np.uint32(fold.TABLE_SIZE - 1))])


@kernel
def _kind(text: Points, table: Points, at: int) -> int:
    return _kind_of(_entry(text, table, at)) if at < len(text) else GAP


@kernel
def _kind_of(entry: int) -> int:
    return entry >> KIND_SHIFT & KIND_MASK


@kernel
def _opens(text: Points, table: Points, at: int) -> bool:
    """The same mark opens a quotation in one language and closes it in another, so its neighbours decide."""
    if at == 0 or text[at - 1] <= _SPACE:
        return True
    return _kind(text, table, at + 1) != GAP and _kind(text, table, at - 1) != LETTER


@kernel
def _token(digest: int, head: int) -> int:
    kind, word = _kind_of(head), WORD if 1 + (head >> _LENGTH_SHIFT) > SMALL_WORD_LETTERS else SMALL_WORD
    token_class = word if kind == LETTER else NUMBER if kind == DIGIT else SIGN
    mixed = fold_in(0, digest ^ digest >> 29) >> 32
    return mixed << HASH_SHIFT | (CAPITALIZED if head & fold.CAPITAL else 0) | token_class
