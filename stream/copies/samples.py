"""Compares two articles' samples of shingles, and finds the boilerplate in them.

Boilerplate needs no list and no storage. Pages that share a footer land in the same buckets, so an article's other
candidates, the strangers among them, show which of its text is common.
"""

from newsfold.stream.copies import body
from newsfold.stream.copies.body import QUOTED, Cells
from newsfold.stream.copies.measures import Marks, Side, term_at, weight
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import widen

# The mark of a rank in an article's sample is PRESENT, and one more for each stranger that has it, up to COMMON.
PRESENT, COMMON = 1, 3
WITNESSES = COMMON - PRESENT

LEAST_CONTAINMENT = 0.3
SAMPLING_SLACK = 1.5  # Shingles. A small sample rules nothing out.
OPENING_TOKENS = 16
OWN_TEXT_COST = 3  # A footer is the tail in which common shingles outnumber the others by this much.
LEAST_FOOTER_HALF_WORDS = 24


@kernel
def mark_sample(sketch: Cells, marks: Marks, mark: int) -> None:
    for cell in sketch[widen(sketch[body.SAMPLE_AT]) :]:
        marks[cell | QUOTED] = mark


@kernel
def count_shared(sample: Cells, ceiling: int, other_marks: Marks, side: Side) -> None:
    """Measure the sample as far as `ceiling`."""
    sampled = shared = common = breaks = run = longest = first = quoted = shared_quoted = 0
    early = early_shared = not_late = not_late_shared = 0
    for at in range(len(sample)):
        if sample[at] > ceiling:
            continue
        mark, quoted = other_marks[sample[at] | QUOTED], quoted + (sample[at] & QUOTED)
        if mark:
            shared_quoted += sample[at] & QUOTED
            first, longest = first if shared else run, max(longest, run if shared else 0)
            breaks, run = breaks + (run > 0), 0
            shared, common = shared + 1, common + (mark == COMMON)
        else:
            breaks, run = breaks + (run == 0 and shared > 0), run + 1
        sampled += 1
        if 3 * at < len(sample):
            early, early_shared = sampled, shared
        if 3 * at < 2 * len(sample):
            not_late, not_late_shared = sampled, shared
    side["sampled"], side["shared"], side["boilerplate"], side["breaks"] = sampled, shared, common, breaks
    side["own_start"], side["own_end"], side["own_run"] = first if shared else run, run, longest
    side["shared_early"] = early_shared / max(early, 1)
    side["shared_late"] = (shared - not_late_shared) / max(sampled - not_late, 1)
    side["quoted"], side["shared_quoted"] = quoted, shared_quoted


@kernel
def may_match(sample: Cells, other_sample: Cells, ceiling: int, marks: Marks) -> bool:
    """Most candidates share a phrase or a dateline and no more, which a quick count is enough to show."""
    sampled = other_sampled = shared = 0
    for at in range(len(sample)):
        sampled += sample[at] <= ceiling
    for at in range(len(other_sample)):
        counts = other_sample[at] <= ceiling
        other_sampled, shared = other_sampled + counts, shared + (counts & (marks[other_sample[at] | QUOTED] != 0))
    return shared + SAMPLING_SLACK >= LEAST_CONTAINMENT * min(sampled, other_sampled)


@kernel
def subject_fit(sketch: Cells, other_terms: Marks) -> float:
    """The share of its headline's terms, or else of its first, that the other article has."""
    start, end = widen(sketch[body.CORE_AT]), widen(sketch[body.SUFFIX_AT])
    if start == end:
        start = widen(sketch[body.LEAD_AT])
        end = min(start + OPENING_TOKENS, widen(sketch[body.FIGURES_AT]))
    total = found = 0.0
    for at in range(start, end):
        term = term_at(sketch, at)
        total += weight(term)
        found += weight(term) * (other_terms[term] != 0)
    return found / total if total else 1.0


@kernel
def witness(stranger: Cells, marks: Marks) -> None:
    for at in range(widen(stranger[body.SAMPLE_AT]), len(stranger)):
        marks[stranger[at] | QUOTED] += 0 < marks[stranger[at] | QUOTED] < COMMON


@kernel
def cut_footer(sketch: Cells, marks: Marks, witnessed_to: int, side: Side) -> int:
    """Returns where the sample's own text ends. Of ranks above `witnessed_to`, the strangers' samples say nothing."""
    start, end = widen(sketch[body.SAMPLE_AT]), len(sketch)
    cut, score, best = end, 0, 0
    for at in range(end - 1, start - 1 if witnessed_to else end, -1):
        if sketch[at] <= witnessed_to:
            score += 1 if marks[sketch[at] | QUOTED] == COMMON else -OWN_TEXT_COST
        if score > best or (score == best > 0 and at == start):
            cut, best = at, score
    half_words = widen(sketch[body.HALF_WORDS])
    footer = half_words * (end - cut) / max(end - start, 1)
    if cut == start or footer < LEAST_FOOTER_HALF_WORDS:  # A footer follows something.
        cut, footer = end, 0.0
    side["words"], side["footer_words"] = (half_words - footer) / 2, footer / 2
    return cut
