"""The layout of a stored sketch. Its body is an array of 16-bit cells:

    header    the cells named below
    headline  its tokens, cut to 16 bits
    lead      the first tokens of the text, likewise
    figures   for each of the first numbers: a hash of the two tokens before it, and a hash of its value
    sample    the text's lowest shingle hashes in the order of the text: each a rank, with QUOTED in its lowest bit

An article that is only a headline has the headline's core for its text. A change here, or in how the cells are
computed, changes the stored format.
"""

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.uint16]

# These take two cells each, low then high. Zero is none.
PUBLISHED = 0  # Minutes since EARLIEST_MINUTE.
RECEIVED = 2  # Likewise: the time on its message.
PAGE = 8  # A hash of its URL. The low cell stays when a page moves and keeps its slug.
DIGEST = 10  # A hash of its headline and whole text.

HALF_WORDS = 4  # The text's length, up to the most that a cell holds.
CEILING = 5  # The sample has every shingle whose cell is at most this.
KIND = 6
SITE = 7  # A hash of its source. Zero is none.
# Hashes of the words of the headline's core, and of a text that ends within the lead. Zero is none.
CORE_CHECK = 12
LEAD_CHECK = 13
SPELLING = 14  # A hash of its characters as they are written, which tells a reprint from the same words. Zero is none.
# Where each part begins. The headline follows the header; its core is what stands between a prefix and a suffix.
CORE_AT = 15
SUFFIX_AT = 16
LEAD_AT = 17
FIGURES_AT = 18
SAMPLE_AT = 19
HEADER_CELLS = 20

# The kinds. Format 1 has a number under 256 in that cell, by which its bodies are known.
WITH_TEXT = 256
HEADLINE_ONLY = 257

QUOTED = 1  # Two write-ups of one statement share what they quote, and copies share the rest too.
CELL_VALUES = 1 << 16
EARLIEST_MINUTE = -(1 << 30)  # Before the year 1, counted from 1970.

HEADLINE_TOKENS = 40
LEAD_TOKENS = 88
FIGURES = 12
SAMPLE_AIM = 124
SAMPLE_LIMIT = 2 * SAMPLE_AIM
MOST_CELLS = HEADER_CELLS + HEADLINE_TOKENS + LEAD_TOKENS + 2 * FIGURES + SAMPLE_LIMIT


def wide(headers: Cells, at: int) -> NDArray[np.int64]:
    """A two-cell field of each of `headers` (..., HEADER_CELLS)."""
    return headers[..., at + 1].astype(np.int64) << 16 | headers[..., at]
