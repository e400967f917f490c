"""The catalog: what a reading process derives from the articles' records, to filter, rank and search them.

Redis holds no index for these questions, so they cost the workers nothing. A million rows are scanned in milliseconds.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.articles import ArticleColumns
from newsfold.state.catalog.headlines import Headlines
from newsfold.state.catalog.stories import StoryColumns
from newsfold.state.catalog.trends import Trend, trend
from newsfold.state.graph.read import read_records
from newsfold.state.graph.records import Record
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import chunks

# Sorting by two numbers at once takes one key of 64 bits: 44 for a time, and the rest for the order of arrival.
LONG_AGO, TIES = -(1 << 43), 1 << 19
NEWEST_SOUGHT_AMONG = 200


class Catalog:
    """All but the articles' rows is worked out when it is first asked for, and then only for what has changed."""

    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self.articles = ArticleColumns()
        self._stories = StoryColumns(self.articles)
        self._changed_stories = [np.zeros(1, np.int32)]
        self._headlines = Headlines()
        self._trend: Trend | None = None

    def update(self, ids: Iterable[str], records: Mapping[str, Record]) -> None:
        self._changed_stories.append(self.articles.update(ids, records))
        self._trend = None

    @property
    def stories(self) -> StoryColumns:
        if self._changed_stories:
            self._stories.recount(np.concatenate(self._changed_stories))
            self._changed_stories = []
        return self._stories

    @property
    def trend(self) -> Trend:
        self._trend = self._trend or trend(self.articles, self.stories)
        return self._trend

    @property
    def headlines(self) -> Headlines:
        for ids in chunks(self.articles.ids[self._headlines.length :]):
            # An article that has changed since its row was made gets another row, so no wrong headline stays in use.
            records = read_records(self.namespace, ids)
            contents = [record.content if record else None for record in map(records.get, ids)]
            self._headlines.extend([c.title if c else "" for c in contents], [c.url if c else "" for c in contents])
        return self._headlines

    def prepare(self, *, searching: bool) -> None:
        """Work out now what would be left until it is asked for. Headlines that were read once are kept current."""
        _ = self.trend
        if searching or self._headlines.length:
            _ = self.headlines

    def story_row(self, story_id: str) -> int:
        """0 if no article is in that story."""
        row = self.articles.codes["story"].find(story_id)
        return row if row > 0 and self.stories.size[row] else 0

    def with_words(self, query: str) -> NDArray[np.intp]:
        """The rows of the articles whose headlines hold every word."""
        return self._stored(self.headlines.with_words(query))

    def with_url(self, url: str) -> NDArray[np.intp]:
        return self._stored(self.headlines.with_url(url))

    def newest(self, rows: NDArray[np.intp], count: int) -> NDArray[np.intp]:
        """The first of these rows, the newest first. An archive's undated articles count as its oldest."""
        articles, time = self.articles, self.articles.time[rows]
        time = np.where(articles.dated[rows] | (time <= self.trend.horizon), time, LONG_AGO)
        return rows[highest(time * TIES + articles.sequence[rows] % TIES, count)]

    def newest_reports(self, rows: NDArray[np.intp], count: int) -> list[str]:
        """The ids of the newest, each from another cluster."""
        rows = self.newest(rows, NEWEST_SOUGHT_AMONG) if len(rows) > 1 else rows
        clusters = self.articles.cluster[rows].tolist()
        return [self.articles.ids[rows[clusters.index(key)]] for key in list(dict.fromkeys(clusters))[:count]]

    def ids(self, rows: NDArray[np.intp]) -> list[str]:
        return [self.articles.ids[row] for row in rows.tolist()]

    def _stored(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        return rows[self.articles.sequence[rows] > 0]


def highest(keys: NDArray[np.int64], count: int) -> NDArray[np.intp]:
    """The places of the highest keys, in falling order."""
    lower = max(0, len(keys) - count)
    places = np.argpartition(keys, lower)[lower:] if lower and count else np.arange(min(count, len(keys)))
    return places[keys[places].argsort()[::-1]]
