"""Compares an article's headline with another's headline and lead."""

import functools

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells
from newsfold.stream.copies.measures import COUNTED, IN_HEADLINE, IN_LEAD, IN_PREAMBLE, Marks, Side, term_at, weight
from newsfold.stream.copies.shingles import mix, push, width
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import widen
from newsfold.stream.text.tokens import CAPITALIZED, CLASS_MASK, HASH_SHIFT, NUMBER, tokenize

# One word more is mostly a filler, but one of these turns a headline round. The "t" is that of "won't".
DENYING = """not no never t cannot without denies denied deny false fake unlikely не нет ні без nicht kein keine ne pas
nunca não non niet geen nie inte ikke tidak không değil لا لم لن नहीं 不 未 没 无 非 否 假 안 못"""


@functools.cache
def negating_cells() -> NDArray[np.bool_]:
    table = np.zeros(body.CELL_VALUES, np.bool_)
    table[tokenize([DENYING]).tokens.astype(np.uint16)] = True
    return table


@kernel
def compare_headlines(
    one: Cells, other: Cells, terms: Marks, other_terms: Marks, spare: Marks, negations: NDArray[np.bool_], side: Side
) -> None:
    """`terms` and `other_terms` are marked by `read_lead`."""
    _count_terms(one, terms, other_terms, side)
    _count_words(one, other, spare, negations, side)
    cores = _look_alike(one, other, body.CORE_AT, body.CORE_CHECK)
    side["look_alike"] = cores or _look_alike(one, other, body.LEAD_AT, body.LEAD_CHECK)


@kernel
def _count_terms(one: Cells, terms: Marks, other_terms: Marks, side: Side) -> None:
    for at in range(body.HEADER_CELLS, widen(one[body.LEAD_AT])):
        term = term_at(one, at)
        here, there, is_number = terms[term], other_terms[term], term & CLASS_MASK == NUMBER
        amount = weight(term) * (here & COUNTED == 0)
        own, in_own_lead = amount * (there == 0), here & IN_LEAD != 0
        if one[body.CORE_AT] <= at < one[body.SUFFIX_AT]:
            terms[term] |= COUNTED
            side["terms"] += amount
            side["in_headline"] += amount * (there & IN_HEADLINE != 0)
            side["in_lead"] += amount * (there & IN_LEAD != 0)
            side["in_other"] += amount - own
            side["in_preamble"] += amount * (there & IN_PREAMBLE != 0)
            side["in_own_lead"] += amount * in_own_lead
            side["novel"] += own * (not is_number)
            side["own_subjects"] += own * (in_own_lead and not is_number)
            side["own_numbers"] += amount * (is_number and there & IN_HEADLINE == 0)
        else:
            side["own_prefix"] += own * (at < one[body.CORE_AT])
            side["own_suffix"] += own * (at >= one[body.CORE_AT])
            side["affix_subjects"] += own * in_own_lead
            side["affix_numbers"] += own * is_number


@kernel
def _count_words(one: Cells, other: Cells, tokens: Marks, negations: NDArray[np.bool_], side: Side) -> None:
    start, end = widen(one[body.CORE_AT]), widen(one[body.SUFFIX_AT])
    other_start, other_end = widen(other[body.CORE_AT]), widen(other[body.SUFFIX_AT])
    most, head, tail = min(end - start, other_end - other_start), 0, 0
    while head < most and (one[start + head] ^ other[other_start + head]) >> HASH_SHIFT == 0:
        head += 1
    while head + tail < most and (one[end - 1 - tail] ^ other[other_end - 1 - tail]) >> HASH_SHIFT == 0:
        tail += 1
    _mark_tokens(other, tokens, 1)
    for at in range(start, end):
        token = widen(one[at]) & ~CAPITALIZED
        words = width(token) / 2
        side["same_start"] += words * (at < start + head)
        side["differing"] += words * (start + head <= at < end - tail)
        side["missing"] += words * (tokens[token] == 0)
        side["negations"] += negations[token] and tokens[token] == 0
        side["in_order"] += (at > start and tokens[_two_tokens(one, at)] != 0) / max(end - start - 1, 1)
    _mark_tokens(other, tokens, 0)


@kernel
def _mark_tokens(sketch: Cells, tokens: Marks, mark: int) -> None:
    for at in range(body.HEADER_CELLS, widen(sketch[body.LEAD_AT])):
        tokens[sketch[at] & ~CAPITALIZED] = tokens[_two_tokens(sketch, at)] = mark


@kernel
def _two_tokens(sketch: Cells, at: int) -> int:
    """A cell for a token and the one before it. It is CAPITALIZED, as no single token's mark is."""
    both = push(widen(sketch[at - 1] >> HASH_SHIFT), 16, widen(sketch[at] >> HASH_SHIFT))
    return mix(both) & (body.CELL_VALUES - 1) | CAPITALIZED


@kernel
def _look_alike(one: Cells, other: Cells, part_at: int, check_at: int) -> bool:
    """Whether a part has the same cells in both, numbers aside, though its words differ."""
    if one[check_at] == other[check_at] or one[check_at] == 0 or other[check_at] == 0:
        return False
    start, other_start = widen(one[part_at]), widen(other[part_at])
    length = widen(one[part_at + 1]) - start
    alike = length == widen(other[part_at + 1]) - other_start
    for at in range(length if alike else 0):
        ours, theirs = one[start + at], other[other_start + at]
        alike &= (ours ^ theirs) >> HASH_SHIFT == 0 or ours & theirs & CLASS_MASK == NUMBER
    return alike
