"""Compares the numbers in two texts, by value and by place."""

from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells
from newsfold.stream.copies.measures import Marks, Side
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import widen
from newsfold.stream.text.tokens import CLASS_MASK, NUMBER

_PRESENT, _COUNTED = 1, 2


@kernel
def compare_figures(one: Cells, other: Cells, lead_end: int, places: Marks, values: Marks, side: Side) -> None:
    start, end = widen(one[body.FIGURES_AT]), widen(one[body.SAMPLE_AT])
    if lead_end < start:  # A footer begins within the lead, and the numbers from there on are the footer's.
        own = 0
        for at in range(widen(one[body.LEAD_AT]), lead_end):
            own += one[at] & CLASS_MASK == NUMBER
        end = min(end, start + 2 * own)
    _mark(other, places, values, _PRESENT)
    for at in range(start, end, 2):
        mark = values[one[at + 1]]
        side["figures"] += mark != _COUNTED
        side["same_figures"] += mark == _PRESENT
        side["changed_figures"] += mark == 0 and places[one[at]] != 0
        values[one[at + 1]] = _COUNTED
    _mark(other, places, values, 0)
    _mark(one, places, values, 0)


@kernel
def _mark(sketch: Cells, places: Marks, values: Marks, mark: int) -> None:
    for at in range(widen(sketch[body.FIGURES_AT]), widen(sketch[body.SAMPLE_AT]), 2):
        places[sketch[at]] = values[sketch[at + 1]] = mark
