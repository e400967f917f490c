"""Stories that are the same on every worker.

Redis holds a log of the steps that stories took, and each worker holds an index of it. A worker takes a turn,
reads the steps that it lacks, places its batch, and appends the steps that this made.
"""

import secrets
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Argument, Script
from newsfold.state.stories.keeping import LOG_FILES
from newsfold.stream.articles.article import Article
from newsfold.stream.stories.placing import BACKFILL, LIVE, Placements, Scratch, place
from newsfold.stream.stories.profiles import DAY, profiles
from newsfold.stream.stories.settings import StorySettings
from newsfold.stream.stories.window import END, FIRST, STEP, Window, extend
from newsfold.stream.text.words import Terms

ARTICLES_PER_TURN = 1000
# A turn takes some milliseconds. This is how long a worker that dies in one holds up the others. One that overruns
# its turn asks for twice as long, so that it gets through in the end.
TURN_MILLISECONDS, LONGEST_TURN_MILLISECONDS = 1000, 32_000
WAIT_SECONDS = 0.001

_TAKE_TURN = Script(*LOG_FILES, "stories/turn.lua", grows=True)
_APPEND = Script(*LOG_FILES, "stories/append.lua")  # Never refused, since that would cost a reload.
_GRANTED, _BUSY = 1, 0
_START = b"0-0"
_UNKNOWN = b"0-1"  # No entry has this id, so a worker that claims it is told to reload.


class Stories:
    def __init__(self, namespace: Namespace, settings: StorySettings) -> None:
        self._namespace = namespace
        self._settings = settings
        self._worker = secrets.token_hex(8)
        self._windows = [Window.empty(settings.story_window) for _ in (LIVE, BACKFILL)]
        self._last_ids = [_START, _START]
        self._scratch = Scratch.empty(settings.story_window)

    def assign(
        self,
        terms: Terms,
        vectors: "csr_array[np.float32]",
        articles: Sequence[Article],
        learn: NDArray[np.bool_],
        now: int,
    ) -> list[str | None]:
        """A story id for each article. One that is not to `learn` from leaves the story that it joins as it was."""
        batch, ids = profiles(terms, vectors, articles, now), list[str | None]()
        size = min(ARTICLES_PER_TURN, self._settings.story_window)
        for start in range(0, len(batch), size):
            part, milliseconds = slice(start, start + size), TURN_MILLISECONDS
            while (found := self._try_turn(terms, batch[part], learn[part], now, milliseconds)) is None:
                milliseconds = min(2 * milliseconds, LONGEST_TURN_MILLISECONDS)
            ids += found
        return ids

    def _try_turn(
        self, terms: Terms, batch: NDArray[np.void], learn: NDArray[np.bool_], now: int, milliseconds: int
    ) -> list[str] | None:
        self._take_turn(milliseconds)
        windows = (self._windows[LIVE], self._windows[BACKFILL])
        ends = [int(window.span[END]) for window in windows]
        # Until Redis has the new steps too, the windows match no entry of the log, whatever fails meanwhile.
        seen, self._last_ids = self._last_ids, [_UNKNOWN, _UNKNOWN]
        placements = place(windows, self._scratch, batch, learn, now / DAY, float(self._settings.story_threshold))
        digits = placements.stories.astype(">i8").tobytes().hex(" ", 8)
        ids = ["s" + story for story in digits.split()]

        arguments: list[Argument] = [self._worker, now, self._settings.story_window]
        last_ids = []
        for window, end, last_id in zip(windows, ends, seen, strict=True):
            steps = window.since(end).tobytes()
            last_ids.append(b"%d-%d" % (window.span[END], secrets.randbits(63)) if steps else last_id)
            arguments += [last_id, last_ids[-1], steps]
        if not self._namespace.run(_APPEND, arguments + _joined(ids, placements, terms)):
            return None
        self._last_ids = last_ids
        return ids

    def _take_turn(self, milliseconds: int) -> None:
        while True:
            status, *lanes = self._namespace.run(_TAKE_TURN, [self._worker, milliseconds, *self._last_ids])
            for lane, (drop, first, last_id, entries) in enumerate(lanes):
                if drop:
                    self._windows[lane] = Window.empty(self._settings.story_window)
                window = self._windows[lane]
                if entries:
                    steps = np.frombuffer(bytearray().join(entries), STEP)
                    window.span[END] = int(last_id.partition(b"-")[0]) - len(steps)
                    extend(window, steps)
                window.span[FIRST], self._last_ids[lane] = first, last_id
            if status == _GRANTED:
                return
            if status == _BUSY:
                time.sleep(WAIT_SECONDS)


def _joined(ids: list[str], placements: Placements, terms: Terms) -> list[Argument]:
    """Each story that was joined, followed by its new top terms, if any."""
    joined = dict.fromkeys((ids[row] for row in np.flatnonzero(placements.joined).tolist()), "")
    is_name = placements.names >= 0
    words, ends = terms.spell_entries(placements.names[is_name]), is_name.sum(axis=1).cumsum().tolist()
    for row in np.flatnonzero(is_name[:, 0]).tolist():
        joined[ids[row]] = " ".join(words[ends[row - 1] if row else 0 : ends[row]])
    return [part for pair in joined.items() for part in pair]
