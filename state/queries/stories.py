"""Stories, ready to render."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.articles import UNDATED
from newsfold.state.catalog.catalog import Catalog
from newsfold.state.catalog.stories import VOTED
from newsfold.state.graph.read import read_records
from newsfold.state.graph.stories import earliest_articles
from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import Headline, headlines
from newsfold.state.queries.clusters import Report
from newsfold.state.queries.pages import Page
from newsfold.state.scripts import chunks
from newsfold.state.stories.keeping import story_terms
from newsfold.stream.clock import iso
from newsfold.stream.search.centrality import centrality

SAMPLED = 48  # Articles whose headlines are compared.
SCATTER = 0x9E3779B1  # Picks the sample by arrival number, so that it changes little as the story grows.
HEADLINES = NEWEST = 3
STORIES_AT_ONCE = 500
ALL = -1


class Story(msgspec.Struct, kw_only=True):
    """A story. `headline`, `url`, `source` and `article_id` are those of its most central article."""

    story_id: str
    headline: str
    url: str
    source: str
    article_id: str
    size: int
    source_count: int
    growth: int  # Articles in the last 24 hours of news.
    language: str | None
    label: str | None
    topic_id: str | None
    first_published: str | None  # Both are null if none of its articles has a date.
    last_published: str | None
    first_date_only: bool
    last_date_only: bool
    updated_at: str  # The time of its latest article, or its arrival where it has none.
    top_terms: list[str]
    headlines: list[str]  # The most central first, each from another cluster.
    newest: list[Headline]  # Each from another cluster.


class WholeStory(Story, kw_only=True):
    """A story, and its copy clusters in order of first publication."""

    clusters: Page[Report]


def describe(catalog: Catalog, stories: Sequence[int]) -> Iterator[Story]:
    """`stories` are rows of the catalog. One whose articles have just gone is left out."""
    for some in chunks(list(zip(stories, catalog.stories.members(stories), strict=True)), STORIES_AT_ONCE):
        yield from _described(catalog, {story: _Picks(catalog, rows) for story, rows in some})


def describe_stories(namespace: Namespace, ids: Sequence[str]) -> list[Story]:
    """Those of the stories that exist, from their own articles alone. So growth counts back from the latest one."""
    records = read_records(
        namespace, [member for id in ids for member in earliest_articles(namespace, id, ALL)], titles=False
    )
    catalog = Catalog(namespace)
    catalog.update(records, records)
    return list(describe(catalog, [row for row in map(catalog.story_row, ids) if row]))


class _Picks:
    """The few articles of a story that are read to describe it."""

    def __init__(self, catalog: Catalog, rows: NDArray[np.intp]) -> None:
        articles = catalog.articles
        rows = rows[articles.sequence[rows].argsort()]
        languages = articles.language[rows]
        own = rows[(languages == catalog.stories.language[articles.story[rows[0]]]) | (languages == 0)]
        if len(own) > SAMPLED:
            own = own[np.sort((articles.sequence[own] * SCATTER).astype(np.uint32).argpartition(SAMPLED)[:SAMPLED])]
        self.sample = catalog.ids(own)
        self.newest = catalog.newest_reports(rows, NEWEST)
        dated = rows[articles.published[rows] != UNDATED]
        times = articles.published[dated]
        self.ends = catalog.ids(dated[[times.argmin(), times.argmax()]]) if len(dated) else []


def _described(catalog: Catalog, picks: dict[int, _Picks]) -> Iterator[Story]:
    table, codes = catalog.stories, catalog.articles.codes
    wanted = {id for some in picks.values() for id in (*some.sample, *some.newest, *some.ends)}
    found = {article.id: article for article in headlines(catalog.namespace, list(wanted))}
    ids = [codes["story"].names[row] for row in picks]
    terms = story_terms(catalog.namespace, ids)
    ranked = _by_centrality([[found[id] for id in some.sample if id in found] for some in picks.values()], terms)
    for id, (row, some), top_terms, central in zip(ids, picks.items(), terms, ranked, strict=True):
        if not central:
            continue
        label, topic, language = (codes[name].names[getattr(table, name)[row]] or None for name in VOTED)
        first, last = (found.get(id) for id in some.ends or ("", ""))
        yield Story(
            story_id=id,
            headline=central[0].title,
            url=central[0].url,
            source=central[0].source,
            article_id=central[0].id,
            size=int(table.size[row]),
            source_count=int(table.sources[row]),
            growth=int(catalog.trend.growth[row]),
            language=language,
            label=label,
            topic_id=topic,
            first_published=first.published_at if first else None,
            last_published=last.published_at if last else None,
            first_date_only=bool(first and first.date_only),
            last_date_only=bool(last and last.date_only),
            updated_at=iso(int(table.time[row])),
            top_terms=top_terms,
            headlines=[article.title for article in central if article.title][:HEADLINES],
            newest=[found[id] for id in some.newest if id in found],
        )


def _by_centrality(samples: list[list[Headline]], terms: list[list[str]]) -> list[list[Headline]]:
    """For each story, the best of each cluster, the most central first. A flash gives way to the full report."""
    votes = Counter((story, article.title) for story, sample in enumerate(samples) for article in sample)
    scores = centrality(
        [title for _, title in votes],
        [story for story, _ in votes],
        [math.sqrt(count) for count in votes.values()],  # Many copies of one report do not make it the story.
        [" ".join(words) for words in terms],
    )
    score = dict(zip(votes, scores.tolist(), strict=True))
    ranked = []
    for story, sample in enumerate(samples):
        best: dict[str, Headline] = {}
        for article in sorted(sample, key=lambda a: (not a.title, a.role == "border", -score[story, a.title])):
            if len(best) < HEADLINES and all(article.title != other.title for other in best.values()):
                best.setdefault(article.cluster_id, article)
        ranked.append(list(best.values()))
    return ranked
