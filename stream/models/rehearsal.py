"""Keeps a classifier from forgetting the other labels while examples come in long runs of one.

Training sets are often fed a folder at a time. A model that learns from its errors then ends up favoring the
last folder, unless examples of the earlier ones are mixed back in.
"""

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from newsfold.stream.models.bags import Bags, Counts, pack, unpack

KEPT = 2_000  # Examples, shared evenly among the labels.
RUN = 8  # Examples of one label in a row.
REPEATS = 3  # Kept examples for each new one in a run,
MOST = 10  # but each no more than about this often at once.

Labels = NDArray[np.intp]


class Rehearsal(msgspec.Struct):
    bags: Bags = msgspec.field(default_factory=lambda: Bags(b"", b"", b""))
    labels: np.ndarray = msgspec.field(default_factory=lambda: np.zeros(0, np.intp))
    latest: np.ndarray = msgspec.field(default_factory=lambda: np.arange(1 - 2 * RUN, 0))

    def in_runs(self, labels: Labels) -> NDArray[np.bool_]:
        """Which of the next examples come soon after a run. An example's own label has no say, lest it bias the rest.

        >>> Rehearsal().in_runs(np.array([0] * 8 + [1, 2] * 5)).nonzero()[0].tolist()
        [8, 9, 10, 11, 12, 13, 14, 15]
        """
        recent = np.concatenate([self.latest, labels])
        self.latest = recent[1 - 2 * RUN :]
        before = sliding_window_view(recent[:-1], RUN)
        return np.asarray(sliding_window_view(before.min(axis=1) == before.max(axis=1), RUN).any(axis=1))

    def draw(self, in_runs: int, random: np.random.Generator) -> NDArray[np.intp]:
        """Which kept examples to learn beside this many new ones."""
        return random.integers(len(self.labels) or 1, size=min(REPEATS * in_runs, MOST * len(self.labels)))

    def keep(self, counts: Counts, labels: Labels) -> None:
        """Keep each label's latest examples."""
        both = np.concatenate([self.labels, labels])
        known = np.unique(both)
        rows = np.sort(np.concatenate([np.flatnonzero(both == label)[-(KEPT // len(known)) :] for label in known]))
        old, new = rows[rows < len(self.labels)], rows[rows >= len(self.labels)] - len(self.labels)
        parts = pack(unpack([self.bags])[old]), pack(counts[new])
        self.bags, self.labels = pack(unpack(parts)), both[rows]
