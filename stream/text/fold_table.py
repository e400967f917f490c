"""Builds the folding table from Unicode's data and OpenCC's: `python -m newsfold.stream.text.fold_table`.

The table ships built, so that workers on different versions of Python sketch an article alike.
"""

import unicodedata
import zlib

import numpy as np
import opencc
from numpy.typing import NDArray

from newsfold.stream.text import fold

UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO", "THAI", "LAO", "KHMER", "MYANMAR")
OPTIONAL_MARKS = ("ARABIC", "HEBREW", "VARIATION")
HAN_PLANES = range(0x20000, fold.TABLE_SIZE - 1)
HANGUL_VOWELS_AND_FINALS = range(0x1161, 0x11C3)
ZERO_WIDTH_SPACE, TATWEEL = "\u200b", "\u0640"


def kind(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character == TATWEEL or (category == "Cf" and character != ZERO_WIDTH_SPACE):
        return fold.SILENT
    if category == "Mn" and name.startswith(OPTIONAL_MARKS):
        return fold.SILENT
    if category == "Nd":
        return fold.DIGIT
    if ord(character) in HAN_PLANES:
        return fold.SIGN
    if category[0] in "LMN":
        return fold.SIGN if name.startswith(UNSPACED_SCRIPTS) else fold.LETTER
    return fold.GAP


def combining_points() -> set[int]:
    """The characters that normalization may join to the one before."""
    parts = (unicodedata.decomposition(chr(point)).split() for point in range(fold.TABLE_SIZE))
    pairs = (pair for pair in parts if len(pair) == 2 and not pair[0].startswith("<"))
    return {int(second, 16) for _, second in pairs} | set(HANGUL_VOWELS_AND_FINALS)


def build() -> NDArray[np.uint32]:
    simplify, combining = opencc.OpenCC("t2s").convert, combining_points()

    def entry(point: int) -> int:
        smoothed = unicodedata.normalize("NFKC", chr(point)).casefold()
        # An ellipsis expands too, but into gaps, which no token sees.
        expands = len(smoothed) > 1 and any(kind(character) != fold.GAP for character in smoothed)
        folded = smoothed if len(smoothed) == 1 else chr(point)
        while kind(folded) == fold.SIGN and (simpler := simplify(folded)) != folded:
            folded = simpler
        rough = fold.ROUGH if expands or ord(folded) in combining else 0
        capital = fold.CAPITAL if chr(point).isupper() else 0
        return ord(folded) | kind(folded) << fold.KIND_SHIFT | capital | rough

    return np.array([entry(point) for point in range(fold.TABLE_SIZE)], np.uint32)


if __name__ == "__main__":
    difference = build() ^ np.arange(fold.TABLE_SIZE, dtype=np.uint32)
    fold.TABLE_FILE.write_bytes(zlib.compress(difference.astype("<u4").tobytes(), 9))
