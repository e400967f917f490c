"""The layout of a stored sketch: an array of 16-bit cells.

    header    the cells named below
    headline  its tokens, cut to 16 bits
    lead      the first tokens of the text, likewise
    figures   for each of the first numbers: a hash of the two tokens before it, and a hash of its value
    sample    the text's lowest shingle hashes, as ranks

A change here or in how the cells are computed changes the stored format.
"""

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
