"""Measures pairs of stored sketches. `verdict.py` decides what the measures mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import body, samples
from newsfold.stream.copies.body import Cells
from newsfold.stream.copies.figures import compare_figures
from newsfold.stream.copies.headlines import compare_headlines, negating_cells
from newsfold.stream.copies.leads import SCRATCH_SHAPE, Numbers, count_swaps, lead_end, read_lead
from newsfold.stream.copies.measures import IN_LEAD, SIDE, Marks, Sides, set_marks
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import widen

STRANGER_FIT = 0.3  # A candidate whose subject fits the article less than this is about something else.
# Between short texts a headline that fits this well is reason enough for a closer look.
HEADLINE_FIT, SNIPPET_WORDS = 0.6, 100
PAGE_FIT = 0.15  # And so is this little, under one URL or slug. One word in a long headline may be chance.


class Compared(NamedTuple):
    sides: Sides  # (pairs, 2)
    headers: Cells  # (bodies, HEADER_CELLS)


def compare(bodies: Sequence[bytes], pairs: NDArray[np.int64], explaining: bool = True) -> Compared:
    """`pairs` (pairs, 2) index `bodies` as (article, candidate), and are sorted by article.

    Unless `explaining`, only the pairs that are close are measured.
    """
    cells = np.frombuffer(b"".join(bodies), np.uint16)
    bounds = np.cumsum([0, *map(len, bodies)]) // cells.itemsize
    pairs, sides = np.array(pairs, np.int64, order="C"), np.zeros((len(pairs), 2), SIDE)
    marks, scratch = np.zeros((3, body.CELL_VALUES), np.uint8), np.zeros(SCRATCH_SHAPE, np.int32)
    _compare_samples(cells, bounds, pairs, sides, marks, explaining)
    _compare_closely(cells, bounds, pairs, sides, marks, scratch, negating_cells())
    return Compared(sides, cells[bounds[:-1, None] + np.arange(body.HEADER_CELLS)])


@kernel
def _compare_samples(
    cells: Cells, bounds: NDArray[np.int64], pairs: NDArray[np.int64], sides: Sides, marks: Marks, explaining: bool
) -> None:
    """Compare each article with all its candidates, and again without its boilerplate if they show any."""
    ranks, terms, other_ranks = marks[0], marks[1], marks[2]
    first = 0
    while first < len(pairs):
        last = first
        while last < len(pairs) and pairs[last, 0] == pairs[first, 0]:
            last += 1
        one = cells[bounds[pairs[first, 0]] : bounds[pairs[first, 0] + 1]]
        samples.mark_sample(one, ranks, samples.PRESENT)
        set_marks(one, terms, IN_LEAD)
        strangers = highest = second_highest = 0  # The last two are ceilings of the strangers' samples.
        for again in range(2):
            witnessed_to = second_highest
            for pair in range(first, last if not again or strangers >= samples.WITNESSES else first):
                other = cells[bounds[pairs[pair, 1]] : bounds[pairs[pair, 1] + 1]]
                ours, theirs = sides[pair, 0], sides[pair, 1]
                sample = one[one[body.SAMPLE_AT] : samples.cut_footer(one, ranks, witnessed_to, ours)]
                other_sample = other[other[body.SAMPLE_AT] : samples.cut_footer(other, ranks, witnessed_to, theirs)]
                ceiling = widen(min(one[body.CEILING], other[body.CEILING]))
                fit = samples.subject_fit(other, terms)
                shares_text = samples.may_match(sample, other_sample, ceiling, ranks)
                is_snippet = min(ours["words"], theirs["words"]) < SNIPPET_WORDS
                same_slug = one[body.PAGE] == other[body.PAGE] != 0 and fit >= PAGE_FIT
                ours["close"] = shares_text or (is_snippet and fit >= HEADLINE_FIT) or same_slug
                if ours["close"] or explaining:
                    samples.mark_sample(other, other_ranks, samples.PRESENT)
                    samples.count_shared(sample, ceiling, other_ranks, ours)
                    samples.count_shared(other_sample, ceiling, ranks, theirs)
                    samples.mark_sample(other, other_ranks, 0)
                if again:
                    ours["strangers"] = strangers
                elif shares_text and fit < STRANGER_FIT:
                    samples.witness(other, ranks)
                    ceiling, strangers = widen(other[body.CEILING]), strangers + 1
                    highest, second_highest = max(highest, ceiling), max(second_highest, min(highest, ceiling))
        samples.mark_sample(one, ranks, 0)
        set_marks(one, terms, 0)
        first = last


@kernel
def _compare_closely(
    cells: Cells,
    bounds: NDArray[np.int64],
    pairs: NDArray[np.int64],
    sides: Sides,
    marks: Marks,
    scratch: Numbers,
    negations: NDArray[np.bool_],
) -> None:
    """Compare the leads, headlines and figures of the pairs that are close."""
    for pair in range(len(pairs)):
        if not sides[pair, 0]["close"]:
            continue
        first, second, side = pairs[pair, 0], pairs[pair, 1], sides[pair]
        both = cells[bounds[first] : bounds[first + 1]], cells[bounds[second] : bounds[second + 1]]
        ends = lead_end(both[0], side[0]), lead_end(both[1], side[1])
        for us in range(2):
            compare_figures(both[us], both[1 - us], ends[us], marks[0], marks[1], side[us])
        for us in range(2):
            read_lead(both[us], both[1 - us], ends[us], scratch[us], scratch[2], scratch[3], marks[us], side[us])
        for us in range(2):
            one, other, terms, other_terms = both[us], both[1 - us], marks[us], marks[1 - us]
            compare_headlines(one, other, terms, other_terms, marks[2], negations, side[us])
            count_swaps(one, other, ends[us], scratch[us], scratch[1 - us], terms, other_terms, side[us])
        for us in range(2):
            set_marks(both[us], marks[us], 0)
