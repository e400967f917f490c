import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from newsfold.stream.models.distances import distances, nearest, paired

SCIPY_NAMES = {"cosine": "cosine", "euclidean": "euclidean", "pearson": "correlation"}


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("distance", SCIPY_NAMES)
@pytest.mark.parametrize("seed", range(3))
def test_distances_equal_scipys(seed, distance, form):
    random = np.random.default_rng(seed)
    points = random.normal(1, 3, (40, 30)) * (random.random((40, 30)) < 0.4)
    centers = random.normal(0, 2, (7, 30))
    expected = cdist(points, centers, SCIPY_NAMES[distance])

    which, far = nearest(form(points), centers, distance)

    assert distances(form(points), centers, distance) == pytest.approx(expected)
    assert which.tolist() == expected.argmin(axis=1).tolist()
    assert far == pytest.approx(expected.min(axis=1))
    assert paired(points[:7], centers, distance) == pytest.approx(expected.diagonal())


def test_small_gaps_survive_far_from_the_origin():
    points = 1e12 + np.array([[0.0], [1.0], [5.0]])
    assert distances(points, points[1:], "euclidean").tolist() == [[1, 5], [0, 4], [4, 0]]


@pytest.mark.parametrize(("distance", "point"), [("cosine", [0.0, 0.0]), ("pearson", [3.0, 3.0])])
def test_a_point_without_direction_is_equally_far_from_all(distance, point):
    assert distances(np.array([point]), np.array([[1.0, 2.0], point]), distance).tolist() == [[1, 1]]
