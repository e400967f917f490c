"""Stories as people read them: who is in each, how large it is and how fast it grows."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

import msgspec

from newsfold.state.graph.read import read_records
from newsfold.state.graph.records import Record
from newsfold.state.models.story_keeping import story_terms
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script, chunks
from newsfold.stream.clock import MILLISECOND, iso

GROWTH = Script("queries/growth.lua", writes=False)
GROWTH_WINDOW = timedelta(hours=24)
RECENT_STORIES = 2000  # Of those with the latest articles, among which the fastest growing are sought.
SAMPLED = 200  # Articles read to find a listed story's headlines.
REPORTS_SOUGHT_AMONG = 20_000  # Of a story's articles, the earliest.
HEADLINES = 3
TIME_DIGITS, TIME_OFFSET = 13, 2**46  # See `sortable` in graph/records.lua.


class Story(msgspec.Struct):
    story_id: str
    size: int
    growth: int  # Articles published within GROWTH_WINDOW of the latest news.
    first_published: str
    last_published: str
    top_terms: list[str]
    headlines: list[str]


class StoryRow(msgspec.Struct):
    story_id: str
    headline: str
    first_published: str | None
    last_published: str | None
    articles: int
    reports: int  # Copy clusters.
    sources: int


def story_count(namespace: Namespace) -> int:
    return int(namespace.client.zcard(namespace.key("story-sizes")))


def largest_stories(namespace: Namespace, count: int, offset: int = 0) -> list[Story]:
    found = namespace.client.zrevrange(namespace.key("story-sizes"), offset, offset + count - 1)
    return describe_stories(namespace, [id.decode() for id in found])


def growing_stories(namespace: Namespace, count: int, offset: int = 0) -> list[Story]:
    recent = [id.decode() for id in namespace.client.zrevrange(namespace.key("story-latest"), 0, RECENT_STORIES - 1)]
    ranked = sorted(zip(recent, _growth(namespace, recent), strict=True), key=lambda pair: -pair[1])
    return describe_stories(namespace, [id for id, growth in ranked if growth][offset : offset + count])


def describe_stories(namespace: Namespace, ids: Sequence[str]) -> list[Story]:
    """Those of the stories that exist."""
    stories = []
    for id, growth, terms in zip(ids, _growth(namespace, ids), story_terms(namespace, ids), strict=True):
        if members := story_members(namespace, id, SAMPLED):
            size = int(namespace.client.zscore(namespace.key("story-sizes"), id) or 0)
            last = story_members(namespace, id, 1, latest_first=True) or members
            headlines = _most_copied(read_records(namespace, [article for _, article in members]).values())[:HEADLINES]
            stories.append(Story(id, size, growth, iso(members[0][0]), iso(last[0][0]), terms, headlines))
    return stories


def story_members(
    namespace: Namespace, story_id: str, count: int, offset: int = 0, *, latest_first: bool = False
) -> list[tuple[int, str]]:
    """(publication time, article id), in order of time."""
    key, low, high = namespace.key("story-members"), f"[{story_id}\0", f"({story_id}\1"
    client = namespace.client
    found = (
        client.zrevrangebylex(key, high, low, offset, count)
        if latest_first
        else client.zrangebylex(key, low, high, offset, count)
    )
    return [_place(place)[1:] for place in found]


def story_reports(namespace: Namespace, story_id: str) -> list[str]:
    """An article of each of a story's copy clusters, in order of first publication."""
    first: dict[bytes, str] = {}
    for ids in chunks([id for _, id in story_members(namespace, story_id, REPORTS_SOUGHT_AMONG)]):
        for id, cluster_id in zip(ids, namespace.client.hmget(namespace.key("cluster"), ids), strict=True):
            first.setdefault(cluster_id, id)
    return list(first.values())


def latest_news(namespace: Namespace) -> int | None:
    """When a story of two or more last grew. Trends count back from here, so an archive has them too."""
    latest = namespace.client.zrevrange(namespace.key("story-latest"), 0, 0, withscores=True)
    return int(latest[0][1]) if latest else None


def story_sizes(namespace: Namespace, story_id: str, times: Sequence[int]) -> list[int]:
    """How many of a story's articles were published before each time."""
    total, *later = _counts_since(namespace, [(story_id, at) for at in (-TIME_OFFSET, *times)])
    return [total - count for count in later]


def all_stories(namespace: Namespace) -> Iterator[StoryRow]:
    """Every story, the largest first."""
    stories = itertools.groupby(_all_members(namespace), key=lambda record: record.story)
    yield from sorted((_row(id, list(records)) for id, records in stories), key=lambda row: -row.articles)


def _all_members(namespace: Namespace) -> Iterator[Record]:
    """Story by story, and within each in order of time."""
    after = b"-"
    while places := namespace.client.zrangebylex(namespace.key("story-members"), after, "+", 0, 2000):
        after = b"(" + places[-1]
        listed_in = {id: story for story, _, id in map(_place, places)}
        for id, record in read_records(namespace, list(listed_in)).items():
            if record.story == listed_in[id]:  # Otherwise it has just moved.
                yield record


def _row(story_id: str, records: list[Record]) -> StoryRow:
    dates = [record.content.published_at for record in records if record.content.published_at is not None]
    first, last = (iso(dates[0]), iso(dates[-1])) if dates else (None, None)
    clusters, sources = {record.cluster for record in records}, {record.content.source for record in records} - {""}
    headline = next(iter(_most_copied(records)), "")
    return StoryRow(story_id, headline, first, last, len(records), len(clusters), len(sources))


def _most_copied(records: Iterable[Record]) -> list[str]:
    """One headline for each cluster, the largest cluster's first. A flash gives way to the full report."""
    titles: dict[str, list[str]] = {}
    for record in sorted(records, key=lambda record: record.role == "border"):
        titles.setdefault(record.cluster, []).append(record.content.title)
    firsts = (next(filter(None, group), "") for group in sorted(titles.values(), key=len, reverse=True))
    return list(dict.fromkeys(filter(None, firsts)))


def _growth(namespace: Namespace, ids: Sequence[str]) -> list[int]:
    latest = latest_news(namespace)
    if latest is None:
        return [0] * len(ids)
    return _counts_since(namespace, [(id, latest - GROWTH_WINDOW // MILLISECOND) for id in ids])


def _counts_since(namespace: Namespace, asked: Sequence[tuple[str, int]]) -> list[int]:
    arguments = [part for id, since in asked for part in (id, f"{max(0, since + TIME_OFFSET):0{TIME_DIGITS}x}")]
    return list(namespace.run(GROWTH, arguments))


def _place(place: bytes) -> tuple[str, int, str]:
    story, _, rest = place.decode().partition("\0")
    return story, int(rest[:TIME_DIGITS], 16) - TIME_OFFSET, rest[TIME_DIGITS:]
