"""Articles and their clusters, as people read them."""

from collections.abc import Sequence

import msgspec

from newsfold.state.graph.read import read_records
from newsfold.state.graph.records import Record
from newsfold.state.namespace import Namespace
from newsfold.state.queries.results import current_results
from newsfold.state.queries.times import is_date_only
from newsfold.stream.clock import iso
from newsfold.stream.results import Result, Role

DATED_RANK = 25  # Characters before the id. See graph/clusters.lua.


class Headline(msgspec.Struct):
    id: str
    title: str
    source: str
    url: str
    published_at: str | None
    cluster_id: str
    role: Role
    story_id: str | None
    date_only: bool  # `published_at` is the start of a day, and the time is unknown.


class StoredArticle(Result, kw_only=True):
    """An article's current result, and all that is kept of it. Its text never is."""

    title: str
    source: str
    url: str
    published_at: str | None
    date_only: bool
    updated_at: str | None
    arrived_at: str


def headlines(namespace: Namespace, ids: Sequence[str]) -> list[Headline]:
    """Those of the articles that exist, in the order given."""
    return [headline(id, record) for id, record in read_records(namespace, ids).items()]


def headline(id: str, record: Record) -> Headline:
    content = record.content
    return Headline(
        id,
        content.title,
        content.source,
        content.url,
        _iso(content.published_at),
        record.cluster,
        record.role,
        record.story or None,
        is_date_only(content),
    )


def stored_articles(namespace: Namespace, ids: Sequence[str]) -> list[StoredArticle]:
    """Those of the articles that exist, in the order given."""
    records = read_records(namespace, ids)
    return [
        StoredArticle(
            **msgspec.structs.asdict(result),
            title=content.title,
            source=content.source,
            url=content.url,
            published_at=_iso(content.published_at),
            date_only=is_date_only(content),
            updated_at=_iso(content.updated_at),
            arrived_at=iso(content.arrived),
        )
        for result in current_results(namespace, list(records))
        if result.cluster_id and (content := records[result.id].content)
    ]


def follow_redirects(namespace: Namespace, cluster_id: str) -> str:
    """The id that a cluster has now, after any merges."""
    while target := namespace.client.hget(namespace.key("redirects"), cluster_id):
        cluster_id = target.decode()
    return cluster_id


def member_ids(namespace: Namespace, cluster_id: str, count: int = -1, offset: int = 0) -> list[str]:
    """The members of a cluster of two or more, in order of publication."""
    found = namespace.client.zrangebylex(namespace.key("dated"), f"[{cluster_id}\0", f"({cluster_id}\1", offset, count)
    return [place[len(cluster_id) + 1 + DATED_RANK :].decode() for place in found]


def _iso(milliseconds: int | None) -> str | None:
    return None if milliseconds is None else iso(milliseconds)
