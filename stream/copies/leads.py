"""Compares two articles' headlines and leads, which their sketches hold token by token.

A term is a word, a number or two adjacent signs. A token's partner is its position in the other lead.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells, Marks, Side, Sides
from newsfold.stream.text.tokens import CAPITALIZED, CLASS_MASK, HASH_SHIFT, NUMBER, SIGN, SMALL_WORD, widen

Numbers = NDArray[np.int32]

OPENING_HALF_WORDS = 40
PASSAGE_HALF_WORDS = 5  # Less than a shingle in common is chance.
LONG_PASSAGE_HALF_WORDS = 40
WHOLE_HEADLINE_TERMS = 4  # Headlines that begin alike for this long may differ only in their sites' names.
BLANK_TOKENS = 12  # A longer stretch of differing text is a rewrite, not a template's blank filled in.

_SLOTS = 1024
SCRATCH_SHAPE = (6, _SLOTS)

_IN_HEADLINE, _IN_LEAD, _IN_PREAMBLE, _REPEATED, _COUNTED = 1, 2, 4, 8, 16
_TOPIC, _SUBJECT, _NAME = 1, 2, 4  # See the `swapped_` entries of `body.MEASURES`.
_NO_TERM = 0
_NO_PARTNER = -1


class _Lead(NamedTuple):
    headline: Numbers  # Terms.
    tokens: Cells
    terms: Numbers  # The term that ends at each token.
    partners: Numbers
    marks: Marks  # Where each term occurs.


@register_jitable
def compare_leads(first: Cells, second: Cells, sides: Sides, marks: Marks, scratch: Numbers) -> None:
    one, other = _read(first, scratch[0], scratch[1], marks[0]), _read(second, scratch[2], scratch[3], marks[1])
    _align(one.tokens, other.tokens, one.partners, scratch[4], scratch[5])
    _align(other.tokens, one.tokens, other.partners, scratch[4], scratch[5])
    _mark_terms(one, _measure_passages(one.tokens, one.partners, sides[0]))
    _mark_terms(other, _measure_passages(other.tokens, other.partners, sides[1]))
    _measure_headline(one, other, sides[0])
    _measure_headline(other, one, sides[1])
    _count_swaps(one, other, sides[0])
    _count_swaps(other, one, sides[1])
    _clear_terms(one)
    _clear_terms(other)


@register_jitable
def _read(sketch: Cells, terms: Numbers, partners: Numbers, marks: Marks) -> _Lead:
    headline = sketch[body.HEADER_CELLS : sketch[body.LEAD_AT]]
    tokens = sketch[sketch[body.LEAD_AT] : sketch[body.FIGURES_AT]]
    return _Lead(_terms(headline, terms), tokens, _terms(tokens, terms[len(headline) :]), partners, marks)


@register_jitable
def _terms(tokens: Cells, terms: Numbers) -> Numbers:
    last = NUMBER
    for at in range(len(tokens)):
        token = widen(tokens[at])
        two_signs = token + last * 40503 + (last >> 8 << 2) & (body.CELL_VALUES - 1 - CLASS_MASK)
        term = two_signs if last & CLASS_MASK == SIGN else _NO_TERM
        terms[at], last = term if token & CLASS_MASK == SIGN else token & ~CAPITALIZED, token
    return terms[: len(tokens)]


@register_jitable
def _width(token: int) -> int:
    return 1 if token & CLASS_MASK == SIGN else 2


@register_jitable
def _slot(first: int, second: int, third: int) -> int:
    return ((first >> HASH_SHIFT) * 961 + (second >> HASH_SHIFT) * 31 + (third >> HASH_SHIFT)) & (_SLOTS - 1)


@register_jitable
def _align(tokens: Cells, others: Cells, partners: Numbers, links: Numbers, heads: Numbers) -> None:
    """Find the shared passages, greedily and longest first, through hash chains as LZ77 does."""
    for there in range(len(others) - 3, -1, -1):
        slot = _slot(others[there], others[there + 1], others[there + 2])
        links[there], heads[slot] = heads[slot], there + 1
    at = 0
    while at < len(tokens):
        longest = start = half_words = 0
        link = heads[_slot(tokens[at], tokens[at + 1], tokens[at + 2])] if at + 2 < len(tokens) else 0
        while link:
            there, length, width = link - 1, 0, 0
            most = min(len(tokens) - at, len(others) - there)
            while length < most and (tokens[at + length] ^ others[there + length]) >> HASH_SHIFT == 0:
                width += _width(tokens[at + length])
                length += 1
            if length > longest:
                longest, start, half_words = length, there, width
            link = links[there]
        if half_words < PASSAGE_HALF_WORDS:
            longest, start = 1, _NO_PARTNER
        for step in range(longest):
            partners[at + step] = start + step
        at += longest
    heads[:] = 0


@register_jitable
def _measure_passages(tokens: Cells, partners: Numbers, side: Side) -> int:
    """Returns where the lead's preamble ends: its own text, before any long shared passage."""
    total = shared = opening = opening_shared = run = longest = offset = preamble = 0
    for at in range(len(tokens)):
        width, matched = _width(tokens[at]), partners[at] != _NO_PARTNER
        continues = at > 0 and partners[at] == partners[at - 1] + 1
        run = (run * continues + width) * matched
        total += width
        shared += width * matched
        if total <= OPENING_HALF_WORDS:
            opening, opening_shared = total, shared
        preamble += longest < LONG_PASSAGE_HALF_WORDS
        if run > longest:
            longest, offset = run, total - run
    side["lead_shared"], side["opening_shared"] = shared / max(total, 1), opening_shared / max(opening, 1)
    side["passage_words"], side["passage_offset"] = longest / 2, offset / 2
    return preamble


