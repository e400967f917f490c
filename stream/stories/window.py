"""The open stories: a ring of the latest steps that stories took, and an index from keywords into it.

Each article that starts or moves a story is one step, which holds the story's whole state after it. So workers
that append the same steps hold the same stories, and the oldest steps can be dropped at any time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.compiling import kernel
from newsfold.stream.stories.profiles import FEATURE_MASK, KEYWORDS
from newsfold.stream.text.kernels import scramble

STEP = np.dtype(
    [
        ("story", "<i8"),
        ("article", "<i8"),  # The fingerprint of the article that took this step.
        ("day", "<f4"),  # When the story's articles were published, on average.
        ("behind", "<f4"),  # How many steps before this one they came, on average.
        ("size", "<u4"),
        ("replaces", "<u4"),  # How many steps back the story's last one is, or 0.
        ("keywords", "<u4", KEYWORDS),  # The centroid.
    ]
)

# A story is listed under each of its first keywords twice: for all time, and for its period, where it stays
# in reach however much news of other dates comes later.
LISTED_KEYWORDS = 10
PERIOD_DAYS = 4
ALL_TIME = -1000_003  # A period in which nothing was published.
BUCKET_DEPTH = 8
# A bucket holds its newest postings. A posting is a tag of its key << SLOT_BITS | a slot of the ring.
SLOT_BITS = 24
SLOT_MASK = (1 << SLOT_BITS) - 1

FIRST, END = 0, 1  # The places of `Window.span`.


class Window(NamedTuple):
    steps: NDArray[np.void]  # Step number n is in slot n % len(steps).
    replaced: NDArray[np.bool_]  # By slot: a later step of the same story follows.
    buckets: NDArray[np.uint32]  # (a power of two, BUCKET_DEPTH)
    span: NDArray[np.int64]  # The number of the first step that has not expired, and of the next to come.

    @classmethod
    def empty(cls, size: int) -> "Window":
        buckets = np.zeros((2 << size.bit_length(), BUCKET_DEPTH), np.uint32)
        return cls(np.zeros(size, STEP), np.zeros(size, np.bool_), buckets, np.zeros(2, np.int64))

    def since(self, number: int) -> NDArray[np.void]:
        return self.steps.take(np.arange(number, self.span[END]), mode="wrap")


@kernel(inline=True)
def key_of(keyword: int, period: int) -> int:
    return scramble(period * (FEATURE_MASK + 1) + (keyword & FEATURE_MASK))


@kernel(inline=True)
def locate(key: int, buckets: int) -> tuple[int, int]:
    """A key's bucket, and the tag that tells its postings from most others there."""
    return key >> 31 & buckets - 1, key >> 56 & 0xFF or 1


@kernel(inline=True)
def steps_after(slot: int, end: int, size: int) -> int:
    """How many steps have come since the one in `slot`."""
    return (end - 1 - slot) % size


@kernel()
def extend(window: Window, steps: NDArray[np.void]) -> None:
    """Append steps, over the oldest."""
    ring, replaced, buckets, span = window
    keys = np.empty(1 + 2 * LISTED_KEYWORDS, np.int64)
    for step in steps:
        slot, old_slot = span[END] % len(ring), -1
        if 0 < step["replaces"] < len(ring):
            old_slot = (span[END] - step["replaces"]) % len(ring)
            replaced[old_slot] = True
        ring[slot], replaced[slot] = step, False
        span[END] += 1
        keys[0], listed = step["article"], 1
        for keyword in step["keywords"][:LISTED_KEYWORDS]:
            keys[listed], keys[listed + 1] = key_of(keyword, ALL_TIME), key_of(keyword, int(step["day"] // PERIOD_DAYS))
            listed += 2 * (keyword != 0)
        for key in keys[:listed]:
            bucket, tag = locate(key, len(buckets))
            posting = tag << SLOT_BITS | slot
            for place in range(BUCKET_DEPTH):
                posting, buckets[bucket, place] = buckets[bucket, place], posting
                # Stopping at the story's old posting keeps a busy story from filling the bucket.
                if posting == tag << SLOT_BITS | old_slot and key != keys[0]:
                    break
