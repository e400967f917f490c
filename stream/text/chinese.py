"""jieba's segmentation, compiled: the likeliest route through the dictionary, then Viterbi over what is left."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from stream.text.lexicon import FIRST_HAN, HAS_LONGER, LAST_HAN, NO_WORD, ROOT, Lexicon, cost_of, slot_of

# The columns of a `route`, which has a row for each character and one more.
LENGTH = 0  # Of the word that starts here.
COST = 1  # Of that word.
_REST = 2  # The cost of all from here on. Viterbi reuses the column for its back pointers.
COLUMNS = 3

_B, _M, _E, _S = range(4)


@njit(cache=True, nogil=True, inline="always")
def is_han(point: int) -> bool:
    return FIRST_HAN <= point <= LAST_HAN


@njit(cache=True, nogil=True)
def find_route(lexicon: Lexicon, text: NDArray[np.uint32], start: int, end: int, route: NDArray[np.int64]) -> int:
    """Fill `route` with the cheapest way from each character to `end`, and return its cost from `start`."""
    trie = lexicon.trie
    route[end, _REST] = 0
    for at in range(end - 1, start - 1, -1):
        length, cost, best, slot = 1, lexicon.rarest, 1 << 62, ROOT
        for last in range(at, end):
            slot = slot_of(trie, slot, text[last])
            node = trie[slot]
            if cost_of(node) != NO_WORD and cost_of(node) + route[last + 1, _REST] <= best:
                length, cost = last + 1 - at, cost_of(node)
                best = cost + route[last + 1, _REST]
            if not node & HAS_LONGER:
                break
        route[at, LENGTH], route[at, COST], route[at, _REST] = length, cost, cost + route[at + length, _REST]
    return int(route[start, _REST])


@njit(cache=True, nogil=True)
def segment(lexicon: Lexicon, text: NDArray[np.uint32], start: int, end: int, route: NDArray[np.int64]) -> None:
    """Split a run of Han characters, letters and digits. Stepping from `start` by LENGTH visits its words."""
    find_route(lexicon, text, start, end, route)
    at = start
    while at < end:
        han, stop = is_han(text[at]), at
        while stop < end and route[stop, LENGTH] == 1 and is_han(text[stop]) == han:
            stop += 1
        if stop - at > 1 and not han:
            route[at, LENGTH], route[at, COST] = stop - at, lexicon.rarest
        elif stop - at > 1 and not _is_word(lexicon.trie, text, at, stop):
            _guess_words(lexicon, text, at, stop, route)
        at = stop if stop > at else at + route[at, LENGTH]


@njit(cache=True, nogil=True, inline="always")
def _is_word(trie: NDArray[np.int64], text: NDArray[np.uint32], start: int, end: int) -> bool:
    slot = ROOT
    for at in range(start, end):
        slot = slot_of(trie, slot, text[at])
        if trie[slot] == 0:
            break
    return bool(cost_of(trie[slot]) != NO_WORD)


@njit(cache=True, nogil=True, inline="always")
def _better(first: float, first_state: int, second: float, second_state: int) -> tuple[float, int]:
    return (first, first_state) if first >= second else (second, second_state)


@njit(cache=True, nogil=True, inline="always")
def _guess_words(lexicon: Lexicon, text: NDArray[np.uint32], start: int, end: int, route: NDArray[np.int64]) -> None:
    """Find words that the dictionary lacks, mostly names, in a run of lone characters. Ties go as in jieba."""
    first, step, emit = lexicon.starts, lexicon.steps, lexicon.emissions
    row = text[start] - FIRST_HAN
    b, m = first[_B] + emit[row, _B], first[_M] + emit[row, _M]
    e, s = first[_E] + emit[row, _E], first[_S] + emit[row, _S]
    for at in range(start + 1, end):
        row = text[at] - FIRST_HAN
        (b, to_b), (m, to_m), (e, to_e), (s, to_s) = (
            _better(s + step[_S, _B] + emit[row, _B], _S, e + step[_E, _B] + emit[row, _B], _E),
            _better(m + step[_M, _M] + emit[row, _M], _M, b + step[_B, _M] + emit[row, _M], _B),
            _better(m + step[_M, _E] + emit[row, _E], _M, b + step[_B, _E] + emit[row, _E], _B),
            _better(s + step[_S, _S] + emit[row, _S], _S, e + step[_E, _S] + emit[row, _S], _E),
        )
        route[at, _REST] = to_b << 2 * _B | to_m << 2 * _M | to_e << 2 * _E | to_s << 2 * _S
    state, word_end = _better(s, _S, e, _E)[1], end
    for at in range(end - 1, start - 1, -1):
        if state == _S or state == _B:  # noqa: SIM109
            route[at, LENGTH], route[at, COST], word_end = word_end - at, lexicon.rarest, at
        state = route[at, _REST] >> 2 * state & 3
