"""Compares two articles' leads, which their sketches hold token by token.

A token's partner is its place in the other sketch, if it is in a passage that the leads share.
"""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells
from newsfold.stream.copies.measures import IN_HEADLINE, IN_LEAD, IN_PREAMBLE, REPEATED, Marks, Side, term_at, weight
from newsfold.stream.copies.shingles import SHINGLE_HALF_WORDS, width
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import widen
from newsfold.stream.text.tokens import CAPITALIZED, CLASS_MASK, HASH_SHIFT, NUMBER, SIGN, SMALL_WORD, WORD

Numbers = NDArray[np.int32]

OPENING_HALF_WORDS = 40
LONG_PASSAGE_HALF_WORDS = 40
BLANK_TOKENS = 12  # A longer stretch of differing text is a rewrite, not a template's blank filled in.

_SLOTS = 256  # No fewer than the cells up to the end of a lead.
SCRATCH_SHAPE = (4, _SLOTS)

_TOPIC, _SUBJECT, _NAME = 1, 2, 4  # See the `swapped_` entries of `MEASURES`.
_NO_PARTNER = 0


@kernel
def lead_end(sketch: Cells, side: Side) -> int:
    """Where the lead ends, or a footer begins within it."""
    at, half_words = widen(sketch[body.LEAD_AT]), 0
    while at < sketch[body.FIGURES_AT] and half_words < 2 * side["words"]:
        half_words += width(widen(sketch[at]))
        at += 1
    return at


@kernel
def read_lead(
    one: Cells, other: Cells, end: int, partners: Numbers, links: Numbers, heads: Numbers, terms: Marks, side: Side
) -> None:
    """Fill `partners`, measure the shared passages, and mark where each of the article's terms occurs."""
    _align(one, other, partners, links, heads)
    for at in range(body.HEADER_CELLS, widen(one[body.LEAD_AT])):
        terms[term_at(one, at)] = IN_HEADLINE
    total = shared = opening = opening_shared = run = longest = offset = 0
    for at in range(widen(one[body.LEAD_AT]), end):
        half_words, matched, term = width(widen(one[at])), partners[at] != _NO_PARTNER, term_at(one, at)
        in_preamble = longest < LONG_PASSAGE_HALF_WORDS and not matched
        terms[term] |= IN_LEAD | IN_PREAMBLE * in_preamble | REPEATED * (terms[term] & IN_LEAD != 0)
        run = (run * (partners[at] == partners[at - 1] + 1) + half_words) * matched
        total, shared = total + half_words, shared + half_words * matched
        if total <= OPENING_HALF_WORDS:
            opening, opening_shared = total, shared
        if run > longest:
            longest, offset = run, total - run
    side["lead_shared"], side["opening_shared"] = shared / max(total, 1), opening_shared / max(opening, 1)
    side["passage_words"], side["passage_offset"] = longest / 2, offset / 2


@kernel
def _slot(sketch: Cells, at: int) -> int:
    first, second, third = widen(sketch[at]), widen(sketch[at + 1]), widen(sketch[at + 2])
    return ((first >> HASH_SHIFT) * 961 + (second >> HASH_SHIFT) * 31 + (third >> HASH_SHIFT)) & (_SLOTS - 1)


@kernel
def _align(one: Cells, other: Cells, partners: Numbers, links: Numbers, heads: Numbers) -> None:
    """Find the shared passages, greedily and longest first, through hash chains as LZ77 does."""
    at, end = widen(one[body.LEAD_AT]), widen(one[body.FIGURES_AT])
    other_start, other_end = widen(other[body.LEAD_AT]), widen(other[body.FIGURES_AT])
    for slot in range(_SLOTS):
        heads[slot] = partners[slot] = _NO_PARTNER
    for there in range(other_end - 3, other_start - 1, -1):
        slot = _slot(other, there)
        links[there], heads[slot] = heads[slot], there
    while at < end:
        longest = start = half_words = 0
        there = widen(heads[_slot(one, at)]) if at + 2 < end else _NO_PARTNER
        while there != _NO_PARTNER:
            length, run, most = 0, 0, min(end - at, other_end - there)
            while length < most and (one[at + length] ^ other[there + length]) >> HASH_SHIFT == 0:
                run += width(widen(one[at + length]))
                length += 1
            if length > longest:
                longest, start, half_words = length, there, run
            there = widen(links[there])
        if half_words < SHINGLE_HALF_WORDS:  # Less than a shingle in common is chance.
            longest, start = 1, _NO_PARTNER
        for step in range(longest):
            partners[at + step] = start + step
        at += longest


