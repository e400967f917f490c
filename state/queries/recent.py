"""Questions that no index answers. They are put to the latest arrivals alone, which bounds their cost."""

import heapq
import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from newsfold.state.graph.read import read_records
from newsfold.state.graph.records import Record
from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import Headline, headline
from newsfold.state.retention.retention import arrived_ids

RECENT_ARTICLES = 50_000
IDS_AT_ONCE = 2000
MOST_ENTRIES_AT_ONCE = 256


def search(namespace: Namespace, query: str, count: int, offset: int = 0) -> list[Headline]:
    """The article with this id, however old; then recent ones whose headline or id holds every word, newest first."""
    exact = read_records(namespace, [query, query.strip()])
    matching = (found for found in _matching(namespace, set(_folded(query).split())) if found[0] not in exact)
    newest = heapq.nlargest(offset + count, matching, key=lambda found: (found[1].content.dated, found[1].sequence))
    return [headline(*found) for found in [*exact.items(), *newest][offset : offset + count]]


def most_copied(namespace: Namespace) -> list[str]:
    """An article of each cluster that has several recent ones. The cluster with the most comes first."""
    counts: Counter[bytes] = Counter()
    member: dict[bytes, str] = {}
    for id, cluster_id in _recent_clusters(namespace):
        counts[cluster_id] += 1
        member[cluster_id] = id
    return [member[cluster_id] for cluster_id, count in counts.most_common() if count > 1]


def recent_member(namespace: Namespace, cluster_id: str) -> str | None:
    """The way to a cluster of one, which is stored nowhere but on its article."""
    wanted = cluster_id.encode()
    return next((id for id, found in _recent_clusters(namespace) if found == wanted), None)


def _matching(namespace: Namespace, words: set[str]) -> Iterator[tuple[str, Record]]:
    for ids in _recent_ids(namespace) if words else ():
        for id, record in read_records(namespace, ids).items():
            if all(map(_folded(f"{record.content.title} {id}").__contains__, words)):
                yield id, record


def _recent_clusters(namespace: Namespace) -> Iterator[tuple[str, bytes]]:
    for ids in _recent_ids(namespace):
        found = namespace.client.hmget(namespace.key("cluster"), ids)
        yield from ((id, cluster_id) for id, cluster_id in zip(ids, found, strict=True) if cluster_id)


def _recent_ids(namespace: Namespace) -> Iterator[Sequence[str]]:
    """The latest first, each once, in pieces. Some may have been deleted since."""
    arrivals, seen = itertools.islice(_arrivals(namespace), RECENT_ARTICLES), set[str]()
    while piece := dict.fromkeys(itertools.islice(arrivals, IDS_AT_ONCE)):
        if unseen := [id for id in piece if id not in seen]:
            seen.update(unseen)
            yield unseen


def _arrivals(namespace: Namespace) -> Iterator[str]:
    # An entry is a batch, of one article or of thousands, so more are asked for only while they prove small.
    start, count = 0, 1
    while entries := namespace.client.zrevrange(namespace.key("arrivals"), start, start + count - 1):
        ids = [id for entry in entries for id in reversed(arrived_ids(entry))]
        yield from ids
        start += len(entries)
        count = min(2 * count, MOST_ENTRIES_AT_ONCE) if len(ids) < IDS_AT_ONCE else count


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
