"""Measures pairs of stored sketches. `verdict.py` decides what the measurements mean."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from stream.copies import body
from stream.text.tokens import CAPITALIZED, CLASS_MASK, NUMBER, SIGN, SMALL_WORD, WORD

Cells = NDArray[np.uint16]
Marks = NDArray[np.uint8]

# What is measured of each article of a pair, against the other. A term is a word, a number or two adjacent signs.
SIDE = np.dtype(
    [
        (name, np.float32)
        for name in (
            "words",
            "sampled",  # Shingles in its sample, as far as the two samples can be compared.
            "shared",  # Those of them that the other has.
            "boilerplate",  # Shingles left out of both counts, because unrelated articles have them.
            "lead_shared",  # The share of its lead that is in the other's lead.
            "opening_shared",  # The same for its first OPENING_HALF_WORDS.
            "offset",  # Words of its lead before the longest shared passage.
            "terms",  # In its headline.
            "in_headline",  # Those of them in the other's headline.
            "in_other",  # In the other's headline or lead.
            "in_shared",  # In the passages that the leads share.
            "in_own",  # In its own lead.
            "own_subjects",  # Terms that recur in its headline and lead, and that the other lacks.
            "swapped_subjects",  # Places where both have such a term amid shared text.
            "swapped_names",  # Places where each has a name that the other lacks, amid a shared sentence.
            "swaps",
            "same_figures",
            "changed_figures",  # Distinct numbers that the other lacks, in a place where it has another.
            "hours",  # Between the two.
            "lead_words",
        )
    ]
)

OPENING_HALF_WORDS = 40
MATCH_HALF_WORDS = 5  # A shared passage is at least a shingle long.
SWAP_TOKENS = 12  # A longer stretch of differing text is a rewrite, not a filled-in blank.
WITNESSES = 2

_IN_HEADLINE, _IN_LEAD, _IN_SHARED, _RECURS, _COUNTED = 1, 2, 4, 8, 16
_NO_TERM = 0
_UNMATCHED = -1
_SLOTS = 1024


@njit(cache=True, nogil=True)
def compare_all(cells, bounds, pairs, sides, marks, scratch):
    """Fill `sides` (pairs, 2). Body i is cells[bounds[i] : bounds[i + 1]].

    `marks` (3, CELL_VALUES), all zero, and `scratch` (5, SLOTS) are scratch space.
    """
    witnessed = marks[2]
    first = 0
    while first < len(pairs):
        article, last, strangers = pairs[first, 0], first, 0
        one = cells[bounds[article] : bounds[article + 1]]
        while last < len(pairs) and pairs[last, 0] == article:
            other = cells[bounds[pairs[last, 1]] : bounds[pairs[last, 1] + 1]]
            _compare_leads(one, other, sides[last], marks, scratch)
            _compare_figures(one, other, sides[last, 0], marks[0], marks[1])
            _compare_figures(other, one, sides[last, 1], marks[0], marks[1])
            sides[last, 0].hours = sides[last, 1].hours = _hours_between(one, other)
            if _are_strangers(sides[last, 0], sides[last, 1]):
                strangers += 1
                for rank in other[other[body.SAMPLE_AT] :]:
                    witnessed[rank] = min(witnessed[rank] + 1, WITNESSES)
            last += 1
        for pair in range(first, last):
            other = cells[bounds[pairs[pair, 1]] : bounds[pairs[pair, 1] + 1]]
            _compare_samples(one, other, sides[pair, 0], marks[0], witnessed)
            _compare_samples(other, one, sides[pair, 1], marks[0], witnessed)
        for pair in range(first, last if strangers else first):
            other = cells[bounds[pairs[pair, 1]] : bounds[pairs[pair, 1] + 1]]
            _set(witnessed, other[other[body.SAMPLE_AT] :], False)
        first = last


@njit
def _set(marks, values, mark):
    for value in values:
        marks[value] = mark


@njit
def _are_strangers(one, other):
    if one.terms and other.terms and one.in_headline + other.in_headline >= 0.3 * (one.terms + other.terms):
        return False
    return max(one.opening_shared, other.opening_shared) < 0.5


@njit
def _hours_between(one, other):
    dated = (one[body.PUBLISHED] or one[body.PUBLISHED + 1]) and (other[body.PUBLISHED] or other[body.PUBLISHED + 1])
    at = body.PUBLISHED if dated else body.ARRIVED
    low, high = np.int64(one[at]) - np.int64(other[at]), np.int64(one[at + 1]) - np.int64(other[at + 1])
    return abs(high * body.CELL_VALUES + low) / 60


@njit
def _compare_samples(one, other, side, present, witnessed):
    ceiling = min(one[body.CEILING], other[body.CEILING])
    others = other[other[body.SAMPLE_AT] :]
    _set(present, others, True)
    sampled = shared = boilerplate = 0
    for rank in one[one[body.SAMPLE_AT] :]:
        comparable, common = rank <= ceiling, witnessed[rank] == WITNESSES
        sampled += comparable & (not common)
        shared += comparable & (not common) & (present[rank] != 0)
        boilerplate += comparable & common
    _set(present, others, False)
    side.words = one[body.HALF_WORDS] / 2
    side.sampled, side.shared, side.boilerplate = sampled, shared, boilerplate


@njit
def _compare_figures(one, other, side, places, values):
    figures, others = (
        one[one[body.FIGURES_AT] : one[body.SAMPLE_AT]],
        other[other[body.FIGURES_AT] : other[body.SAMPLE_AT]],
    )
    for at in range(0, len(others), 2):
        places[others[at]] = values[others[at + 1]] = 1
    for at in range(0, len(figures), 2):
        place, value = figures[at], figures[at + 1]
        if values[value] == 1:
            side.same_figures += 1
            values[value] = _COUNTED
        elif values[value] == 0 and places[place]:
            side.changed_figures += 1
            values[value] = _COUNTED
    _set(places, others, False)
    _set(values, others, False)
    _set(values, figures, False)


@njit
def _width(token):
    return 1 if token & CLASS_MASK == SIGN else 2


@njit
def _find_terms(tokens, terms):
    for at in range(len(tokens)):
        token = np.int64(tokens[at])
        if token & CLASS_MASK != SIGN:
            terms[at] = token & ~CAPITALIZED
        elif at and tokens[at - 1] & CLASS_MASK == SIGN:
            terms[at] = (token + np.int64(tokens[at - 1]) * 40503 + (np.int64(tokens[at - 1]) >> 8 << 2)) & 0xFFFC
        else:
            terms[at] = _NO_TERM


@njit
def _slot(tokens, at):
    return (
        (np.int64(tokens[at]) >> 3) * 961 + (np.int64(tokens[at + 1]) >> 3) * 31 + (np.int64(tokens[at + 2]) >> 3)
    ) & (_SLOTS - 1)


@njit
def _align(lead, others, partners, links, heads):
    """Give each token of `lead` that is in a shared passage its position in `others`."""
    for at in range(len(others) - 3, -1, -1):
        slot = _slot(others, at)
        links[at], heads[slot] = heads[slot], at + 1
    at = 0
    while at < len(lead):
        longest = start = half_words = 0
        link = np.int64(heads[_slot(lead, at)]) if at + 2 < len(lead) else 0
        while link:
            there, length, width = link - 1, 0, 0
            while (
                at + length < len(lead)
                and there + length < len(others)
                and lead[at + length] >> 3 == others[there + length] >> 3
            ):
                width += _width(lead[at + length])
                length += 1
            if length > longest:
                longest, start, half_words = length, there, width
            link = np.int64(links[there])
        if half_words < MATCH_HALF_WORDS:
            partners[at] = _UNMATCHED
            at += 1
            continue
        for step in range(longest):
            partners[at + step] = start + step
        at += longest
    for at in range(len(others) - 2):
        heads[_slot(others, at)] = 0


@njit
def _measure_lead(lead, partners, side):
    total = shared = opening = opening_shared = run = longest = 0
    for at in range(len(lead)):
        width, matched = _width(lead[at]), partners[at] != _UNMATCHED
        run = 0 if not matched else run + width if at and partners[at] == partners[at - 1] + 1 else width
        total += width
        shared += width * matched
        if total <= OPENING_HALF_WORDS:
            opening, opening_shared = total, shared
        if run > longest:
            longest, side.offset = run, (total - run) / 2
    side.lead_words = total / 2
    side.lead_shared, side.opening_shared = shared / max(total, 1), opening_shared / max(opening, 1)


@njit
def _mark_terms(terms, headline_length, partners, marks):
    for term in terms[:headline_length]:
        marks[term] = _IN_HEADLINE
    for at in range(headline_length, len(terms)):
        shared = _IN_SHARED if partners[at - headline_length] != _UNMATCHED else 0
        marks[terms[at]] |= _IN_LEAD | shared | (_RECURS if marks[terms[at]] else 0)


@njit
def _measure_terms(terms, headline_length, marks, others, side):
    for at in range(len(terms)):
        term = terms[at]
        if term == _NO_TERM or marks[term] & _COUNTED:
            continue
        marks[term] |= _COUNTED
        if at < headline_length:
            weight = 0.25 if term & CLASS_MASK == SMALL_WORD else 0.5 if term & CLASS_MASK == SIGN else 1.0
            side.terms += weight
            side.in_headline += weight * (others[term] & _IN_HEADLINE != 0)
            side.in_other += weight * (others[term] != 0)
            side.in_shared += weight * (marks[term] & _IN_SHARED != 0)
            side.in_own += weight * (marks[term] & _IN_LEAD != 0)
            side.own_subjects += weight * (
                marks[term] & _RECURS != 0 and not others[term] and term & CLASS_MASK != NUMBER
            )


@njit
def _novelty(lead, terms, start, end, marks, others):
    """Whether a stretch holds a subject, and a name, that the other article lacks."""
    subject = name = False
    for at in range(start, end):
        term = terms[at]
        if term != _NO_TERM and term & CLASS_MASK != NUMBER and not others[term]:
            capitalized = lead[at] & CAPITALIZED != 0
            name |= capitalized
            subject |= marks[term] & _RECURS != 0 and (marks[term] & _IN_HEADLINE != 0 or capitalized)
    return subject, name


@njit
def _count_swaps(lead, terms, partners, marks, other_lead, other_terms, other_partners, other_marks, side):
    start = 0
    for at in range(len(lead) + 1):
        if at < len(lead) and partners[at] == _UNMATCHED:
            continue
        other_start = other_end = np.int64(partners[at]) if at < len(lead) else len(other_lead)
        while other_start and other_partners[other_start - 1] == _UNMATCHED:
            other_start -= 1
        if 0 < at - start <= SWAP_TOKENS and 0 < other_end - other_start <= SWAP_TOKENS and at < len(lead):
            subject, name = _novelty(lead, terms, start, at + 1, marks, other_marks)
            other_subject, other_name = _novelty(
                other_lead, other_terms, other_start, other_end + 1, other_marks, marks
            )
            side.swaps += 1
            side.swapped_subjects += subject and other_subject
            side.swapped_names += name and other_name and (start > 0 or not lead[at] & CAPITALIZED)
        start = at + 1


@njit
def _compare_leads(one, other, sides, marks, scratch):
    terms, other_terms = (
        scratch[0, : one[body.FIGURES_AT] - body.HEADER_CELLS],
        scratch[1, : other[body.FIGURES_AT] - body.HEADER_CELLS],
    )
    partners, other_partners = scratch[2], scratch[3]
    lead, other_lead = (
        one[one[body.LEAD_AT] : one[body.FIGURES_AT]],
        other[other[body.LEAD_AT] : other[body.FIGURES_AT]],
    )
    split, other_split = len(terms) - len(lead), len(other_terms) - len(other_lead)
    _find_terms(one[body.HEADER_CELLS : one[body.LEAD_AT]], terms)
    _find_terms(lead, terms[split:])
    _find_terms(other[body.HEADER_CELLS : other[body.LEAD_AT]], other_terms)
    _find_terms(other_lead, other_terms[other_split:])
    _align(lead, other_lead, partners, scratch[4], scratch[5])
    _align(other_lead, lead, other_partners, scratch[4], scratch[5])
    _measure_lead(lead, partners, sides[0])
    _measure_lead(other_lead, other_partners, sides[1])
    _mark_terms(terms, split, partners, marks[0])
    _mark_terms(other_terms, other_split, other_partners, marks[1])
    _measure_terms(terms, split, marks[0], marks[1], sides[0])
    _measure_terms(other_terms, other_split, marks[1], marks[0], sides[1])
    _count_swaps(
        lead,
        terms[split:],
        partners,
        marks[0],
        other_lead,
        other_terms[other_split:],
        other_partners,
        marks[1],
        sides[0],
    )
    _count_swaps(
        other_lead,
        other_terms[other_split:],
        other_partners,
        marks[1],
        lead,
        terms[split:],
        partners,
        marks[0],
        sides[1],
    )
    for term in terms:
        marks[0, term] = 0
    for term in other_terms:
        marks[1, term] = 0
