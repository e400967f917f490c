"""The JSON API's questions. The console shows the same answers, and the docstrings go into the OpenAPI description."""

from typing import TYPE_CHECKING

from starlette.responses import Response

from newsfold.state.queries.articles import StoredArticle, stored_articles
from newsfold.state.queries.clusters import Cluster, Report
from newsfold.state.queries.pages import Page, page_of
from newsfold.state.queries.pickups import Pickup
from newsfold.state.queries.topics import Topic
from newsfold.stream.errors import NotFound
from newsfold.web.bodies import posted_article, posted_articles
from newsfold.web.endpoints import Endpoint
from newsfold.web.parameters import ArticleId, ArticleIds, Filters, Id, Limit, Offset, Query, Sort, Within, next_page
from newsfold.web.rendering import atom_feed
from newsfold.web.visit import Visit

if TYPE_CHECKING:
    from newsfold.consumers.copies.check import Check
    from newsfold.consumers.copies.explain import Explanation
    from newsfold.state.queries.search import Hits
    from newsfold.state.queries.stories import Story, WholeStory


def article(visit: Visit, id: ArticleId) -> StoredArticle:
    """An article and its current result."""
    if not (found := articles(visit, [id]).items):
        raise NotFound(f"no article has the id {id!r}")
    return found[0]


def articles(visit: Visit, id: ArticleIds) -> Page[StoredArticle]:
    """Several articles, in the order asked for. Those that are not stored are left out."""
    with visit.index.connected() as namespace:
        return Page(stored_articles(namespace, id))


def article_cluster(visit: Visit, id: ArticleId, limit: Limit = 50, offset: Offset = 0) -> Cluster:
    """An article's copy cluster, with its members and sources."""
    return visit.index.copies_of(id, limit=limit, offset=offset)


def cluster(visit: Visit, cluster_id: Id, limit: Limit = 50, offset: Offset = 0) -> Cluster:
    """A copy cluster. The id of one that was merged gives the cluster that it went into."""
    return visit.index.copies_in(cluster_id, limit=limit, offset=offset)


def clusters(visit: Visit, limit: Limit = 20, offset: Offset = 0) -> Page[Report]:
    """The clusters with the most copies among recent articles."""
    return visit.index.most_copied(limit=limit, offset=offset)


def stories(
    visit: Visit, filters: Filters, sort: Sort = "growth", limit: Limit = 20, offset: Offset = 0
) -> "Page[Story]":
    """Stories, ready to render. By growth and with no filter, only those that are growing."""
    found = visit.index.stories(sort, **filters.given(), limit=limit, offset=offset)
    return Page(found, next_page(found.total, limit, offset))


def story_feed(
    visit: Visit, filters: Filters, sort: Sort = "growth", limit: Limit = 20, offset: Offset = 0
) -> Response:
    """The same list as an Atom feed."""
    return atom_feed(visit, stories(visit, filters, sort, limit, offset).items, filters, sort)


def story(visit: Visit, story_id: Id, limit: Limit = 50, offset: Offset = 0) -> "WholeStory":
    """A story, with its copy clusters. The id of one that was merged gives the story that it went into."""
    return visit.index.story(story_id, limit=limit, offset=offset)


def topics(visit: Visit, limit: Limit = 50, offset: Offset = 0) -> Page[Topic]:
    """The current topics, the largest first."""
    return page_of(visit.index.topics(), limit, offset)


def search(visit: Visit, q: Query, story: Within = "", limit: Limit = 20, offset: Offset = 0) -> "Hits":
    """What a whole id or URL names, then the articles whose headline holds every word, the newest first."""
    hits = visit.index.search(q, story=story, limit=limit, offset=offset)
    hits.next_offset = next_page(hits.total, limit, offset)
    return hits


def explain(visit: Visit, a: ArticleId, b: ArticleId) -> "Explanation":
    """Why two articles are or are not copies."""
    return visit.index.explain(a, b)


def check(visit: Visit, body: bytes) -> "Check":
    """Which stored articles this one matches, the strongest first. Stores nothing."""
    return visit.index.check_article(posted_article(body, visit.index.inputs))


def pickups(visit: Visit, body: bytes) -> Page[Pickup]:
    """A pickup report: every outlet, time and URL for each of these articles. Stores nothing."""
    return Page([row for rows in visit.index.pickups_of(posted_articles(body, visit.index.inputs)) for row in rows])


ENDPOINTS = [
    Endpoint("/v1/articles", articles, "lookup"),
    Endpoint("/v1/articles/{id}", article, "lookup"),
    Endpoint("/v1/articles/{id}/cluster", article_cluster, "lookup"),
    Endpoint("/v1/clusters", clusters),
    Endpoint("/v1/clusters/{cluster_id}", cluster),
    Endpoint("/v1/stories", stories),
    Endpoint("/v1/stories.atom", story_feed),
    Endpoint("/v1/stories/{story_id}", story),
    Endpoint("/v1/topics", topics, "lookup"),
    Endpoint("/v1/search", search),
    Endpoint("/v1/explain", explain, "comparing"),
    Endpoint("/v1/check", check, "comparing", one_article=True),
    Endpoint("/v1/pickups", pickups, "comparing"),
]
