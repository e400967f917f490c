"""jieba's dictionary and its model of unknown words, as arrays that a kernel can read.

Building them from jieba's own files takes about a tenth of a second, so nothing is cached.
"""

import importlib.util
import math
import pickle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import scramble
from newsfold.stream.text.fold import POINT_MASK, TABLE, code_points

LONGEST_WORD = 64  # Characters. The limit keeps segmentation linear whatever the dictionary holds.
FIRST_HAN, LAST_HAN = 0x4E00, 0x9FD5  # The range that jieba segments.
NO_WORD = 0  # The cost of a mere prefix.
COST_UNIT = 1 << 17  # A cost is -ln(probability) in fixed point, so equal routes tie exactly.
IMPOSSIBLE = -3.14e100  # jieba's logarithm of zero.

# The trie is an open-addressed table. A node is: parent's slot (23 bits) | character (17) | cost (22) | HAS_LONGER.
ROOT = (1 << 23) - 1
HAS_LONGER = 1
KEY_SHIFT = 23
_COST_MASK = (1 << 22) - 1
_JIEBA_NODES = 500_000
MOST_EXTRA_CHARACTERS = 1_500_000  # With jieba's own nodes, half of the slots that a parent can name.


class Lexicon(NamedTuple):
    trie: NDArray[np.int64]
    rarest: int  # The cost of a word seen once, which is also that of an unknown character.
    # A hidden Markov model in logarithms. A character begins, continues or ends a word, or stands alone: B, M, E, S.
    starts: NDArray[np.float64]  # (4,)
    steps: NDArray[np.float64]  # (4, 4)
    emissions: NDArray[np.float64]  # (Han characters, 4)


def jieba_lexicon(extra_characters: int = 0) -> Lexicon:
    """jieba's words, with room for more. They are folded, as the text will be."""
    # Importing jieba would take longer than reading its data.
    package = importlib.util.find_spec("jieba")
    assert package and package.origin
    folder = Path(package.origin).parent
    lines = code_points((folder / "dict.txt").read_bytes().decode())
    spans, counts = _parse(lines)
    rarest = round(math.log(counts.sum()) * COST_UNIT)
    trie = np.zeros(1 << (2 * (_JIEBA_NODES + extra_characters)).bit_length(), np.int64)
    costs = rarest - np.rint(np.log(counts) * COST_UNIT).astype(np.int64)
    # Frequent words go in first, and so are found at the first probe.
    order = np.argsort((costs // COST_UNIT).astype(np.uint8), kind="stable")
    _insert_all(trie, TABLE.take(lines) & np.uint32(POINT_MASK), spans[order], costs[order])

    def table(name: str) -> Any:
        return pickle.loads((folder / "finalseg" / f"prob_{name}.p").read_bytes())

    starts, steps, emitted = table("start"), table("trans"), table("emit")
    emissions = np.full((1 << 16, 4), IMPOSSIBLE)
    for column, state in enumerate("BMES"):
        emissions[code_points("".join(emitted[state])), column] = list(emitted[state].values())
    return Lexicon(
        trie,
        rarest,
        np.array([starts[state] for state in "BMES"]),
        np.array([[steps[state].get(following, IMPOSSIBLE) for following in "BMES"] for state in "BMES"]),
        emissions[FIRST_HAN : LAST_HAN + 1].copy(),
    )


@kernel
def key_of(parent: int, point: int) -> int:
    return parent << 17 | point & 0x1FFFF


@kernel
def first_slot(key: int, size: int) -> int:
    return scramble(key) >> 38 & size - 1


@kernel
def slot_of(trie: NDArray[np.int64], parent: int, point: int) -> int:
    """Where the node that follows `parent` by `point` is, or the empty slot where it would be."""
    key = key_of(parent, point)
    slot = first_slot(key, len(trie))
    while trie[slot] != 0 and trie[slot] >> KEY_SHIFT != key:
        slot = (slot + 1) & (len(trie) - 1)
    return slot


@kernel
def cost_of(node: int) -> int:
    return node >> 1 & _COST_MASK


@kernel
def insert(trie: NDArray[np.int64], word: NDArray[np.uint32], cost: int, overrule: bool) -> None:
    """Add a word. One that is there already keeps the lower cost, unless this one is to `overrule` it."""
    slot = ROOT
    for point in word:
        parent, slot = slot, slot_of(trie, slot, point)
        if parent != ROOT:
            trie[parent] |= HAS_LONGER
        trie[slot] |= key_of(parent, point) << KEY_SHIFT
    known = cost_of(trie[slot])
    if overrule or known == NO_WORD or cost < known:
        trie[slot] += (cost - known) << 1


@kernel
def _insert_all(
    trie: NDArray[np.int64], points: NDArray[np.uint32], spans: NDArray[np.int64], costs: NDArray[np.int64]
) -> None:
    for word in range(len(spans)):
        insert(trie, points[spans[word, 0] : spans[word, 1]], costs[word], False)


def _parse(lines: NDArray[np.uint32]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where each word starts and ends, and its count, from lines of `word count tag`."""
    word_ends, count_ends = np.flatnonzero(lines == ord(" ")).reshape(-1, 2).T
    starts = np.append(0, np.flatnonzero(lines == ord("\n")) + 1)[: len(word_ends)]
    counts, digits = np.zeros(len(starts), np.int64), count_ends - word_ends - 1
    for place in range(digits.max()):
        rows = np.flatnonzero(digits > place)
        counts[rows] += (lines[count_ends[rows] - 1 - place] - ord("0")).astype(np.int64) * 10**place
    return np.column_stack([starts, word_ends])[counts > 0], counts[counts > 0]
