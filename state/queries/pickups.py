"""Who ran an article, as rows of a table."""

from collections.abc import Iterator, Sequence

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import Headline
from newsfold.state.queries.clusters import first_of, members
from newsfold.state.queries.results import current_results
from newsfold.state.queries.times import as_given


class Pickup(msgspec.Struct):
    """One of your articles (`id`, `title`), and one place where it ran. One that ran nowhere has a row of its own."""

    id: str
    title: str
    pickups: int = 0  # How many rows it has.
    source: str | None = None
    published_at: str | None = None  # A date alone, where no time is known.
    url: str | None = None
    pickup_id: str | None = None
    pickup_title: str | None = None
    first: bool | None = None  # Null in all of an article's rows if the order is unknown.
    rejection: str | None = None  # Why your record is no article.


def who_ran(namespace: Namespace, matches: Sequence[dict[str, str]]) -> Iterator[list[Headline]]:
    """Who ran each article, in order of publication, given the ids that it matches and its relation to each."""
    results = {
        r.id: r for r in current_results(namespace, list({id for some in matches for id in some})) if r.cluster_id
    }
    clusters = members(namespace, list({result.cluster_id: result for result in results.values()}.values()))
    for some in matches:
        stored = [results[id] for id in some if id in results]
        # A flash that abridges this article may sit with another report, whose copies are not this one's.
        whole = {r.cluster_id for r in stored if r.role != "border" or some[r.id] != "abridged_by"}
        found = [
            member
            for cluster_id in dict.fromkeys(result.cluster_id for result in stored)
            for member in clusters[cluster_id or ""]
            if cluster_id in whole or member.id in some
        ]
        yield sorted(found, key=lambda member: (not member.published_at, member.published_at or ""))


def pickup_rows(id: str, title: str, found: list[Headline]) -> list[Pickup]:
    if not found:
        return [Pickup(id, title)]
    first = first_of(found)
    return [
        Pickup(
            id,
            title,
            len(found),
            member.source,
            member.published_at and as_given(member.published_at, member.date_only),
            member.url,
            member.id,
            member.title,
            member is first if first else None,
        )
        for member in found
    ]
