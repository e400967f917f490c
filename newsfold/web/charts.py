"""The figures behind a story's small chart."""

import itertools
from datetime import datetime
from typing import NamedTuple

from newsfold.state.namespace import Namespace
from newsfold.state.queries.stories import story_sizes
from newsfold.stream.clock import EPOCH, MILLISECOND, iso

BARS = 24
SECOND = 1000


class Chart(NamedTuple):
    start: str
    end: str
    counts: list[int]  # Articles published in each of BARS equal periods.


def growth_chart(namespace: Namespace, story_id: str, start: int, end: int) -> Chart:
    edges = [start + (end - start) * bar // BARS for bar in range(BARS)]
    sizes = story_sizes(namespace, story_id, [*edges, end + SECOND])  # `end` may have lost its milliseconds.
    return Chart(iso(start), iso(end), [after - before for before, after in itertools.pairwise(sizes)])


def milliseconds(time: str) -> int:
    return (datetime.fromisoformat(time) - EPOCH) // MILLISECOND
