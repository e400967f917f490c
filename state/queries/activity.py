"""When a story's articles came, and what the store holds in all."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from newsfold.state.catalog.catalog import Catalog
from newsfold.state.catalog.trends import PERIOD
from newsfold.stream.clock import MILLISECOND

BARS = 24
TREND_PERIODS = 3
SHORTEST_SPAN = timedelta(hours=1) // MILLISECOND


def activity(catalog: Catalog, story_ids: Sequence[str], *, lately: bool) -> list[list[int]]:
    """Each story's articles in equal periods: of the last three days of news, or else of its own span."""
    articles, trend, counts = catalog.articles, catalog.trend, []
    for rows in catalog.stories.members([catalog.story_row(id) for id in story_ids]):
        times = articles.time[rows]
        if lately and trend.end is not None:
            times, end, span = times[times <= trend.horizon], trend.end, TREND_PERIODS * PERIOD
        else:
            times = times[articles.dated[rows]] if articles.dated[rows].any() else times
            start, stop = (int(times.min()), int(times.max()) + 1) if len(times) else (0, 0)
            span = max(stop - start, SHORTEST_SPAN)
            end = start + span - 1
        bars = BARS - 1 - np.maximum(end - times, 0) * BARS // span
        counts.append(np.bincount(bars[bars >= 0], minlength=BARS).tolist())
    return counts


class Facets(NamedTuple):
    """The values that stories have, each with how many stories have it, the commonest first."""

    labels: dict[str, int]
    languages: dict[str, int]


def facets(catalog: Catalog) -> Facets:
    def counted(name: str) -> dict[str, int]:
        counts, names = np.bincount(getattr(catalog.stories, name)).tolist(), catalog.articles.codes[name].names
        found = ((names[code], count) for code, count in enumerate(counts) if code and count)
        return dict(sorted(found, key=lambda pair: (-pair[1], pair[0])))

    return Facets(counted("label"), counted("language"))
