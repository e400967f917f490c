"""One row for each story, summed up from its articles' rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.articles import UNDATED, ArticleColumns
from newsfold.state.catalog.columns import Columns

NEVER = np.iinfo(np.int64).max
VOTED = ("label", "topic", "language")  # A story's is that of most of its articles.


class StoryColumns(Columns):
    """A story's row is its code. Row 0, which stands for no story, stays empty."""

    size: NDArray[np.int64]
    sources: NDArray[np.int64]
    label: NDArray[np.int32]
    topic: NDArray[np.int32]
    language: NDArray[np.int32]
    first: NDArray[np.int64]  # The earliest publication, or NEVER.
    last: NDArray[np.int64]  # The latest, or UNDATED.
    time: NDArray[np.int64]  # The latest of its articles' times.
    sequence: NDArray[np.int64]  # Of its last article to arrive.

    def __init__(self, articles: ArticleColumns) -> None:
        super().__init__(
            **dict.fromkeys(["size", "sources", "first", "last", "time", "sequence"], np.int64),
            **dict.fromkeys(VOTED, np.int32),
        )
        self._articles = articles

    def members(self, stories: Sequence[int]) -> list[NDArray[np.intp]]:
        """The rows of each story's articles."""
        rows = self._rows(np.array(stories, np.intp))
        rows = rows[self._articles.story[rows].argsort()]
        starts = self._articles.story[rows].searchsorted(stories).tolist()
        return [rows[start : start + self.size[story]] for story, start in zip(stories, starts, strict=True)]

    def recount(self, stories: NDArray[np.integer]) -> None:
        articles = self._articles
        self.resize(len(articles.codes["story"].names))
        rows = self._rows(stories)
        story, published = articles.story[rows].astype(np.int64), articles.published[rows]
        for column, start, combine, values in (
            (self.size, 0, np.add, 1),
            (self.first, NEVER, np.minimum, np.where(published == UNDATED, NEVER, published)),
            (self.last, UNDATED, np.maximum, published),
            (self.time, UNDATED, np.maximum, articles.time[rows]),
            (self.sequence, 0, np.maximum, articles.sequence[rows]),
        ):
            column[stories] = start
            combine.at(column, story, values)
        self.sources[stories] = 0
        np.add.at(self.sources, _tally(story, articles.source[rows])[0], 1)
        for name in VOTED:
            getattr(self, name)[stories] = 0
            self._vote(name, story, rows)

    def _vote(self, name: str, story: NDArray[np.int64], rows: NDArray[np.intp]) -> None:
        voters, codes, votes = _tally(story, getattr(self._articles, name)[rows])
        # A tie goes by the alphabet, since codes differ from one process to the next.
        alphabetical = np.argsort(np.argsort(self._articles.codes[name].names))
        order = np.lexsort((alphabetical[codes], -votes, voters))
        winners = order[np.diff(voters[order], prepend=0) > 0]
        getattr(self, name)[voters[winners]] = codes[winners]

    def _rows(self, stories: NDArray[np.integer]) -> NDArray[np.intp]:
        wanted = np.zeros(self.length, np.bool_)
        wanted[stories] = True
        wanted[0] = False
        return np.flatnonzero(wanted.take(self._articles.story))


def _tally(story: NDArray[np.int64], codes: NDArray[np.int32]) -> tuple[NDArray[np.int64], ...]:
    """Each story with each code other than 0 that it has, and how often."""
    pairs, counts = np.unique((story << 32 | codes)[codes > 0], return_counts=True)
    return *np.divmod(pairs, 1 << 32), counts
