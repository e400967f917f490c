"""Articles and their clusters, as people read them."""

from collections.abc import Sequence

import msgspec

from state.graph.read import read_records
from state.namespace import Namespace
from stream.clock import iso
from stream.results import Role

DATED_RANK = 25  # Characters before the id. See graph/clusters.lua.


class Headline(msgspec.Struct):
    id: str
    title: str
    source: str
    url: str
    published_at: str | None
    cluster_id: str
    role: Role


def headlines(namespace: Namespace, ids: Sequence[str]) -> list[Headline]:
    """Those of the articles that exist, in the order given."""
    found = []
    for id, record in read_records(namespace, ids).items():
        content = record.content
        published = None if content.published_at is None else iso(content.published_at)
        found.append(Headline(id, content.title, content.source, content.url, published, record.cluster, record.role))
    return found


def follow_redirects(namespace: Namespace, cluster_id: str) -> str:
    """The id that a cluster has now, after any merges."""
    while target := namespace.client.hget(namespace.key("redirects"), cluster_id):
        cluster_id = target.decode()
    return cluster_id


def member_ids(namespace: Namespace, cluster_id: str, count: int = -1, offset: int = 0) -> list[str]:
    """The members of a cluster of two or more, in order of publication."""
    found = namespace.client.zrangebylex(namespace.key("dated"), f"[{cluster_id}\0", f"({cluster_id}\1", offset, count)
    return [place[len(cluster_id) + 1 + DATED_RANK :].decode() for place in found]
