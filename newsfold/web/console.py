"""The console's pages: what each asks of the API, and the template that shows it."""

from starlette.responses import RedirectResponse

from newsfold.state.queries.articles import headlines
from newsfold.state.queries.pages import Page, page_of
from newsfold.state.queries.topics import topic_terms
from newsfold.state.queries.usage import article_count
from newsfold.stream.clock import iso
from newsfold.stream.errors import NotFound, UsageError
from newsfold.web import api
from newsfold.web.endpoints import Endpoint
from newsfold.web.parameters import ArticleId, Filters, Id, Offset, Query, Sort, Within, next_page
from newsfold.web.rendering import Screen, link
from newsfold.web.visit import Visit

# Items on a page.
STORIES = CLUSTERS = 20
MEMBERS = REPORTS = 50
TOPICS = 24
STEPS = 10


def home(visit: Visit) -> Screen:
    with visit.index.catalog() as catalog:
        has_trends, has_stories = catalog.trend.end is not None, bool(catalog.stories.size.any())
    return stories(visit, Filters(), "growth" if has_trends else "latest") if has_stories else copies(visit)


def stories(visit: Visit, filters: Filters, sort: Sort = "growth", offset: Offset = 0) -> Screen:
    from newsfold.state.queries.activity import activity, facets

    try:
        found = visit.index.stories(sort, **filters.given(), limit=STORIES, offset=offset)
        page, total, problem = Page(found, next_page(found.total, STORIES, offset)), found.total, None
    except UsageError as error:
        page, total, problem = Page([]), 0, error
    with visit.index.catalog() as catalog:
        return Screen(
            "stories",
            problem,
            page=page,
            pager=(offset, STORIES),
            total=total,
            sort=sort,
            filters=filters,
            facets=facets(catalog),
            topics={topic.topic_id: topic.top_terms for topic in visit.index.topics()},
            charts=activity(catalog, [story.story_id for story in page.items], lately=sort == "growth"),
            latest=None if catalog.trend.end is None else iso(catalog.trend.end),
            articles=len(catalog.articles.rows),
            stories=int((catalog.stories.size > 0).sum()),
        )


def story(visit: Visit, id: Id, offset: Offset = 0) -> Screen:
    from newsfold.state.queries.activity import activity

    found = api.story(visit, id, REPORTS, offset)
    with visit.index.catalog() as catalog:
        [chart] = activity(catalog, [found.story_id], lately=False)
    return Screen("story", story=found, chart=chart, terms=_terms(visit, found.topic_id), pager=(offset, REPORTS))


def copies(visit: Visit, offset: Offset = 0) -> Screen:
    from newsfold.state.queries.copies import RECENT_ARTICLES

    with visit.index.connected() as namespace:
        articles = article_count(namespace)
    page = api.clusters(visit, CLUSTERS, offset)
    return Screen("copies", page=page, pager=(offset, CLUSTERS), articles=articles, recent=RECENT_ARTICLES)


def article(visit: Visit, id: ArticleId, offset: Offset = 0) -> Screen:
    """An article, on the timeline of its cluster."""
    from newsfold.state.queries.stories import describe

    found, cluster = api.article(visit, id), api.article_cluster(visit, id, MEMBERS, offset)
    with visit.index.catalog() as catalog:
        row = catalog.story_row(found.story_id or "")
        its_story = next(describe(catalog, [row] if row else []), None)
    terms = _terms(visit, found.topic_id)
    return Screen("article", article=found, cluster=cluster, story=its_story, terms=terms, pager=(offset, MEMBERS))


def explain(visit: Visit, a: Query = "", b: Query = "", offset: Offset = 0) -> Screen:
    try:
        why, problem = api.explain(visit, a, b) if a and b else None, None
    except NotFound as error:
        why, problem = None, error
    steps = [why.comparison] if why and why.comparison else why.path if why else []
    with visit.index.connected() as namespace:
        pair = headlines(namespace, [a, b])
    page = page_of(steps, STEPS, offset)
    return Screen("explain", problem, a=a, b=b, why=why, pair=pair, page=page, pager=(offset, STEPS))


def topics(visit: Visit, offset: Offset = 0) -> Screen:
    from newsfold.state.queries.activity import facets

    with visit.index.catalog() as catalog:
        labels = facets(catalog).labels
    return Screen("topics", page=api.topics(visit, TOPICS, offset), labels=labels, pager=(offset, TOPICS))


def search(visit: Visit, q: Query = "", story: Within = "", offset: Offset = 0) -> Screen | RedirectResponse:
    """By story or, within one, by article."""
    hits = api.search(visit, q, story, STORIES, offset)
    if hits.named:
        return RedirectResponse(link(f"/{hits.named.kind}", id=hits.named.id), 303)
    items, total = (hits.items, hits.total) if story else (hits.stories, hits.story_count)
    page = Page(list(items), next_page(total, STORIES, offset))
    return Screen("search", q=q, story=story, hits=hits, page=page, pager=(offset, STORIES))


def _terms(visit: Visit, topic_id: str | None) -> list[str]:
    with visit.index.connected() as namespace:
        return topic_terms(namespace, topic_id) if topic_id else []


ENDPOINTS = [
    Endpoint("/", home),
    Endpoint("/stories", stories),
    Endpoint("/story", story),
    Endpoint("/copies", copies),
    Endpoint("/article", article),
    Endpoint("/explain", explain, "comparing"),
    Endpoint("/topics", topics),
    Endpoint("/search", search),
]
