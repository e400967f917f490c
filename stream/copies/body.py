"""The layout of a stored sketch, and of what is measured when two are compared.

A sketch's body is an array of 16-bit cells:

    header    the cells named below
    headline  its tokens, cut to 16 bits
    lead      the first tokens of the text, likewise
    figures   for each of the first numbers: a hash of the two tokens before it, and a hash of its value
    sample    the text's lowest shingle hashes, as ranks

A change here or in how the cells are computed changes the stored format.
"""

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.uint16]
Marks = NDArray[np.uint8]  # A byte for each value that a cell can hold.

PUBLISHED = 0  # Two cells each, low then high: minutes since EARLIEST_MINUTE. Zero is no date.
ARRIVED = 2
HALF_WORDS = 4  # The text's length, up to the most that a cell holds.
CEILING = 5  # The sample has every shingle whose rank is at most this.
LEAD_AT = 6  # Where each part begins. The headline follows the header.
FIGURES_AT = 7
SAMPLE_AT = 8
HEADER_CELLS = 9

CELL_VALUES = 1 << 16
EARLIEST_MINUTE = -(1 << 30)  # Before the year 1, counted from 1970.

HEADLINE_TOKENS = 40
LEAD_HALF_WORDS = 176
FIGURES = 20
SAMPLE_AIM = 128
SAMPLE_LIMIT = 2 * SAMPLE_AIM
MOST_CELLS = HEADER_CELLS + HEADLINE_TOKENS + LEAD_HALF_WORDS + 2 * FIGURES + SAMPLE_LIMIT

# What is measured of each article of a pair, against the other.
MEASURES = (
    "words",
    "hours",  # Between the two.
    "sampled",  # Shingles in its sample, as far as the two samples can be compared.
    "shared",  # Those of them that the other has.
    "boilerplate",  # Shingles left out of both counts, because unrelated articles have them.
    "close",  # 1 if the samples did not rule the pair out, so that all that follows was measured.
    "same_figures",  # Distinct numbers that the other has too.
    "changed_figures",  # Distinct numbers that the other lacks, in a place where it has another.
    "lead_shared",  # The share of its lead that is in the other's lead.
    "opening_shared",  # The same for its first 20 words.
    "passage_words",  # The longest passage that the leads share.
    "passage_offset",  # Words before that passage.
    "terms",  # Distinct terms in its headline. Small words count a quarter.
    "same_start",  # Those of them with which both headlines begin.
    "in_other",  # Those in the other's headline or lead.
    "in_headline",  # Those in the other's headline.
    "in_lead",  # Those in the other's lead.
    "in_preamble",  # Those in the other's own text, before any long shared passage.
    "novel",  # Those, but for numbers, that the other lacks.
    "own_subjects",  # The novel ones that its own lead repeats.
    # Places amid shared text where each of the two has:
    "swapped_topics",  # a word of its headline that the other headline lacks;
    "swapped_subjects",  # a word of its headline that the other lead lacks too;
    "swapped_names",  # a name that the other lacks.
)
SIDE = np.dtype([(name, np.float32) for name in MEASURES])
Side = np.void
Sides = NDArray[np.void]
