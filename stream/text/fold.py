"""Folding: one spelling for text that differs only in width, case or Chinese script.

`unicodedata.normalize` takes longer over Chinese text than all the rest of copy detection, so folding is
a look-up in a table that ships with the package. `fold_table.py` builds it.
"""

import re
import unicodedata
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TABLE_FILE = Path(__file__).with_name("fold_table.bin")
TABLE_SIZE = 0x32400  # Past the last Han character. Later code points share the last entry, a gap.

# An entry is: the folded code point | its kind << KIND_SHIFT | CAPITAL | ROUGH.
POINT_MASK = 0x1FFFFF
KIND_SHIFT = 24
KIND_MASK = 7
CAPITAL = 1 << 27
ROUGH = 1 << 31  # It expands, or may combine with the character before it: `smooth` the text first.

GAP = 0  # Space, punctuation, symbol or emoji.
LETTER = 1  # Part of a word, in a script that is written with spaces.
DIGIT = 2
SIGN = 3  # A character of a script that is written without spaces: Han, kana, Thai and the like.
SILENT = 4  # Invisible or optional, such as a soft hyphen or an Arabic vowel mark. It does not end a word.


def _load() -> NDArray[np.uint32]:
    # Most characters fold to themselves, so the file holds the difference, which compresses to almost nothing.
    difference = np.frombuffer(zlib.decompress(TABLE_FILE.read_bytes()), "<u4")
    table: NDArray[np.uint32] = difference ^ np.arange(TABLE_SIZE, dtype=np.uint32)
    return table


TABLE = _load()

# Every letter whose case folds to several lies here. The others keep their case, which marks names.
_LONG_CASES = re.compile("[ßİŉǰΐΰևẖ-ẞὐ-ῼ]")
_BETWEEN_HAN = re.compile("[^一-鿿，。、]+")  # Normalizing is slowest on Chinese, where the table does it all.
# Most texts that need smoothing have a sign or two, such as № or ℃. Only those are, with what they may combine with.
_FEW_ROUGH, _BEFORE_ROUGH = 12, 4
_PIECE = 256
# A piece ends before an ASCII character, which never combines with the one before it, if there is one in reach.
_PIECES = re.compile(rf".{{1,{_PIECE}}}(?=[\0-\x7f]|\Z)|.{{{_PIECE}}}", re.DOTALL)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.array([text]).view(np.uint32)[: len(text)]  # Twice as fast as encoding it.


def normalize(text: str) -> str:
    """NFKC in linear time. Sorting a run of combining marks is quadratic, so a long run is taken in pieces."""
    if len(text) <= _PIECE:
        return unicodedata.normalize("NFKC", text)
    return "".join(unicodedata.normalize("NFKC", piece) for piece in _PIECES.findall(text))


def smooth(text: str) -> str:
    """Do the part of folding that changes a text's length, which a table cannot."""
    rough = (TABLE.take(code_points(text), mode="clip") >= ROUGH).nonzero()[0]
    if len(rough) > _FEW_ROUGH:
        return _smooth_all(text)
    parts, start, end = list[str](), 0, 0  # The span that waits to be smoothed.
    for at in rough.tolist():
        if at - _BEFORE_ROUGH > end:
            parts += _smooth_all(text[start:end]), text[end : at - _BEFORE_ROUGH]
            start = at - _BEFORE_ROUGH
        end = at + 1
    return "".join([*parts, _smooth_all(text[start:end]), text[end:]])


def _smooth_all(text: str) -> str:
    normal = _BETWEEN_HAN.sub(lambda run: normalize(run[0]), text)
    return _LONG_CASES.sub(lambda letter: letter[0].casefold(), normal)


def fold(text: str) -> str:
    """Apply NFKC, fold case, and turn traditional Chinese characters into simplified ones.

    >>> fold("臺灣ＧＤＰ增長３％, Straße")
    '台湾gdp增长3%, strasse'
    """
    points = code_points(text)
    entries = TABLE.take(points, mode="clip")
    if entries.max(initial=0) >= ROUGH:
        points = code_points(smooth(text))
        entries = TABLE.take(points, mode="clip")
    folded = np.where(points < TABLE_SIZE, entries & POINT_MASK, points)
    return folded.tobytes().decode("utf-32-le")
