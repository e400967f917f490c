"""Which day each article counts as, and which window it goes to."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.stories.steps import DAY, UNKNOWN_DAY
from newsfold.stream.stories.window import BACKFILL, LIVE, Window

LIVE_DAYS = 3  # Older news has a window of its own, so that a backfill closes no live story.
FUTURE_DAYS = 1  # A date further ahead than a time zone explains is no date.
RECENT_STEPS = 64  # Of each window, which show what kind of feed this is.
FEW_DATES = 3  # So that no one odd date decides it.

# What a missing date raises the threshold by. In an archive, the article may be from any time.
IN_ARCHIVE = 0.15
# Elsewhere it counts as published on arrival, which is the less likely the more arrive within an hour.
PLAUSIBLE_IN_AN_HOUR, PER_TENFOLD, MOST_IN_AN_HOUR = 50, 0.06, 10_000
HOUR = 1 / 24
# Never quite zero, which tells the steps of undated articles from those of dated ones.
LEAST_DOUBT = 1e-6


def set_days(
    steps: NDArray[np.void], published: Sequence[int | None], windows: Sequence[Window], now: int
) -> NDArray[np.int64]:
    """Fill in each article's day and doubt, and return the number of its window."""
    today = now / DAY
    days = np.array([math.inf if at is None else at / DAY for at in published])
    undated = days > today + FUTURE_DAYS
    if undated.any():
        if _is_archive(days[~undated], windows, today):
            days[undated], doubt = UNKNOWN_DAY, IN_ARCHIVE
        else:
            crowd = int((windows[LIVE].latest("day", MOST_IN_AN_HOUR) > today - HOUR).sum()) + len(days)
            days[undated] = today
            doubt = PER_TENFOLD * math.log10(min(crowd, MOST_IN_AN_HOUR) / PLAUSIBLE_IN_AN_HOUR)
        steps["doubt"][undated] = max(doubt, LEAST_DOUBT)
    steps["day"] = days
    return np.where(days >= today - LIVE_DAYS, LIVE, BACKFILL)


def _is_archive(days: NDArray[np.float64], windows: Sequence[Window], today: float) -> bool:
    """Whether the latest articles that have dates, the batch's included, are old news."""
    live = windows[LIVE]
    stored = live.latest("day", RECENT_STEPS)[live.latest("doubt", RECENT_STEPS) == 0]
    days = np.concatenate([days, stored, windows[BACKFILL].latest("day", RECENT_STEPS)])
    recent = np.count_nonzero(days >= today - LIVE_DAYS)
    return bool(recent < FEW_DATES <= len(days) - recent)
