"""Copy clusters, as people read them."""

import re
from collections import Counter
from collections.abc import Sequence

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import Headline, headlines, member_ids
from newsfold.state.queries.pages import Page, page_of
from newsfold.state.queries.results import current_results
from newsfold.state.queries.times import is_surely_before
from newsfold.stream.articles.sources import source_key
from newsfold.stream.errors import NotFound
from newsfold.stream.results import Result

CLUSTER_ID = re.compile(r"c[0-9a-f]{9,24}")  # See graph/records.lua.
LISTED_MEMBERS = 500  # A list reads this many of each cluster's earliest members, and its last.


class Report(msgspec.Struct):
    """A copy cluster in brief. `first` ran it first, and is null where times are tied, missing or only dates."""

    cluster_id: str
    size: int
    source_count: int
    original_id: str
    story_id: str | None
    shown: Headline
    earliest: Headline  # Has the earliest date, if any has one.
    first: Headline | None


class Source(msgspec.Struct):
    name: str
    articles: int


class Cluster(Report):
    """A copy cluster. Its sources and its members are in order of publication."""

    sources: list[Source]
    members: Page[Headline]


def cluster(namespace: Namespace, article_id: str, limit: int, offset: int) -> Cluster:
    [result] = current_results(namespace, [article_id])
    everyone = members(namespace, [result]).get(result.cluster_id or "")
    if not everyone:
        raise NotFound(f"no article has the id {article_id!r}")
    spellings: dict[str, str] = {}
    names = (spellings.setdefault(source_key(member.source), member.source) for member in everyone if member.source)
    sources = [Source(name, count) for name, count in Counter(names).items()]
    page = page_of(everyone, limit, offset)
    return Cluster(**msgspec.structs.asdict(_report(result, everyone)), sources=sources, members=page)


def reports(namespace: Namespace, article_ids: Sequence[str]) -> list[Report]:
    """The cluster of each of the articles that exist."""
    results = current_results(namespace, article_ids)
    found = members(namespace, results, LISTED_MEMBERS)
    return [_report(result, some) for result in results if (some := found.get(result.cluster_id or ""))]


def members(namespace: Namespace, results: Sequence[Result], most: int | None = None) -> dict[str, list[Headline]]:
    """The members of these articles' clusters, in order of publication, and the undated last."""
    ids = {result.cluster_id: _member_ids(namespace, result, most) for result in results if result.cluster_id}
    found = {member.id: member for member in headlines(namespace, [id for some in ids.values() for id in some])}
    return {
        cluster_id: sorted((found[id] for id in some if id in found), key=lambda member: not member.published_at)
        for cluster_id, some in ids.items()
    }


def first_of(members: Sequence[Headline]) -> Headline | None:
    """The one that was surely published before all others. They are in order of publication, and the undated last."""
    first = members[0]
    if len(members) == 1:
        return first
    if not (first.published_at and members[1].published_at and members[-1].published_at):
        return None
    return first if is_surely_before(first.published_at, first.date_only, members[1].published_at) else None


def _member_ids(namespace: Namespace, result: Result, most: int | None) -> list[str]:
    assert result.cluster_id and result.shown_id
    if result.cluster_size == 1:
        return [result.id]
    ids = member_ids(namespace, result.cluster_id, most or -1)
    if most and result.cluster_size > most:  # An archive's undated members are filed last, by their arrival.
        ids += [result.shown_id, *member_ids(namespace, result.cluster_id, 1, result.cluster_size - 1)]
    return list(dict.fromkeys(ids)) or [result.id]


def _report(result: Result, members: list[Headline]) -> Report:
    assert result.cluster_id and result.original_id
    shown = next((member for member in members if member.id == result.shown_id), members[0])
    return Report(
        result.cluster_id,
        result.cluster_size,
        result.source_count,
        result.original_id,
        result.story_id,
        shown,
        members[0],
        first_of(members),
    )
