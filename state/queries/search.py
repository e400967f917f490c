"""Finds articles by the words of their headlines, and anything by its id or URL."""

import re
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.catalog import Catalog, highest
from newsfold.state.catalog.headlines import URL_PARTS
from newsfold.state.queries.articles import Headline, follow_redirects, headlines
from newsfold.state.queries.clusters import CLUSTER_ID
from newsfold.state.queries.copies import cluster_rows
from newsfold.state.queries.pages import next_offset
from newsfold.state.queries.stories import Story, describe

STORY_ID = re.compile(r"s[0-9a-f]{8,24}")
SHOWN_OF_A_STORY = 3
ARRIVALS = 1 << 40  # More than any arrival number, so that one key sorts by count and then by arrival.


class Named(msgspec.Struct):
    """What a whole id or a URL names. A cluster is named by one of its articles."""

    kind: Literal["article", "story"]
    id: str


class StoryHits(msgspec.Struct):
    """The articles that were found in one story. Where there are no stories, in one cluster."""

    story: Story | None
    total: int
    newest: list[Headline]  # All of a few, and otherwise each from another cluster.


class Hits(msgspec.Struct):
    """`items` are articles, the newest first, and `stories` groups them. `limit` and `offset` page both."""

    items: list[Headline]
    next_offset: int | None
    total: int
    story_count: int
    stories: list[StoryHits]
    named: Named | None


def search(catalog: Catalog, query: str, limit: int, offset: int, story_id: str = "") -> Hits:
    named, exact = find_named(catalog, query)
    rows = catalog.with_words(query)
    if named:
        rows = np.union1d(exact, rows)
    if story_id:
        within = catalog.story_row(follow_redirects(catalog.namespace, story_id)) or -1
        rows, exact = (some[catalog.articles.story[some] == within] for some in (rows, exact))
    stop = offset + limit
    ids = dict.fromkeys(catalog.ids(catalog.newest(exact, stop)) + catalog.ids(catalog.newest(rows, stop)))
    items = headlines(catalog.namespace, list(ids)[offset:stop])
    count, groups = _grouped(catalog, rows, slice(offset, stop))
    return Hits(items, next_offset(len(rows), limit, offset), len(rows), count, groups, named)


def find_named(catalog: Catalog, query: str) -> tuple[Named | None, NDArray[np.intp]]:
    """What the query names as a whole, and the rows of its articles."""
    bare, articles = query.strip(), catalog.articles
    rows = np.array([articles.rows[id] for id in (query, bare) if id in articles.rows][:1], np.intp)
    if not len(rows) and STORY_ID.fullmatch(bare):
        story_id = follow_redirects(catalog.namespace, bare)
        if story := catalog.story_row(story_id):
            return Named("story", story_id), catalog.stories.members([story])[0]
    if not len(rows) and CLUSTER_ID.fullmatch(bare):
        rows = cluster_rows(catalog, bare)
    if not len(rows) and URL_PARTS.match(bare):
        rows = catalog.with_url(bare)
    if not len(rows):
        return None, rows
    earliest = rows[articles.sequence[rows].argmin()]
    return Named("article", articles.ids[earliest]), rows


def _grouped(catalog: Catalog, rows: NDArray[np.intp], page: slice) -> tuple[int, list[StoryHits]]:
    """How many groups there are, and some of them. The one with the most articles comes first."""
    articles, story = catalog.articles, catalog.articles.story[rows]
    keys = np.where(story, story, -np.abs(articles.cluster[rows]))
    groups, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
    latest = np.zeros(len(groups), np.int64)
    np.maximum.at(latest, group, articles.sequence[rows])
    chosen = highest(counts * ARRIVALS + latest, page.stop)[page]
    stories = {
        found.story_id: found for found in describe(catalog, [key for key in groups[chosen].tolist() if key > 0])
    }
    picks = [_shown(catalog, rows[group == number]) for number in chosen.tolist()]
    found = {article.id: article for article in headlines(catalog.namespace, [id for ids in picks for id in ids])}
    return len(groups), [
        StoryHits(stories.get(newest[0].story_id or ""), total, newest)
        for ids, total in zip(picks, counts[chosen].tolist(), strict=True)
        if (newest := [found[id] for id in ids if id in found])
    ]


def _shown(catalog: Catalog, rows: NDArray[np.intp]) -> list[str]:
    if len(rows) > SHOWN_OF_A_STORY:
        return catalog.newest_reports(rows, SHOWN_OF_A_STORY)
    return catalog.ids(catalog.newest(rows, len(rows)))
