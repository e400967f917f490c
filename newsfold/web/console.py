"""The console's pages: what each asks of the API, and the template that shows it."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from newsfold.state.queries.articles import headlines
from newsfold.state.queries.clusters import CLUSTER_ID, any_member
from newsfold.state.queries.stories import GROWTH_WINDOW, Story, describe_stories, latest_news, story_count
from newsfold.state.queries.topics import topic_terms
from newsfold.state.queries.usage import article_count
from newsfold.stream.clock import MILLISECOND, iso
from newsfold.stream.errors import NotFound
from newsfold.web import api
from newsfold.web.api import ArticleId, Id, Offset, Order, Words
from newsfold.web.charts import growth_chart, milliseconds
from newsfold.web.endpoints import View
from newsfold.web.store import Store

TREND_WINDOW = 3 * GROWTH_WINDOW // MILLISECOND
SHORTEST_SPAN = timedelta(hours=1) // MILLISECOND
STEPS_ON_A_PAGE = 10


class Screen:
    def __init__(self, template: str, **values: Any) -> None:
        self.template, self.values = template, values


def home(store: Store) -> Screen:
    return stories(store) if latest_news(store.namespace) is not None else copies(store)


def stories(store: Store, sort: Order = "growth", offset: Offset = 0) -> Screen:
    page, latest = api.stories(store, sort, offset=offset), latest_news(store.namespace)
    window = (latest - TREND_WINDOW, latest) if latest is not None and sort == "growth" else None
    return Screen(
        "stories",
        page=page,
        sort=sort,
        offset=offset,
        charts=[growth_chart(store.namespace, found.story_id, *(window or _span(found))) for found in page.items],
        latest=None if latest is None else iso(latest),
        articles=article_count(store.namespace),
        stories=story_count(store.namespace),
    )


def story(store: Store, id: Id, offset: Offset = 0) -> Screen:
    found = api.story(store, id, offset=offset)
    return Screen("story", story=found, chart=growth_chart(store.namespace, id, *_span(found)), offset=offset)


def copies(store: Store, offset: Offset = 0) -> Screen:
    page = api.clusters(store, offset=offset)
    return Screen("copies", page=page, offset=offset, articles=article_count(store.namespace))


def article(store: Store, id: ArticleId, offset: Offset = 0) -> Screen:
    """An article, on the timeline of its cluster."""
    found, cluster = api.article(store, id), api.article_cluster(store, id, offset=offset)
    return Screen(
        "article",
        article=found,
        cluster=cluster,
        original=next(iter(headlines(store.namespace, [cluster.original_id])), None),
        story=next(iter(describe_stories(store.namespace, [found.story_id] if found.story_id else [])), None),
        topic_terms=topic_terms(store.namespace, found.topic_id) if found.topic_id else [],
        offset=offset,
    )


def explain(store: Store, a: Words = "", b: Words = "", offset: Offset = 0) -> Screen:
    why = api.explain(store, a, b) if a and b else None
    steps = [why.comparison] if why and why.comparison else why.path if why else []
    more = offset + STEPS_ON_A_PAGE
    page = api.Page(steps[offset:more], more if more < len(steps) else None)
    return Screen("explain", a=a, b=b, why=why, pair=headlines(store.namespace, [a, b]), page=page, offset=offset)


def topics(store: Store, offset: Offset = 0) -> Screen:
    return Screen("topics", page=api.topics(store, 24, offset), offset=offset)


def search(store: Store, q: Words = "", offset: Offset = 0) -> Screen:
    page = api.search(store, q, offset=offset)
    if not page.items and CLUSTER_ID.fullmatch(q.strip()):
        with suppress(NotFound):
            return article(store, any_member(store.namespace, q.strip()))
    return Screen("search", q=q, page=page, offset=offset)


def _span(story: Story) -> tuple[int, int]:
    first = milliseconds(story.first_published)
    return first, max(milliseconds(story.last_published), first + SHORTEST_SPAN)


VIEWS: dict[str, View] = {
    "/": home,
    "/stories": stories,
    "/story": story,
    "/copies": copies,
    "/article": article,
    "/explain": explain,
    "/topics": topics,
    "/search": search,
}
