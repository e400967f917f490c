"""One row for each article, with all that lists are filtered and ranked by."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.columns import Codes, Columns, hashes
from newsfold.state.graph.records import Record
from newsfold.stream.articles.sources import source_key
from newsfold.stream.clock import MILLISECOND

UNDATED = np.iinfo(np.int64).min
CLOCK_ERROR = timedelta(days=1) // MILLISECOND  # A date that is further in the future says nothing of the present.


class ArticleColumns(Columns):
    """A deleted article's row stays, emptied. An updated article gets a new row, as its headline may be another."""

    story: NDArray[np.int32]
    source: NDArray[np.int32]
    label: NDArray[np.int32]
    topic: NDArray[np.int32]
    language: NDArray[np.int32]
    cluster: NDArray[np.int64]  # A hash of its id.
    copied: NDArray[np.bool_]
    sequence: NDArray[np.int64]  # Order of first arrival. 0 in an emptied row.
    revision: NDArray[np.int32]
    published: NDArray[np.int64]  # As the article says, or UNDATED.
    dated: NDArray[np.bool_]  # It says so, and can be believed.
    time: NDArray[np.int64]  # When it was news: its publication if it is `dated`, or else its arrival.

    def __init__(self) -> None:
        self.codes = {name: Codes() for name in ("story", "source", "label", "topic", "language")}
        super().__init__(
            **dict.fromkeys([*self.codes, "revision"], np.int32),
            **dict.fromkeys(["cluster", "sequence", "published", "time"], np.int64),
            **dict.fromkeys(["copied", "dated"], np.bool_),
        )
        self.ids: list[str] = []
        self.rows: dict[str, int] = {}

    def update(self, ids: Iterable[str], records: Mapping[str, Record]) -> NDArray[np.int32]:
        """Take these articles as they now are; those with no record are gone. Gives the stories that this touches."""
        known = {id: self.rows[id] for id in ids if id in self.rows}
        left = self.story[list(known.values())]
        for id, row in known.items():
            record = records.get(id)
            if not record or (record.sequence, record.content.revision) != (self.sequence[row], self.revision[row]):
                del self.rows[id]
                self.story[row] = self.cluster[row] = self.sequence[row] = self.copied[row] = 0
        new = [id for id in records if id not in self.rows]
        self.rows.update(zip(new, range(self.length, self.length + len(new)), strict=True))
        self.ids += new
        self.resize(len(self.ids))
        rows = np.fromiter(map(self.rows.__getitem__, records), np.intp)
        self._fill(rows, list(records.values()))
        return np.concatenate([left, self.story[rows]])

    def _fill(self, rows: NDArray[np.intp], records: list[Record]) -> None:
        contents, codes = [record.content for record in records], self.codes
        self.story[rows] = codes["story"].encode([record.story for record in records])
        self.source[rows] = codes["source"].encode([source_key(content.source) for content in contents])
        self.label[rows] = codes["label"].encode([record.label or record.content.guess for record in records])
        self.topic[rows] = codes["topic"].encode([content.topic for content in contents])
        self.language[rows] = codes["language"].encode([content.language for content in contents])
        self.cluster[rows] = hashes([record.cluster for record in records])
        self.copied[rows] = [record.role != "noise" for record in records]
        self.sequence[rows] = [record.sequence for record in records]
        self.revision[rows] = [content.revision for content in contents]
        published = np.array([UNDATED if c.published_at is None else c.published_at for c in contents], np.int64)
        arrived = np.array([c.dated if c.published_at is None else c.arrived for c in contents], np.int64)
        dated = (published != UNDATED) & (published <= arrived + CLOCK_ERROR)
        self.published[rows], self.dated[rows] = published, dated
        self.time[rows] = np.where(dated, np.minimum(published, arrived), arrived)
