"""Measures pairs of stored sketches. `verdict.py` decides what the measurements mean.

Sets of 16-bit values are tables with a byte for every value. Whoever marks one clears it again.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from newsfold.stream.compiling import kernel
from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells, Marks, Side, Sides
from newsfold.stream.copies.leads import compare_leads

LEAST_CONTAINMENT = 0.25
SAMPLING_SLACK = 2  # Shingles. A small sample rules nothing out.
WITNESSES = 2  # Text is boilerplate once this many strangers have it.
STRANGER_OPENING = 0.5
STRANGER_HEADLINE = 0.3

_PRESENT, _COUNTED = 1, 2


@kernel()
def compare_all(
    cells: Cells,
    bounds: NDArray[np.int64],
    pairs: NDArray[np.int64],
    sides: Sides,
    marks: Marks,
    scratch: NDArray[np.int32],
) -> None:
    """Fill `sides` (pairs, 2), which is all zero. Body i is cells[bounds[i] : bounds[i + 1]].

    `marks` (3, CELL_VALUES) and `scratch` (`leads.SCRATCH_SHAPE`) are scratch space, all zero.
    """
    present, witnesses = marks[0], marks[2]
    first = 0
    while first < len(pairs):
        article, last, witnessed = pairs[first, 0], first, 0
        one = cells[bounds[article] : bounds[article + 1]]
        while last < len(pairs) and pairs[last, 0] == article:
            other = cells[bounds[pairs[last, 1]] : bounds[pairs[last, 1] + 1]]
            sides[last, 0]["words"], sides[last, 1]["words"] = one[body.HALF_WORDS] / 2, other[body.HALF_WORDS] / 2
            sides[last, 0]["hours"] = sides[last, 1]["hours"] = _hours_between(one, other)
            _compare_samples(one, other, sides[last], present, witnesses)
            if _may_match(sides[last, 0], sides[last, 1]):
                _compare_closely(one, other, sides[last], marks, scratch)
                witnessed += _are_strangers(sides[last, 0], sides[last, 1])
            last += 1
        if witnessed >= WITNESSES:
            _discount_boilerplate(one, cells, bounds, pairs[first:last], sides[first:last], marks)
        first = last


@register_jitable
def _discount_boilerplate(
    one: Cells, cells: Cells, bounds: NDArray[np.int64], pairs: NDArray[np.int64], sides: Sides, marks: Marks
) -> None:
    """Compare an article's samples with its candidates' again, without what the strangers among them have."""
    witnesses = marks[2]
    for pair in range(len(pairs)):
        if sides[pair, 0]["close"] and _are_strangers(sides[pair, 0], sides[pair, 1]):
            for rank in _sample(cells[bounds[pairs[pair, 1]] : bounds[pairs[pair, 1] + 1]]):
                witnesses[rank] = min(witnesses[rank] + 1, WITNESSES)
    for pair in range(len(pairs)):
        other = cells[bounds[pairs[pair, 1]] : bounds[pairs[pair, 1] + 1]]
        _compare_samples(one, other, sides[pair], marks[0], witnesses)
    witnesses[:] = 0


@register_jitable
def _may_match(one: Side, other: Side) -> bool:
    """Most candidates share a phrase or a dateline and no more, which their samples are enough to show."""
    return bool(one["shared"] + SAMPLING_SLACK >= LEAST_CONTAINMENT * min(one["sampled"], other["sampled"]))


@register_jitable
def _compare_closely(one: Cells, other: Cells, sides: Sides, marks: Marks, scratch: NDArray[np.int32]) -> None:
    sides[0]["close"] = sides[1]["close"] = 1
    compare_leads(one, other, sides, marks, scratch)
    figures, others = _figures(one), _figures(other)
    _compare_figures(figures, others, sides[0], marks[0], marks[1])
    _compare_figures(others, figures, sides[1], marks[0], marks[1])


@register_jitable
def _figures(sketch: Cells) -> Cells:
    return sketch[sketch[body.FIGURES_AT] : sketch[body.SAMPLE_AT]]


@register_jitable
def _sample(sketch: Cells) -> Cells:
    return sketch[sketch[body.SAMPLE_AT] :]


@register_jitable
def _clear(marks: Marks, values: Cells) -> None:
    for at in range(len(values)):
        marks[values[at]] = 0


@register_jitable
def _are_strangers(one: Side, other: Side) -> bool:
    """Whether a candidate is plainly about something else, so that text shared with it may be boilerplate."""
    if one["terms"] and other["terms"]:
        return bool(other["in_lead"] < STRANGER_HEADLINE * other["terms"])
    return bool(max(one["opening_shared"], other["opening_shared"]) < STRANGER_OPENING)


@register_jitable
def _minutes(sketch: Cells, at: int) -> int:
    return int(sketch[at + 1] * body.CELL_VALUES + sketch[at])


@register_jitable
def _hours_between(one: Cells, other: Cells) -> float:
    dated = _minutes(one, body.PUBLISHED) and _minutes(other, body.PUBLISHED)
    at = body.PUBLISHED if dated else body.ARRIVED
    return abs(_minutes(one, at) - _minutes(other, at)) / 60


@register_jitable
def _compare_samples(one: Cells, other: Cells, sides: Sides, present: Marks, witnesses: Marks) -> None:
    ceiling = min(one[body.CEILING], other[body.CEILING])
    ranks, others = _sample(one), _sample(other)
    for at in range(len(others)):
        present[others[at]] = _PRESENT
    _tally(ranks, ceiling, present, witnesses, sides[0])
    _tally(others, ceiling, present, witnesses, sides[1])
    _clear(present, others)
    sides[1]["shared"] = sides[0]["shared"]


@register_jitable
def _tally(ranks: Cells, ceiling: int, present: Marks, witnesses: Marks, side: Side) -> None:
    comparable = boilerplate = shared = 0
    for at in range(len(ranks)):
        counts, common = ranks[at] <= ceiling, witnesses[ranks[at]] == WITNESSES
        comparable += counts
        boilerplate += counts & common
        shared += counts & (not common) & present[ranks[at]]
    side["sampled"], side["shared"], side["boilerplate"] = comparable - boilerplate, shared, boilerplate


@register_jitable
def _compare_figures(figures: Cells, others: Cells, side: Side, places: Marks, values: Marks) -> None:
    for at in range(0, len(others), 2):
        places[others[at]] = values[others[at + 1]] = _PRESENT
    for at in range(0, len(figures), 2):
        place, value = figures[at], figures[at + 1]
        if values[value] == _PRESENT:
            side["same_figures"] += 1
            values[value] = _COUNTED
        elif values[value] != _COUNTED and places[place]:
            side["changed_figures"] += 1
            values[value] = _COUNTED
    _clear(places, others)
    _clear(values, others)
    _clear(values, figures)
