"""Plain points, written one a line, and the seeds that K-Means starts from on them."""

import codecs
from collections.abc import Iterable

import numpy as np

from newsfold.stream.errors import NewsfoldError, UsageError
from newsfold.stream.models.canopy import adaptive_seeds, canopy_seeds
from newsfold.stream.models.distances import Dense
from newsfold.stream.models.settings import Distance

LARGEST = 1e100  # Beyond this, sums of squares could overflow.


def read_points(lines: Iterable[bytes]) -> Dense:
    """
    >>> read_points([b"7 8", b"", b"1.5\\t-2e1"]).tolist()
    [[7.0, 8.0], [1.5, -20.0]]
    """
    points: list[Dense] = []
    for number, line in enumerate(lines, 1):
        if not (fields := line.removeprefix(codecs.BOM_UTF8).split()):
            continue
        try:
            point = np.array(fields, np.float64)
        except ValueError:
            raise NewsfoldError(f"line {number} is not numbers between spaces, in UTF-8") from None
        if not (abs(point) <= LARGEST).all():
            raise NewsfoldError(f"line {number} has a number that is not between -{LARGEST} and {LARGEST}")
        if points and len(point) != len(points[0]):
            raise NewsfoldError(f"line {number} has {len(point)} numbers, but the first point has {len(points[0])}")
        points.append(point)
    if not points:
        raise NewsfoldError("the file has no points")
    return np.array(points)


def seeds_of(points: Dense, k: int | None, t1: float | None, t2: float | None, distance: Distance) -> Dense:
    if k is not None:
        if k > len(points):
            raise UsageError(f"-k is {k}, but there are only {len(points)} points")
        return points[:k]
    if t1 is None or t2 is None:
        return adaptive_seeds(np.random.default_rng(0).permutation(points), distance)
    return canopy_seeds(points, t1, t2, distance)