@kernel
def count_swaps(
    one: Cells,
    other: Cells,
    end: int,
    partners: Numbers,
    other_partners: Numbers,
    terms: Marks,
    other_terms: Marks,
    side: Side,
) -> None:
    """Look at each place where both leads have a few words of their own, and then go on alike."""
    start, total, found, own, own_found = widen(one[body.LEAD_AT]), 0.0, 0.0, 0.0, 0.0
    for at in range(start, end):
        term = term_at(one, at)
        total, found = total + weight(term), found + weight(term) * (other_terms[term] != 0)
        side["own_names"] += one[at] & CAPITALIZED != 0 and other_terms[term] == 0
        if partners[at] == _NO_PARTNER:
            if term & CLASS_MASK != SMALL_WORD:
                own, own_found = own + weight(term), own_found + weight(term) * (other_terms[term] != 0)
            continue
        if 0 < at - start <= BLANK_TOKENS:
            other_start = other_at = widen(partners[at])
            while other_start > other[body.LEAD_AT] and other_partners[other_start - 1] == _NO_PARTNER:
                other_start -= 1
            if 0 < other_at - other_start <= BLANK_TOKENS:
                both = _novelties(one, start, at + 1, terms, other_terms)
                both &= _novelties(other, other_start, other_at + 1, other_terms, terms)
                side["swaps"] += 1
                if at - start == other_at - other_start == 1:
                    side["replaced"] += _is_subject(one, start, terms) and _is_subject(other, other_start, other_terms)
                side["swapped_topics"] += both & _TOPIC != 0
                side["swapped_subjects"] += both & _SUBJECT != 0
                # What stands before a sentence at the very start is a byline.
                is_byline = start == one[body.LEAD_AT] and one[at] & CAPITALIZED != 0
                side["swapped_names"] += both & _NAME != 0 and not is_byline
        start = at + 1
    side["lead_terms_shared"] = found / total if total else 0.0
    side["own_terms_shared"] = (own_found + 1) / (own + 1)


@kernel
def _novelties(sketch: Cells, start: int, end: int, terms: Marks, other_terms: Marks) -> int:
    """Which of _TOPIC, _SUBJECT and _NAME a stretch of the lead holds."""
    found = 0
    for at in range(start, end):
        term = term_at(sketch, at)
        here, there, kind = terms[term], other_terms[term], term & CLASS_MASK
        if weight(term) and kind != NUMBER:
            in_headline = here & IN_HEADLINE != 0
            found |= _TOPIC * (in_headline and there & IN_HEADLINE == 0 and kind != SMALL_WORD)
            found |= _SUBJECT * (in_headline and there == 0)
            # Signs have no capitals, but a name tends to be said twice.
            found |= _NAME * (there == 0 and (here & REPEATED if kind == SIGN else sketch[at] & CAPITALIZED) != 0)
    return found


@kernel
def _is_subject(sketch: Cells, at: int, terms: Marks) -> bool:
    token, titled = widen(sketch[at]), sketch[body.LEAD_AT] > body.HEADER_CELLS
    return token & (CLASS_MASK | CAPITALIZED) == WORD | CAPITALIZED and (
        not titled or terms[token ^ CAPITALIZED] & IN_HEADLINE != 0
    )