@register_jitable
def _mark_terms(lead: _Lead, preamble: int) -> None:
    headline, _, terms, partners, marks = lead
    for at in range(len(headline)):
        marks[headline[at]] = _IN_HEADLINE
    for at in range(len(terms)):
        own, again = at < preamble and partners[at] == _NO_PARTNER, marks[terms[at]] & _IN_LEAD != 0
        marks[terms[at]] |= _IN_LEAD | _IN_PREAMBLE * own | _REPEATED * again


@register_jitable
def _clear_terms(lead: _Lead) -> None:
    headline, _, terms, _, marks = lead
    for at in range(len(headline)):
        marks[headline[at]] = 0
    for at in range(len(terms)):
        marks[terms[at]] = 0


@register_jitable
def _measure_headline(one: _Lead, other: _Lead, side: Side) -> None:
    alike = True
    for at, term in enumerate(one.headline):
        alike = alike and at < len(other.headline) and other.headline[at] == term
        if term == _NO_TERM or one.marks[term] & _COUNTED:
            continue
        one.marks[term] |= _COUNTED
        weight = 0.25 if term & CLASS_MASK == SMALL_WORD else _width(term) / 2
        found = other.marks[term]
        side["terms"] += weight
        side["same_start"] += weight * alike
        side["in_other"] += weight * (found != 0)
        side["in_headline"] += weight * (found & _IN_HEADLINE != 0)
        side["in_lead"] += weight * (found & _IN_LEAD != 0)
        side["in_preamble"] += weight * (found & _IN_PREAMBLE != 0)
        if not found and term & CLASS_MASK != NUMBER:
            side["novel"] += weight
            side["own_subjects"] += weight * (one.marks[term] & _IN_LEAD != 0)


@register_jitable
def _count_swaps(one: _Lead, other: _Lead, side: Side) -> None:
    """Look at each place where both leads have a few words of their own, and then go on alike."""
    tokens, partners, other_partners = one.tokens, one.partners, other.partners
    start = 0
    for at in range(len(tokens)):
        if partners[at] == _NO_PARTNER:
            continue
        if 0 < at - start <= BLANK_TOKENS:
            other_start = other_at = widen(partners[at])
            while other_start and other_partners[other_start - 1] == _NO_PARTNER:
                other_start -= 1
            if 0 < other_at - other_start <= BLANK_TOKENS:
                both = _novelties(one, start, at + 1, other.marks)
                both &= _novelties(other, other_start, other_at + 1, one.marks)
                # A byline is followed by the start of a sentence.
                if start == 0 and (tokens[at] & CAPITALIZED or tokens[at] & CLASS_MASK == SIGN):
                    both &= 0 if side["same_start"] >= WHOLE_HEADLINE_TERMS else ~_NAME
                side["swapped_topics"] += both & _TOPIC != 0
                side["swapped_subjects"] += both & _SUBJECT != 0
                side["swapped_names"] += both & _NAME != 0
        start = at + 1


@register_jitable
def _novelties(lead: _Lead, start: int, end: int, other_marks: Marks) -> int:
    """Which of _TOPIC, _SUBJECT and _NAME a stretch of the lead holds."""
    found = 0
    for at in range(start, end):
        term = lead.terms[at]
        if term == _NO_TERM or term & CLASS_MASK == NUMBER:
            continue
        here, there = lead.marks[term], other_marks[term]
        if here & _IN_HEADLINE and not there & _IN_HEADLINE and term & CLASS_MASK != SMALL_WORD:
            found |= _TOPIC
        if here & _IN_HEADLINE and not there:
            found |= _SUBJECT
        # Signs have no capitals, but a name tends to be said twice.
        if not there and (here & _REPEATED if term & CLASS_MASK == SIGN else lead.tokens[at] & CAPITALIZED):
            found |= _NAME
    return found
