"""jieba's segmentation, compiled: the likeliest route through the dictionary, then Viterbi over what is left."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.text.lexicon import (
    FIRST_HAN,
    HAS_LONGER,
    KEY_SHIFT,
    LAST_HAN,
    NO_WORD,
    ROOT,
    Lexicon,
    cost_of,
    first_slot,
    key_of,
    slot_of,
)

SHORT = 4  # Nearly all words have at most this many characters.
# The columns of a route, which has a row for each character. Columns 0 to SHORT - 1 first hold the trie's nodes for
# the 1 to SHORT characters from here. Then they are reused:
LENGTH = 0  # Of the word that starts here.
COST = 1  # Of that word.
_REST = 2  # The cost of all from here on.
_BACK = 3  # Viterbi's back pointers.

_STRETCH = 500  # Characters that are looked up together.
_NEVER = 1 << 60
_B, _M, _E, _S = range(4)


def new_route(characters: int) -> NDArray[np.int64]:
    return np.empty((characters + 1, SHORT), np.int64)


def new_walks() -> NDArray[np.int64]:
    return np.empty((4, _STRETCH), np.int64)


@kernel
def is_han(point: int) -> bool:
    return FIRST_HAN <= point <= LAST_HAN


@kernel
def look_up(
    trie: NDArray[np.int64], text: NDArray[np.uint32], route: NDArray[np.int64], walking: NDArray[np.int64]
) -> None:
    """Start a route with the nodes of all short words in `text`.

    Walking the trie from one character after another waits on memory at each step. Here every walk of a stretch
    takes one probe in each round, with no branch on what it finds, so the waits overlap.
    """
    places, keys, slots, probed = walking[0], walking[1], walking[2], walking[3]
    last = len(text) - 1
    for at in range(len(text)):
        for column in range(SHORT):
            route[at, column] = 0
    for start in range(0, len(text), _STRETCH):
        walks = min(_STRETCH, len(text) - start)
        for walk in range(walks):
            places[walk], keys[walk] = SHORT * (start + walk), key_of(ROOT, text[np.uint64(start + walk)])
            slots[walk] = first_slot(keys[walk], len(trie))
        while walks:
            for walk in range(walks):
                probed[walk] = trie[np.uint64(slots[walk])]
            for walk in range(walks):
                place, key, slot, node = places[walk], keys[walk], slots[walk], probed[walk]
                length = (place & SHORT - 1) + 1
                found, after = -np.int64(node >> KEY_SHIFT == key), (place >> 2) + length  # All bits set, or none.
                route[np.uint64(place >> 2), np.uint64(length - 1)] = node & found
                longer = key_of(slot, text[np.uint64(min(after, last))])
                places[walk], keys[walk] = place - found, longer & found | key & ~found
                slots[walk] = first_slot(longer, len(trie)) & found | slot + 1 & len(trie) - 1 & ~found
                probed[walk] = node & HAS_LONGER & found & (length < SHORT) & (after <= last) | (node != 0) & ~found
            going = 0
            for walk in range(walks):
                to = np.uint64(going)
                places[to], keys[to], slots[to] = places[walk], keys[walk], slots[walk]
                going += probed[walk]
            walks = going


@kernel
def _through(node: int, rest: int, length: int) -> int:
    """Ranks a route that starts with this word: by cost, and the longer word on a tie."""
    return (cost_of(node) + rest << 7 | 127 - length) if cost_of(node) != NO_WORD else _NEVER


@kernel
def find_route(lexicon: Lexicon, text: NDArray[np.uint32], start: int, end: int, route: NDArray[np.int64]) -> int:
    """After `look_up`, find the cheapest way from each character to `end`, and return its cost from `start`."""
    trie, beyond = lexicon.trie, _NEVER >> 7
    rest_1, rest_2, rest_3, rest_4 = 0, beyond, beyond, beyond  # From one to four characters further on.
    for back in range(end - start):
        at = np.uint64(end - 1 - back)
        best = min(
            _through(route[at, 0], rest_1, 1),
            _through(route[at, 1], rest_2, 2),
            _through(route[at, 2], rest_3, 3),
            _through(route[at, 3], rest_4, 4),
        )
        if route[at, SHORT - 1] & HAS_LONGER:
            slot = ROOT
            for length in range(1, back + 2):
                after = end - 1 - back + length
                slot = slot_of(trie, slot, text[after - 1])
                best = min(best, _through(trie[slot], route[after, _REST] if after < end else 0, length))
                if not trie[slot] & HAS_LONGER:
                    break
        best = best if best < _NEVER else lexicon.rarest + rest_1 << 7 | 127 - 1
        rest_1, rest_2, rest_3, rest_4 = best >> 7, rest_1, rest_2, rest_3
        length = 127 - (best & 127)
        route[at, LENGTH], route[at, _REST] = length, rest_1
        route[at, COST] = rest_1 - (route[at + np.uint64(length), _REST] if length <= back else 0)
    return rest_1


@kernel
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


@kernel
def _is_word(trie: NDArray[np.int64], text: NDArray[np.uint32], start: int, end: int) -> bool:
    slot = ROOT
    for at in range(start, end):
        slot = slot_of(trie, slot, text[at])
        if trie[slot] == 0:
            break
    return bool(cost_of(trie[slot]) != NO_WORD)


@kernel
def _better(first: float, first_state: int, second: float, second_state: int) -> tuple[float, int]:
    return (first, first_state) if first >= second else (second, second_state)


@kernel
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
        route[at, _BACK] = to_b << 2 * _B | to_m << 2 * _M | to_e << 2 * _E | to_s << 2 * _S
    state, word_end = _better(s, _S, e, _E)[1], end
    for at in range(end - 1, start - 1, -1):
        if state == _S or state == _B:  # noqa: SIM109
            route[at, LENGTH], route[at, COST], word_end = word_end - at, lexicon.rarest, at
        state = route[at, _BACK] >> 2 * state & 3
