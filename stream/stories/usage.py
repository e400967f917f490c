"""How widely each stem is used: in its article's language, and by its article's source."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from newsfold.stream.stories.stems import Stems
from newsfold.stream.text.weights import FrequencyTable
from newsfold.stream.text.words import FEATURES

# Counts halve at this many articles. There are far more pairs of a source and a stem than of a language and a stem,
# so they fade sooner, or they would fill their table.
LANGUAGE_MEMORY, SOURCE_MEMORY = 60_000, 8_000


class Usage(NamedTuple):
    holding: NDArray[np.float32]  # By stem: the share of all articles that are of its article's group and hold it.
    group: NDArray[np.float32]  # By article: the share of all articles that are of its group.
    articles: float  # How many articles those are shares of.


class Groups:
    """A batch's stems as cells of a table that counts each group of articles, such as a language, apart."""

    def __init__(self, stems: Stems, names: Sequence[str]) -> None:
        numbers = {name: xxh3_64_intdigest(name.encode()) % FEATURES for name in set(names)}
        self._own = np.array([numbers[name] for name in names], np.int32)  # The cell that counts all its articles.
        self._sizes = np.diff(stems.bounds)
        self._cells = stems.features ^ self._own.repeat(self._sizes)

    def cells(self, rows: NDArray[np.bool_]) -> NDArray[np.int32]:
        """Those that the marked articles count towards."""
        return np.concatenate([self._cells[rows.repeat(self._sizes)], self._own[rows]])

    def usage(self, table: FrequencyTable) -> Usage:
        return Usage(table.shares(self._cells), table.shares(self._own), float(table.articles.max()))
