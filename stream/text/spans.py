"""Where the words of a text are, in any script."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.compiling import kernel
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


@kernel(allocates=False)
def find_words(
    lexicon: Lexicon,
    scripts: NDArray[np.uint8],
    text: NDArray[np.uint32],
    route: NDArray[np.int64],
    words: NDArray[np.int64],
) -> int:
    """Write each word's start, length and cost in jieba's dictionary (or 0) to `words`, and return how many.

    `text` is folded and ends with a gap. `route` and `words` have a row for each of its characters.
    """
    found, at, looked_up = 0, 0, False
    while at < len(text):
        script, end = scripts[text[at]], at + 1
        if script == SPACED or script == HAN:  # noqa: SIM109
            while scripts[text[end]] == SPACED or _is_inside_number(text, end):
                end += 1
            if script == SPACED and scripts[text[end]] != HAN:
                found = _note(words, found, at, end - at, 0)
            else:
                while SPACED <= scripts[text[end]] <= HAN or _is_inside_number(text, end):
                    end += 1
                if not looked_up:
                    chinese.look_up(lexicon.trie, text, route)
                    looked_up = True
                chinese.segment(lexicon, text, at, end, route)
                while at < end:
                    cost = route[at, chinese.COST] if scripts[text[at]] == HAN else 0
                    found = _note(words, found, at, route[at, chinese.LENGTH], cost)
                    at += route[at, chinese.LENGTH]
        elif script == KATAKANA:
            while scripts[text[end]] == KATAKANA:
                end += 1
            found = _note(words, found, at, end - at, 0)
        elif script == UNSPACED:
            letters, last = 1, end
            while scripts[text[last]] == MARK or (scripts[text[last]] == UNSPACED and letters < GRAM):
                letters += scripts[text[last]] == UNSPACED
                last += 1
            if letters == GRAM or at == 0 or scripts[text[at - 1]] < UNSPACED:
                found = _note(words, found, at, last - at, 0)
        at = end
    return found


@kernel(inline=True)
def _note(words: NDArray[np.int64], found: int, start: int, length: int, cost: int) -> int:
    words[found, 0], words[found, 1], words[found, 2] = start, length, cost
    return found + (1 < length <= LONGEST_WORD)


@kernel(inline=True)
def _is_inside_number(text: NDArray[np.uint32], at: int) -> bool:
    separates = text[at] == ord(".") or text[at] == ord(",")
    return bool(separates and ord("0") <= text[at - 1] <= ord("9") and ord("0") <= text[at + 1] <= ord("9"))
