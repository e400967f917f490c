import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from newsfold.stream.errors import UsageError
from newsfold.stream.models import canopy
from newsfold.stream.models.canopy import adaptive_seeds, canopies, canopy_seeds


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("seed", range(5))
def test_canopies_follow_the_definition(seed, form):
    points = np.random.default_rng(seed).random((80, 3))
    far, starts = cdist(points, points), []
    for point in range(80):
        if all(far[point, start] > 0.3 for start in starts):
            starts.append(point)

    found = list(canopies(form(points), 0.5, 0.3, "euclidean"))

    assert [one.members.tolist() for one in found] == [np.flatnonzero(far[s] <= 0.5).tolist() for s in starts]
    assert found[0].center == pytest.approx(points[found[0].members].mean(axis=0))


@pytest.mark.parametrize("scale", [2.0**-20, 2.0**20])
def test_adaptive_thresholds_follow_the_scale_and_reach_every_cluster(scale):
    points, _, centers = make_blobs(1000, n_features=10, centers=15, random_state=0, return_centers=True)

    seeds = adaptive_seeds(points * scale, "euclidean") / scale

    assert seeds == pytest.approx(adaptive_seeds(points, "euclidean"))
    assert len(seeds) <= 100
    assert set(cdist(seeds, centers).argmin(axis=1)) == set(range(15))


@pytest.mark.parametrize("count", [1, 2, 50])
def test_equal_points_make_one_seed(count):
    assert adaptive_seeds(np.ones((count, 2)), "euclidean").tolist() == [[1, 1]]


def test_too_many_canopies_are_refused(monkeypatch):
    monkeypatch.setattr(canopy, "MAX_TOPICS", 5)
    with pytest.raises(UsageError, match="raise it"):
        canopy_seeds(np.arange(6.0)[:, None], 0.2, 0.1, "euclidean")
