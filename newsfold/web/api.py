"""The read-only JSON API. The console shows the same answers, and the docstrings go into the OpenAPI description."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta

from newsfold.state.queries import clusters as cluster_queries
from newsfold.state.queries import recent
from newsfold.state.queries import stories as story_queries
from newsfold.state.queries import topics as topic_queries
from newsfold.state.queries.articles import Headline, StoredArticle, stored_articles
from newsfold.state.queries.clusters import Report, Source
from newsfold.state.queries.stories import Story
from newsfold.state.queries.topics import Topic
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from newsfold.stream.clock import now
from newsfold.stream.errors import NotFound
from newsfold.web.endpoints import View
from newsfold.web.store import Store

if TYPE_CHECKING:
    from newsfold.consumers.pipeline.inquiries import Check, Explanation

T = TypeVar("T")

MAX_LIMIT, MAX_OFFSET = 200, 100_000

Id = Annotated[str, Meta(min_length=1, max_length=MAX_LENGTHS["id"])]
ArticleId = Annotated[Id, Meta(description="An article's id.")]
ArticleIds = Annotated[list[Id], Meta(max_length=MAX_LIMIT, description="An article's id. May be repeated.")]
Words = Annotated[str, Meta(max_length=MAX_LENGTHS["id"], description="An id, or words of a headline.")]
Limit = Annotated[int, Meta(ge=1, le=MAX_LIMIT, description="The most items on a page.")]
Offset = Annotated[int, Meta(ge=0, le=MAX_OFFSET, description="How many items to skip: the last page's next_offset.")]
Order = Annotated[Literal["growth", "size"], Meta(description="By articles in the last 24 hours of news, or in all.")]


class Page(msgspec.Struct, Generic[T]):
    """Part of a list. `next_offset` is null on the last page."""

    items: list[T]
    next_offset: int | None


class Cluster(Report):
    """A copy cluster. Its sources and its members are in order of publication."""

    sources: list[Source]
    members: Page[Headline]


class WholeStory(Story):
    """A story, and its copy clusters in order of first publication."""

    clusters: Page[Report]


def article(store: Store, id: ArticleId) -> StoredArticle:
    """An article and its current result."""
    return _only(stored_articles(store.namespace, [id]), "article", id)


def articles(store: Store, id: ArticleIds) -> Page[StoredArticle]:
    """Several articles, in the order asked for. Those that are not stored are left out."""
    return Page(stored_articles(store.namespace, id), None)


def article_cluster(store: Store, id: ArticleId, limit: Limit = 50, offset: Offset = 0) -> Cluster:
    """An article's copy cluster, with its members and sources."""
    report = _only(cluster_queries.reports(store.namespace, [id]), "article", id)
    members = Page(cluster_queries.members(store.namespace, report, limit, offset), _next(report.size, limit, offset))
    sources = cluster_queries.sources(store.namespace, report)
    return Cluster(**msgspec.structs.asdict(report), sources=sources, members=members)


def cluster(store: Store, cluster_id: Id, limit: Limit = 50, offset: Offset = 0) -> Cluster:
    """A copy cluster. The id of one that was merged gives the cluster that it went into."""
    return article_cluster(store, cluster_queries.any_member(store.namespace, cluster_id), limit, offset)


def clusters(store: Store, limit: Limit = 20, offset: Offset = 0) -> Page[Report]:
    """The clusters with the most copies among recent articles."""
    return _reports(store, recent.most_copied(store.namespace), limit, offset)


def stories(store: Store, sort: Order = "growth", limit: Limit = 20, offset: Offset = 0) -> Page[Story]:
    """The fastest growing or the largest stories."""
    listing = story_queries.growing_stories if sort == "growth" else story_queries.largest_stories
    return _page(listing(store.namespace, limit + 1, offset), limit, offset)


def story(store: Store, story_id: Id, limit: Limit = 50, offset: Offset = 0) -> WholeStory:
    """A story, with its copy clusters."""
    found = _only(story_queries.describe_stories(store.namespace, [story_id]), "story", story_id)
    reports = _reports(store, story_queries.story_reports(store.namespace, story_id), limit, offset)
    return WholeStory(**msgspec.structs.asdict(found), clusters=reports)


def topics(store: Store, limit: Limit = 50, offset: Offset = 0) -> Page[Topic]:
    """The current topics, the largest first."""
    return _page(topic_queries.topics(store.namespace, limit + 1, offset), limit, offset)


def search(store: Store, q: Words, limit: Limit = 20, offset: Offset = 0) -> Page[Headline]:
    """The article with this id, then the recent articles whose headline or id holds every word, the newest first."""
    return _page(recent.search(store.namespace, q, limit + 1, offset), limit, offset)


def explain(store: Store, a: ArticleId, b: ArticleId) -> "Explanation":
    """Why two articles are or are not copies."""
    from newsfold.consumers.pipeline import inquiries

    with ExitStack() as stack:
        return inquiries.explain(store.namespace, a, b, lambda: stack.enter_context(store.pipeline()))


def check(store: Store, body: bytes) -> "Check":
    """Which stored articles this one matches, the strongest first. Stores nothing."""
    from newsfold.consumers.pipeline.inquiries import check_articles
    from newsfold.stream.articles.decode import Decoder

    given = Decoder(InputSettings()).decode(body, "check")
    with store.pipeline() as pipeline:
        return check_articles(pipeline, [given], now())[0]


def _only(found: list[T], kind: str, id: str) -> T:
    if not found:
        raise NotFound(f"no {kind} has the id {id!r}")
    return found[0]


def _reports(store: Store, ids: list[str], limit: int, offset: int) -> Page[Report]:
    return Page(cluster_queries.reports(store.namespace, ids[offset : offset + limit]), _next(len(ids), limit, offset))


def _page(found: list[T], limit: int, offset: int) -> Page[T]:
    """`found` starts at the offset, and has an item too many if another page follows."""
    return Page(found[:limit], _next(offset + len(found), limit, offset))


def _next(total: int, limit: int, offset: int) -> int | None:
    return offset + limit if offset + limit < min(total, MAX_OFFSET + 1) else None


VIEWS: dict[str, View] = {
    "/v1/articles": articles,
    "/v1/articles/{id}": article,
    "/v1/articles/{id}/cluster": article_cluster,
    "/v1/clusters": clusters,
    "/v1/clusters/{cluster_id}": cluster,
    "/v1/stories": stories,
    "/v1/stories/{story_id}": story,
    "/v1/topics": topics,
    "/v1/search": search,
    "/v1/explain": explain,
    "/v1/check": check,
}
