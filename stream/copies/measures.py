"""What is measured of each article of a pair, against the other.

A term is a word, a number or two adjacent signs. Two signs count as half a word, and a small word as a quarter.
"""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import widen
from newsfold.stream.text.tokens import CAPITALIZED, CLASS_MASK, SIGN, SMALL_WORD

MEASURES = (
    "close",  # 1 if the pair was not ruled out, so that more than the samples was measured.
    "strangers",  # Candidates about something else that share much of the article's text.
    "words",  # Without a footer that strangers have too. Nothing below counts that footer.
    "footer_words",
    # Its sample of shingles, as far as the two samples can be compared:
    "sampled",
    "shared",  # those that the other has;
    "boilerplate",  # those of the shared ones that strangers have too;
    "breaks",  # the places where a shared one follows an unshared one, or the reverse;
    "own_start",  # the unshared ones before the first shared one;
    "own_end",  # those after the last;
    "own_run",  # the longest run of unshared ones between;
    "shared_early",  # the share of its first third that is shared;
    "shared_late",  # the same of its last third;
    "quoted",  # those within quotation marks;
    "shared_quoted",  # the shared ones among those.
    # Distinct numbers among its first:
    "figures",
    "same_figures",  # those that the other has too;
    "changed_figures",  # those that the other lacks, in a place where it has another.
    # Its lead:
    "lead_shared",  # the share of it that is in passages of the other's lead;
    "opening_shared",  # the same for its first 20 words;
    "lead_terms_shared",  # the share of its terms that the other has, in any order;
    "own_terms_shared",  # the same of the terms outside those passages, but for small words;
    "passage_words",  # the longest passage that the leads share;
    "passage_offset",  # words before that passage;
    "own_names",  # capitalized words that the other lacks.
    # Places amid shared text where each of the two has:
    "swaps",  # a few words of its own;
    "swapped_topics",  # a word of its headline that the other headline lacks;
    "swapped_subjects",  # a word of its headline that the other lead lacks too;
    "swapped_names",  # a name that the other lacks;
    "replaced",  # one name alone, which is in its headline if it has one. The other may have the same cell elsewhere.
    # Distinct terms in its headline's core:
    "terms",
    "in_headline",  # those in the other's headline;
    "in_lead",  # those in the other's lead;
    "in_other",  # those in either;
    "in_preamble",  # those in the other's own text, before any long shared passage;
    "in_own_lead",
    "novel",  # those, but for numbers, that the other lacks;
    "own_subjects",  # the novel ones that its own lead repeats;
    "own_numbers",  # the numbers that the other's headline lacks.
    # Words of that core:
    "same_start",  # those with which both cores begin;
    "differing",  # those between what both begin with and what both end with;
    "missing",  # those that the other's headline lacks, with signs taken one by one;
    "in_order",  # those that follow the same token in the other's headline, as a share;
    "negations",  # those that deny, and that the other's headline lacks.
    # Terms of its headline that the other lacks:
    "own_prefix",
    "own_suffix",
    "affix_subjects",  # those of the two kinds above that its own lead repeats;
    "affix_numbers",  # the numbers among them.
    "look_alike",  # 1 if other words have given the two the same cells, in the headline's core or in the lead.
)
SIDE = np.dtype([(name, np.float32) for name in MEASURES])
Side = np.void
Sides = NDArray[np.void]
Marks = NDArray[np.uint8]  # A byte for each value that a cell can hold. Whoever sets one clears it again.

NO_TERM = 0
# The marks of a term: where in an article it occurs.
IN_HEADLINE, IN_LEAD, IN_PREAMBLE, REPEATED, COUNTED = 1, 2, 4, 8, 16


@kernel
def term_at(sketch: Cells, at: int) -> int:
    """The term that ends at a token of the headline or the lead."""
    token, last = widen(sketch[at]), widen(sketch[at - 1])
    if token & CLASS_MASK != SIGN:
        return token & ~CAPITALIZED
    if last & CLASS_MASK != SIGN or at == body.HEADER_CELLS or at == sketch[body.LEAD_AT]:
        return NO_TERM
    return token + last * 40503 + (last >> 8 << 2) & (body.CELL_VALUES - 1 - CLASS_MASK)


@kernel
def weight(term: int) -> float:
    kind = term & CLASS_MASK
    return 0.0 if term == NO_TERM else 0.25 if kind == SMALL_WORD else 0.5 if kind == SIGN else 1.0


@kernel
def set_marks(sketch: Cells, marks: Marks, mark: int) -> None:
    """Give every term of the headline and the lead one mark."""
    for at in range(body.HEADER_CELLS, widen(sketch[body.FIGURES_AT])):
        marks[term_at(sketch, at)] = mark
