"""Canopy clustering (McCallum, Nigam and Ungar, 2000): a quick guess at K and at the seeds."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from newsfold.stream.errors import UsageError
from newsfold.stream.models.distances import Dense, Indices, Points, dense, distances
from newsfold.stream.models.settings import MAX_TOPICS, Distance

PROBE = 1_500  # Points that thresholds are measured on.
T1_SHARE = 1 / 20  # Of the points, around a typical one.
T2_SHARE = 1 / 30
LEAST_SHARE = 1 / 200  # A canopy that claims less holds strays, not a theme.


class Canopy(NamedTuple):
    center: Dense  # The mean of its members.
    members: Indices  # Within T1 of the point that started it.
    claimed: int  # Within T2 of that point, and of no earlier one.


def canopies(points: Points, t1: float, t2: float, distance: Distance) -> Iterator[Canopy]:
    """In order, each point that is within `t2` of no canopy starts one. A point may join several.

    >>> points = np.array([[0.0], [1.0], [3.0], [10.0]])
    >>> [canopy.members.tolist() for canopy in canopies(points, t1=2, t2=1, distance="euclidean")]
    [[0, 1], [1, 2], [3]]
    """
    free = np.ones(points.shape[0], np.bool_)
    for first in range(len(free)):
        if free[first]:
            far = distances(points, dense(points[first : first + 1]), distance)[:, 0]
            far[first] = 0
            members, claimed = np.flatnonzero(far <= t1), free & (far <= t2)
            free &= ~claimed
            yield Canopy(points[members].mean(axis=0), members, int(claimed.sum()))


def canopy_seeds(points: Points, t1: float, t2: float, distance: Distance) -> Dense:
    """The center of every canopy."""
    seeds = [canopy.center for canopy in islice(canopies(points, t1, t2, distance), MAX_TOPICS + 1)]
    if len(seeds) > MAX_TOPICS:
        raise UsageError(f"--t2 {t2} gives more than {MAX_TOPICS:,} canopies: raise it")
    return np.array(seeds)


def adaptive_seeds(points: Dense, distance: Distance) -> Dense:
    """The centers of canopies whose thresholds come from the points, most crowded first. `points` are shuffled.

    A threshold is the distance within which the median point finds a set share of the others. That means
    the same in any language and at any scale.
    """
    probe = points[:PROBE]
    others = np.sort(distances(probe, probe, distance), axis=1)
    loose, tight = (min(max(round(len(probe) * share), 3), len(probe) - 1) for share in (T1_SHARE, T2_SHARE))
    t1, t2 = np.median(others[:, loose]), np.median(others[:, tight])
    crowded_first = probe[others[:, tight].argsort(kind="stable")]
    found = list(canopies(crowded_first, float(t1), float(t2), distance))
    least = min(max(2, len(probe) * LEAST_SHARE), found[0].claimed)
    return np.array([canopy.center for canopy in found if canopy.claimed >= least])
