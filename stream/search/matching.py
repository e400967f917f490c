"""Which headlines hold what was typed.

It scans the words of all headlines, four bytes each. That takes milliseconds for a million, and there is no inverted
index to keep in order as they arrive.
"""

import itertools
import re

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.search.words import Words, split

NARROWING = 8  # Once only one headline in this many is left, copying them out costs less than scanning the rest.

_PARTS = re.compile(r'"([^"]+)"|(\S+)')
_HAN_AND_KANA = range(0x3040, 0xA000)

Phrase = tuple[int, ...]  # Words that follow one another.


def matching(headlines: Words, query: str) -> NDArray[np.intp]:
    """The numbers of the headlines that hold every word. A query without words matches none.

    >>> headlines = split(["Police detain AI researcher", "Army detains two", "台风“蝴蝶”登陆", "蝴蝶展因颱風关闭"])
    >>> [matching(headlines, query).tolist() for query in ("ai", "detain", "台风蝴蝶", '"detain two"', "?")]
    [[0], [0, 1], [2, 3], [1], []]
    """
    conditions = _conditions(query)
    numbers = np.arange(len(headlines.ends) if conditions else 0)
    left = np.ones(len(numbers), np.bool_)
    for alternatives in conditions:
        found = np.zeros_like(left)
        for phrase in alternatives:
            found[_holding(headlines, phrase)] = True
        left &= found
        if np.count_nonzero(left) * NARROWING < len(left):
            kept = np.flatnonzero(left)
            headlines, numbers, left = headlines.take(kept), numbers[kept], left[kept]
    return numbers[left]


def _conditions(query: str) -> list[tuple[Phrase, ...]]:
    """A headline must hold one phrase of each."""
    conditions: list[tuple[Phrase, ...]] = []
    for quoted, bare in _PARTS.findall(query):
        words = split([quoted or bare]).hashes.tolist()
        if quoted and words:
            conditions.append((tuple(words),))
        for unspaced, group in itertools.groupby(words, lambda word: word in _HAN_AND_KANA):
            run = tuple(group)
            if unspaced and len(run) > 1:
                # Wherever a dictionary would cut the run into words, each character stays beside a neighbour.
                pairs = tuple(itertools.pairwise(run))
                conditions += [pairs[max(0, at - 1) : at + 1] for at in range(len(run))]
            else:
                conditions.append((run,))
    return sorted(dict.fromkeys(conditions), key=len)


def _holding(headlines: Words, phrase: Phrase) -> NDArray[np.intp]:
    starts = np.flatnonzero(headlines.hashes == phrase[0])
    for distance, word in enumerate(phrase[1:], 1):
        starts = starts[headlines.hashes.take(starts + distance, mode="clip") == word]
    numbers = headlines.ends.searchsorted(starts, "right")
    return numbers[starts + len(phrase) <= headlines.ends[numbers]]
