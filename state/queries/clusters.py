"""Copy clusters, as people read them."""

import re
from collections.abc import Sequence

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import Headline, follow_redirects, headlines, member_ids
from newsfold.state.queries.recent import RECENT_ARTICLES, recent_member
from newsfold.state.queries.results import current_results
from newsfold.stream.errors import NotFound

SOURCES_SOUGHT_AMONG = 2000  # Members. Redis counts a cluster's sources, but cannot list them.
CLUSTER_ID = re.compile(r"c[0-9a-f]{9,24}")  # See graph/records.lua.


class Report(msgspec.Struct):
    """A copy cluster in brief: the article to show, and how widely it was carried."""

    cluster_id: str
    size: int
    source_count: int
    original_id: str
    story_id: str | None
    shown: Headline


class Source(msgspec.Struct):
    name: str
    articles: int


def reports(namespace: Namespace, article_ids: Sequence[str]) -> list[Report]:
    """The cluster of each of the articles that exist."""
    results = current_results(namespace, article_ids)
    shown = {found.id: found for found in headlines(namespace, [r.shown_id for r in results if r.shown_id])}
    return [
        Report(r.cluster_id, r.cluster_size, r.source_count, r.original_id, r.story_id, shown[r.shown_id])
        for r in results
        if r.cluster_id and r.original_id and r.shown_id in shown
    ]


def any_member(namespace: Namespace, cluster_id: str) -> str:
    """An article of the cluster that has this id, or of the one that it was merged into."""
    if not CLUSTER_ID.fullmatch(cluster_id):
        raise NotFound(f"{cluster_id!r} is not a cluster id")
    current = follow_redirects(namespace, cluster_id)
    if found := next(iter(member_ids(namespace, current, 1)), None) or recent_member(namespace, current):
        return found
    raise NotFound(
        f"no cluster of two or more has the id {current!r}, nor has any of the latest {RECENT_ARTICLES:,} articles; "
        "an older article with no copy is found by its own id"
    )


def members(namespace: Namespace, report: Report, count: int, offset: int = 0) -> list[Headline]:
    """In order of publication."""
    if report.size == 1:
        return [report.shown][offset:]
    return headlines(namespace, member_ids(namespace, report.cluster_id, count, offset))


def sources(namespace: Namespace, report: Report) -> list[Source]:
    """In the order in which they first published it."""
    names = list(dict.fromkeys(m.source for m in members(namespace, report, SOURCES_SOUGHT_AMONG) if m.source))
    if not names:
        return []
    counts = namespace.client.hmget(namespace.key("sources"), [f"{report.cluster_id}\0{name}" for name in names])
    return [Source(name, int(count or 1)) for name, count in zip(names, counts, strict=True)]
