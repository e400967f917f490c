"""Which stories a list holds, and in what order."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.articles import UNDATED
from newsfold.state.catalog.catalog import LONG_AGO, TIES, Catalog, highest
from newsfold.state.queries.articles import follow_redirects
from newsfold.state.queries.copies import earliest_of_each_cluster, report_page
from newsfold.state.queries.filters import Order, StoryFilter
from newsfold.state.queries.stories import Story, WholeStory, describe
from newsfold.stream.articles.sources import source_key

# A rank is one key of 63 bits: what is sorted by, what breaks ties, and the order of arrival.
FIRST_BITS, SECOND_BITS, ARRIVAL_BITS = 20, 13, 30


class StoryList(list[Story]):
    total = 0  # How many stories passed the filters, listed here or not.


def list_stories(catalog: Catalog, wanted: StoryFilter, sort: Order, limit: int | None, offset: int) -> StoryList:
    rows = _passing(catalog, wanted, sort)
    first = _ranked(catalog, rows, sort, len(rows) if limit is None else offset + limit)
    stories = StoryList(describe(catalog, first[offset:]))
    stories.total = len(rows)
    return stories


def whole_story(catalog: Catalog, story_id: str, limit: int, offset: int) -> WholeStory | None:
    row = catalog.story_row(follow_redirects(catalog.namespace, story_id))
    if not row or not (story := next(describe(catalog, [row]), None)):
        return None
    earliest = earliest_of_each_cluster(catalog, catalog.stories.members([row])[0])
    return WholeStory(**msgspec.structs.asdict(story), clusters=report_page(catalog, earliest, limit, offset))


def _passing(catalog: Catalog, wanted: StoryFilter, sort: Order) -> NDArray[np.intp]:
    """Unfiltered, a list by growth holds only the stories that are growing."""
    stories, articles = catalog.stories, catalog.articles
    passing = stories.size > 0
    if sort == "growth" and wanted == StoryFilter():
        passing = (stories.size > 1) & (catalog.trend.growth > 0)
    if wanted.min_sources:
        passing &= stories.sources >= wanted.min_sources
    for name, value in (("label", wanted.label), ("topic", wanted.topic), ("language", wanted.language.lower())):
        if value:
            passing &= getattr(stories, name) == articles.codes[name].find(value)
    if wanted.since is not None or wanted.until is not None:
        passing &= _overlapping(catalog, wanted.since, wanted.until)
    if wanted.source:
        source = articles.codes["source"].find(source_key(wanted.source))
        passing &= _having(catalog, np.flatnonzero(articles.source == source))
    if wanted.q:
        passing &= _having(catalog, catalog.with_words(wanted.q))
    return np.flatnonzero(passing)


def _ranked(catalog: Catalog, rows: NDArray[np.intp], sort: Order, count: int) -> list[int]:
    """The first of these stories."""
    stories = catalog.stories
    if sort == "latest":
        time = _or_arrival(catalog, np.minimum(stories.last, stories.time))[rows]
        keys = np.maximum(time, LONG_AGO) * TIES + stories.sequence[rows] % TIES
    else:
        first, second = {
            "growth": (catalog.trend.growth, stories.size),
            "sources": (stories.sources, stories.size),
            "size": (stories.size, stories.sources),
        }[sort]
        keys = _capped(first[rows], FIRST_BITS) << SECOND_BITS | _capped(second[rows], SECOND_BITS)
        keys = keys << ARRIVAL_BITS | stories.sequence[rows] & (1 << ARRIVAL_BITS) - 1
    found: list[int] = rows[highest(keys, count)].tolist()
    return found


def _having(catalog: Catalog, article_rows: NDArray[np.intp]) -> NDArray[np.bool_]:
    having = np.zeros(catalog.stories.length, np.bool_)
    having[catalog.articles.story[article_rows]] = True
    return having


def _overlapping(catalog: Catalog, since: int | None, until: int | None) -> NDArray[np.bool_]:
    first, last = _or_arrival(catalog, catalog.stories.first), _or_arrival(catalog, catalog.stories.last)
    overlapping: NDArray[np.bool_] = last > UNDATED
    if since is not None:
        overlapping &= last >= since
    if until is not None:
        overlapping &= first <= until
    return overlapping


def _or_arrival(catalog: Catalog, dates: NDArray[np.int64]) -> NDArray[np.int64]:
    """A date for each story. One that has none gets its arrival in a live feed, and stays undated in an archive."""
    stories = catalog.stories
    arrival = np.where(stories.time <= catalog.trend.horizon, stories.time, UNDATED)
    return np.where(stories.last == UNDATED, arrival, dates)


def _capped(values: NDArray[np.int64], bits: int) -> NDArray[np.int64]:
    return np.minimum(values, (1 << bits) - 1)
