"""The open stories: a ring of the latest steps that stories took, and an index from keywords into it.

Each article that starts or moves a story is one step, which holds the story's whole state after it. So workers
that append the same steps hold the same stories, and the oldest steps can be dropped at any time.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import scramble
from newsfold.stream.stories.steps import FEATURE_MASK, STEP

LIVE, BACKFILL = 0, 1  # The two windows. An article may join a story of either.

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

    @property
    def start(self) -> int:
        """The number of the oldest open step."""
        return int(max(self.span[FIRST], self.span[END] - len(self.steps)))

    def slots_since(self, number: int) -> NDArray[np.int64]:
        return np.arange(max(number, self.start), self.span[END]) % len(self.steps)

    def latest(self, field: str, count: int) -> NDArray[np.float32]:
        """A field of the last open steps."""
        found: NDArray[np.float32] = self.steps[field][self.slots_since(self.span[END] - count)]
        return found

    def stories_at(self, slots: NDArray[np.int64]) -> NDArray[np.void]:
        """Copies of these steps, with `behind` counted from the window's end."""
        stories = self.steps[slots]
        stories["behind"] += (self.span[END] - 1 - slots) % len(self.steps)
        return stories


@kernel
def key_of(keyword: int, period: int) -> int:
    return scramble(period * (FEATURE_MASK + 1) + (keyword & FEATURE_MASK))


@kernel
def locate(key: int, buckets: int) -> tuple[int, int]:
    """A key's bucket, and the tag that tells its postings from most others there."""
    return key >> 31 & buckets - 1, key >> 56 & 0xFF or 1


@kernel
def steps_after(slot: int, end: int, size: int) -> int:
    """How many steps have come since the one in `slot`."""
    return (end - 1 - slot) % size


@kernel
def extend(window: Window, steps: NDArray[np.void]) -> None:
    """Append steps, over the oldest."""
    ring, replaced, buckets, span = window
    for step in steps:
        slot, old_slot = span[END] % len(ring), -1
        if 0 < step["replaces"] < len(ring):
            old_slot = (span[END] - step["replaces"]) % len(ring)
            replaced[old_slot] = True
        ring[slot], replaced[slot] = step, False
        span[END] += 1
        for listing in range(-1, 2 * LISTED_KEYWORDS):  # First under its fingerprint, to know a repeated article.
            key = step["article"]
            if listing >= 0:
                keyword = step["keywords"][listing >> 1]
                if not keyword:
                    break
                key = key_of(keyword, math.floor(step["day"] / PERIOD_DAYS) if listing & 1 else ALL_TIME)
            bucket, tag = locate(key, len(buckets))
            posting = tag << SLOT_BITS | slot
            for place in range(BUCKET_DEPTH):
                posting, buckets[bucket, place] = buckets[bucket, place], posting
                # Stopping at the story's old posting keeps a busy story from filling the bucket.
                if posting == tag << SLOT_BITS | old_slot and listing >= 0:
                    break
