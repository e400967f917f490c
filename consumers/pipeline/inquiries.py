"""The former home of `check` and `explain`."""

from collections.abc import Sequence

from newsfold.consumers.copies import check
from newsfold.consumers.copies.check import Check, Match
from newsfold.consumers.copies.explain import Explanation, explain
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.stream.articles.article import Article

__all__ = ["Check", "Explanation", "Match", "check_articles", "explain"]


def check_articles(pipeline: Pipeline, articles: Sequence[Article], now: int) -> list[Check]:
    return check.check_articles(pipeline, articles)
