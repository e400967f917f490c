"""Where the words of a text are, in any script."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.text import chinese, fold
from newsfold.stream.text.lexicon import FIRST_HAN, LAST_HAN, LONGEST_WORD, Lexicon

# What a character is to the word finder.
GAP = 0
SPACED = 1  # A letter or digit of a script that is written with spaces.
HAN = 2
KATAKANA = 3  # Japanese keeps names and loan words in it. Hiragana is mostly grammar, and is a gap.
UNSPACED = 4  # Thai, Lao, Khmer or Myanmar.
MARK = 5  # A vowel or tone mark of those scripts.

GRAM = 3  # With no dictionary for a script without spaces, each run of this many letters stands in for a word.

LENGTH_BITS = 9  # A cost takes the other 22.
_LONGEST = (1 << LENGTH_BITS) - 1
ZERO, NINE, _STOP, _COMMA = map(ord, "09.,")  # In a kernel, `ord` would compile numba's strings, which is slow.

_KATAKANA_BLOCK = range(0x30A0, 0x3100)
_UNSPACED_BLOCKS = (*range(0x0E00, 0x0F00), *range(0x1000, 0x10A0), *range(0x1780, 0x1800))


def _scripts() -> NDArray[np.uint8]:
    kinds = fold.TABLE >> fold.KIND_SHIFT & fold.KIND_MASK
    scripts = np.isin(kinds, (fold.LETTER, fold.DIGIT)).astype(np.uint8) * np.uint8(SPACED)
    scripts[FIRST_HAN : LAST_HAN + 1] = HAN
    scripts[[point for point in _KATAKANA_BLOCK if kinds[point] == fold.SIGN]] = KATAKANA
    for point in _UNSPACED_BLOCKS:
        if kinds[point] == fold.SIGN:
            scripts[point] = MARK if unicodedata.category(chr(point)).startswith("M") else UNSPACED
    return scripts


SCRIPTS = _scripts()  # By folded code point.


def split_chinese(lexicon: Lexicon, texts: NDArray[np.uint32], ends: NDArray[np.int64]) -> NDArray[np.int32]:
    """For each character that starts a word in a run with Chinese: the word's cost << LENGTH_BITS | its length.

    It is a pass of its own, so that a feed without Chinese never compiles it.
    """
    splits, route = np.zeros(len(texts), np.int32), chinese.new_route(np.diff(ends, prepend=0).max())
    _split_chinese(lexicon, SCRIPTS, texts, ends, route, chinese.new_walks(), splits)
    return splits


@kernel
def _split_chinese(
    lexicon: Lexicon,
    scripts: NDArray[np.uint8],
    texts: NDArray[np.uint32],
    ends: NDArray[np.int64],
    route: NDArray[np.int64],
    walks: NDArray[np.int64],
    splits: NDArray[np.int32],
) -> None:
    for row in range(len(ends)):
        offset = ends[row - 1] if row else 0
        text, at, looked_up = texts[offset : ends[row]], 0, False
        while at < len(text):
            end, has_han = at, False
            while SPACED <= scripts[text[end]] <= HAN or (end > at and _is_inside_number(text, end)):
                end, has_han = end + 1, has_han or scripts[text[end]] == HAN
            if has_han:
                if not looked_up:
                    chinese.look_up(lexicon.trie, text, route, walks)
                    looked_up = True
                chinese.segment(lexicon, text, at, end, route)
                while at < end:
                    cost = route[at, chinese.COST] if scripts[text[at]] == HAN else 0
                    splits[offset + at] = cost << LENGTH_BITS | min(route[at, chinese.LENGTH], _LONGEST)
                    at += route[at, chinese.LENGTH]
            at = end + 1


@kernel
def find_words(
    scripts: NDArray[np.uint8], text: NDArray[np.uint32], splits: NDArray[np.int32], words: NDArray[np.int64]
) -> int:
    """Write each word's start, length and cost in jieba's dictionary (or 0) to `words`, and return how many.

    `text` is folded and ends with a gap. `words` has a row for each of its characters, as `splits` has unless empty.
    """
    found = at = 0
    while at < len(text):
        script, end, length, cost = scripts[text[at]], at + 1, 0, 0
        if len(splits) and splits[at]:
            length, cost = splits[at] & _LONGEST, splits[at] >> LENGTH_BITS
            end = at + length
        elif script == SPACED or script == KATAKANA:  # noqa: SIM109
            while scripts[text[end]] == script or _is_inside_number(text, end):
                end += 1
            length = end - at
        elif script == UNSPACED:
            letters, last = 1, end
            while scripts[text[last]] == MARK or (scripts[text[last]] == UNSPACED and letters < GRAM):
                letters += scripts[text[last]] == UNSPACED
                last += 1
            if letters == GRAM or at == 0 or scripts[text[at - 1]] < UNSPACED:
                length = last - at
        words[found, 0], words[found, 1], words[found, 2] = at, length, cost
        found, at = found + (1 < length <= LONGEST_WORD), end
    return found


@kernel
def _is_inside_number(text: NDArray[np.uint32], at: int) -> bool:
    separates = text[at] == _STOP or text[at] == _COMMA
    return bool(separates and ZERO <= text[at - 1] <= NINE and ZERO <= text[at + 1] <= NINE)
