"""The last 24 hours of news, and how much each story grew in them."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.articles import ArticleColumns
from newsfold.state.catalog.stories import StoryColumns
from newsfold.stream.clock import MILLISECOND

PERIOD = timedelta(hours=24) // MILLISECOND
LEAST_DATED = 0.1  # A feed with a smaller share of dated articles keeps time by arrival.
# A period needs two articles and, in a large store, up to ten: one for each thousand.
LEAST_SUPPORT, MOST_SUPPORT, ARTICLES_PER_SUPPORT = 2, 10, 1000
LATEST_CONSIDERED = 5000


class Trend(NamedTuple):
    end: int | None  # None while no story has two articles.
    growth: NDArray[np.int64]  # For each story.

    @property
    def horizon(self) -> int:
        """What lies later is a stray, such as an undated article that was added to an archive today."""
        return np.iinfo(np.int64).max if self.end is None else self.end + PERIOD


def trend(articles: ArticleColumns, stories: StoryColumns) -> Trend:
    """The period ends when a story last grew, so that an archive has trends too."""
    accompanied = (stories.size > 1).take(articles.story)
    dated = accompanied & articles.dated
    is_dated_feed = np.count_nonzero(dated) >= max(LEAST_SUPPORT, LEAST_DATED * np.count_nonzero(accompanied))
    times = articles.time.compress(dated if is_dated_feed else accompanied)
    if not len(times):
        return Trend(None, np.zeros(stories.length, np.int64))
    end = _latest_supported(times)
    recent = (articles.time > end - PERIOD) & (articles.time <= end + PERIOD)
    return Trend(end, np.bincount(articles.story.compress(recent), minlength=stories.length))


def _latest_supported(times: NDArray[np.int64]) -> int:
    """The latest time that has enough others in the period before it. So one odd date never sets the period."""
    others = min(max(len(times) // ARTICLES_PER_SUPPORT, LEAST_SUPPORT), MOST_SUPPORT) - 1
    earlier = max(0, len(times) - LATEST_CONSIDERED)
    latest = np.sort(np.partition(times, earlier)[earlier:])
    supported = latest[others:][latest[others:] - latest[:-others] <= PERIOD]
    # A large store passes over its last few too. Where no two lie that close, the very latest may be the odd one.
    return int(supported[-others:][0] if len(supported) else latest[-2:][0])
