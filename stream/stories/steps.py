"""A step: a story's whole state after an article has started or joined it. An article alone is a story of one."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.text.counting import FEATURE_BITS

KEYWORDS = 48
# A keyword is its weight << FEATURE_BITS | its feature, so keywords sort by weight. A list of them runs from the
# heaviest down, is padded with zeros, and has a length of about UNIT or less.
UNIT = (1 << 32 - FEATURE_BITS) - 1
FEATURE_MASK = (1 << FEATURE_BITS) - 1

DAY = 86_400_000
UNKNOWN_DAY = -1_000_000.0  # Before the year 1.

_CORE = [
    ("story", "<i8"),
    ("article", "<i8"),  # The fingerprint of the article that took this step. It names the story that it starts.
    ("day", "<f4"),  # When the story's articles were published, on average.
    ("behind", "<f4"),  # How many steps before this one they came, on average.
    ("size", "<u4"),
    ("replaces", "<u4"),  # How many steps back the story's last one is, or 0.
    ("keywords", "<u4", KEYWORDS),  # The centroid.
]
_TRAITS = [
    ("source", "<u4"),  # A hash of the source of most of its articles, if there is one,
    ("majority", "<u4"),  # and by how many it leads all others together.
    ("routine", "<f4"),  # What raises the threshold for more from that source, on average.
    ("doubt", "<f4"),  # What missing dates raise it by, on average.
]
STEP = np.dtype(_CORE + _TRAITS)
CORE_BYTES = np.dtype(_CORE).itemsize  # Format 1 has no traits.


def story_ids(stories: NDArray[np.int64]) -> list[str]:
    """
    >>> story_ids(np.array([255, -1])), story_numbers(["s00000000000000ff", "sffffffffffffffff"]).tolist()
    (['s00000000000000ff', 'sffffffffffffffff'], [255, -1])
    """
    return ["s" + digits for digits in stories.astype(">i8").tobytes().hex(" ", 8).split()]


def story_numbers(ids: list[str]) -> NDArray[np.int64]:
    return np.frombuffer(bytes.fromhex("".join(id[1:] for id in ids)), ">i8").astype(np.int64)
