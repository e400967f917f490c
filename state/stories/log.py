"""Stories that are the same on every worker.

Redis holds a log of the steps that stories took, and each worker holds an index of it. A worker takes a turn,
reads the steps that it lacks, places its batch, and appends the steps that this made.
"""

import secrets
import time
from collections import deque
from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsfold.state.connection import Client
from newsfold.state.scripts import Argument, Script
from newsfold.state.stories.keeping import LOG_FILES
from newsfold.stream.stories.matching import Scratch
from newsfold.stream.stories.notes import Notes
from newsfold.stream.stories.steps import CORE_BYTES, STEP
from newsfold.stream.stories.window import BACKFILL, END, FIRST, LIVE, Window, extend

WAIT_SECONDS = 0.001
NOTED_STEPS = 100_000  # Of each window, the last so many have their notes at hand.

_READ = Script(*LOG_FILES, "stories/read.lua")
_TAKE_TURN = Script(*LOG_FILES, "stories/read.lua", grows=True)
_APPEND = Script(*LOG_FILES, "stories/append.lua")  # Never refused, since that would cost a reload.
_CURRENT, _BUSY = 1, 0
_START = b"0-0"
_UNKNOWN = b"0-1"  # No entry has this id, so a worker that claims it is told to reload.
_LANES = (LIVE, BACKFILL)

_decode_notes = msgspec.msgpack.Decoder(Notes).decode


class StoryLog:
    """One thread's copy of the log."""

    def __init__(self, client: Client, prefix: str, size: int) -> None:
        self._client, self._prefix, self._size = client, prefix, size
        self._worker = secrets.token_hex(8)
        self._last_ids = self._seen = [_START, _START]
        self._turn_ends = [0, 0]
        self._format_1_ends = [0, 0]
        self.windows = [Window.empty(size) for _ in _LANES]
        self.notes = [deque[tuple[int, Notes]]() for _ in _LANES]  # Each after the number of the step that it ends at.
        self.scratch = Scratch.empty(size)

    @property
    def ends(self) -> list[int]:
        return [int(window.span[END]) for window in self.windows]

    @property
    def has_format_1(self) -> bool:
        """Whether any step that format 1 wrote is still open."""
        return any(end > window.start for end, window in zip(self._format_1_ends, self.windows, strict=True))

    def catch_up(self) -> None:
        """Read what is new, without holding any other worker up."""
        self._read(_READ, 0)

    def take_turn(self, milliseconds: int) -> None:
        """Read what is new, and have the others wait so long for `append`. The windows may be extended until then."""
        self._read(_TAKE_TURN, milliseconds)
        self._turn_ends = self.ends
        # Until Redis has the new steps too, the windows match no entry of the log, whatever fails meanwhile.
        self._seen, self._last_ids = self._last_ids, [_UNKNOWN, _UNKNOWN]

    def turn_slots(self, lane: int) -> NDArray[np.int64]:
        """Of the steps that this turn has added."""
        return self.windows[lane].slots_since(self._turn_ends[lane])

    def append(self, notes: Sequence[Notes], now: int) -> bool:
        """End the turn. False if it had run out and another worker has appended: then nothing of it counts."""
        arguments: list[Argument] = [self._worker, now, self._size]
        last_ids = []
        for lane, end in enumerate(self.ends):
            steps = self.windows[lane].steps[self.turn_slots(lane)].view(np.uint8).reshape(-1, STEP.itemsize)
            last_ids.append(b"%d-%d" % (end, secrets.randbits(63)) if len(steps) else self._seen[lane])
            arguments += [self._seen[lane], last_ids[-1], steps[:, :CORE_BYTES].tobytes()]
            arguments += [steps[:, CORE_BYTES:].tobytes(), msgspec.msgpack.encode(notes[lane])]
        if not _APPEND(self._client, self._prefix, arguments):
            return False
        self._last_ids = last_ids
        for lane, end in enumerate(self.ends):
            self._keep(lane, end, notes[lane])
        return True

    def _read(self, script: Script, milliseconds: int) -> None:
        while True:
            status, *lanes = script(self._client, self._prefix, [self._worker, milliseconds, *self._last_ids])
            for lane, (drop, first, entries) in enumerate(lanes):
                if drop:
                    self.windows[lane], self._format_1_ends[lane] = Window.empty(self._size), 0
                    self._last_ids[lane] = _START
                    self.notes[lane].clear()
                for entry in entries:
                    self._take(lane, *entry)
                self.windows[lane].span[FIRST] = first
            if status == _CURRENT:
                return
            if status == _BUSY:
                time.sleep(WAIT_SECONDS)

    def _take(self, lane: int, id: bytes, cores: bytes, traits: bytes = b"", notes: bytes = b"") -> None:
        end, steps = int(id.partition(b"-")[0]), np.zeros((len(cores) // CORE_BYTES, STEP.itemsize), np.uint8)
        steps[:, :CORE_BYTES] = np.frombuffer(cores, np.uint8).reshape(len(steps), -1)
        if traits:
            steps[:, CORE_BYTES:] = np.frombuffer(traits, np.uint8).reshape(len(steps), -1)
            self._keep(lane, end, _decode_notes(notes))
        else:
            self._format_1_ends[lane] = end
        self.windows[lane].span[END] = end - len(steps)
        extend(self.windows[lane], steps.view(STEP).reshape(-1))
        self._last_ids[lane] = id

    def _keep(self, lane: int, end: int, notes: Notes) -> None:
        kept = self.notes[lane]
        if notes.ids or notes.meanings:
            kept.append((end, notes))
        while kept and kept[0][0] <= max(end - NOTED_STEPS, self.windows[lane].start):
            kept.popleft()
