"""The periodic pass: merges stories that have become one event, and moves articles that plainly belong elsewhere.

It only reads the log and proposes. The graph's commit is its one write, so a pass can be cut off or repeated.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from newsfold.state.graph.commit import StoryMerge, StoryMove
from newsfold.state.graph.stories import regroup, story_sizes, surviving_stories
from newsfold.state.namespace import Namespace
from newsfold.state.stories.log import StoryLog
from newsfold.state.stories.progress import regrouped_until, set_regrouped_until
from newsfold.stream.stories.meanings import Meanings
from newsfold.stream.stories.merging import Centroids, Mergeable, merges
from newsfold.stream.stories.moving import moves
from newsfold.stream.stories.notes import narrow_joiners
from newsfold.stream.stories.steps import story_ids, story_numbers

RECONSIDERED_STEPS = 5000  # An article may be moved until so many have come after it.


class Regrouper:
    def __init__(self, namespace: Namespace, log: StoryLog, threshold: float) -> None:
        self._namespace, self._log, self._threshold = namespace, log, threshold
        self._last_ends = log.ends

    def run(self, now: int, *, last: bool) -> int:
        """Look at what has changed, and return how many stories were merged away.

        A step is in the log before its batch is committed, so the next pass looks at it again, if there is one.
        """
        self._log.catch_up()
        ends, merged = self._log.ends, 0
        starts = regrouped_until(self._namespace, ends)
        for lane, (start, end) in enumerate(zip(starts, ends, strict=True)):
            if start < end:
                merged += self._regroup(lane, start, now)
        done = ends if last else np.clip(self._last_ends, starts, ends).tolist()
        if done != starts:
            set_regrouped_until(self._namespace, done)
        self._last_ends = ends
        return merged

    def _regroup(self, lane: int, start: int, now: int) -> int:
        log, window = self._log, self._log.windows[lane]
        merged = self._merge(Centroids(window, log.scratch, start, self._threshold), now)

        recent = [(end, notes) for end, notes in log.notes[lane] if end > start - RECONSIDERED_STEPS]
        ids, articles = narrow_joiners(recent, log.ends[lane])
        found = moves(window, log.scratch, articles, self._threshold, partial(_survivors, self._namespace))
        proposed = [StoryMove(ids[row], *story_ids(np.array(stories))) for row, *stories in found]
        regroup(self._namespace, now, moves=proposed)

        if encoded := [(end, notes) for end, notes in log.notes[lane] if notes.meanings]:
            merged += self._merge(Meanings(encoded, start), now)
        return merged

    def _merge(self, parts: Mergeable, now: int) -> int:
        ids = surviving_stories(self._namespace, story_ids(parts.stories))
        pairs = merges(parts, story_numbers(ids), np.array(story_sizes(self._namespace, ids)) > 0)
        return len(regroup(self._namespace, now, [StoryMerge(ids[one], ids[other]) for one, other in pairs]).merges)


def _survivors(namespace: Namespace, stories: NDArray[np.int64]) -> NDArray[np.int64]:
    return story_numbers(surviving_stories(namespace, story_ids(stories))).reshape(stories.shape)
