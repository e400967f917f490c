"""Topics as people read them."""

import msgspec

from newsfold.state.models.status import topic_summaries
from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import headlines
from newsfold.state.queries.usage import article_count
from newsfold.stream.models.summary import TopicSummary

HEADLINES = 3


class Topic(msgspec.Struct):
    topic_id: str
    size: int
    top_terms: list[str]
    headlines: list[str]
    article_ids: list[str]  # Of the headlines.


def topics(namespace: Namespace, count: int | None = None) -> list[Topic]:
    """The current topics, the largest first."""
    sizes = _sizes(namespace, every := topic_summaries(namespace))
    summaries = sorted(every, key=lambda summary: -sizes[summary.id])[:count]
    titles = {found.id: found.title for found in headlines(namespace, [id for s in summaries for id in s.article_ids])}
    listed = []
    for summary in summaries:
        id_by_title = {titles[id]: id for id in summary.article_ids if titles.get(id)}
        shown = list(id_by_title)[:HEADLINES]
        listed.append(Topic(summary.id, sizes[summary.id], summary.terms, shown, [id_by_title[t] for t in shown]))
    return listed


def topic_terms(namespace: Namespace, topic_id: str) -> list[str]:
    """Empty if a re-centering has since dissolved the topic."""
    return next((summary.terms for summary in topic_summaries(namespace) if summary.id == topic_id), [])


def _sizes(namespace: Namespace, summaries: list[TopicSummary]) -> dict[str, int]:
    """The articles that were given each topic, plus its share of those that have none of the current ones."""
    given = namespace.client.hgetall(namespace.key("topic-sizes"))
    sizes = {summary.id: int(given.get(summary.id.encode(), 0)) for summary in summaries}
    others = max(0, article_count(namespace) - sum(sizes.values()))
    return {summary.id: sizes[summary.id] + round(summary.share * others) for summary in summaries}
