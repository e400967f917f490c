import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from newsfold.stream.models.kmeans import kmeans, spread_seeds

TEXTBOOK = np.array([(7, 8), (12, 1), (13, 6), (13, 13), (13, 19), (14, 5), (17, 16), (19, 20), (20, 7)], float)
AFTER_ONE = [[10, 13.5], [12, 1], [16, 11.2]]


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize(("iterations", "centers"), [(1, AFTER_ONE), (100, [[11, 13.3], [13, 4], [18.7, 14.3]])])
def test_the_textbook_example(form, iterations, centers):
    assert kmeans(form(TEXTBOOK), TEXTBOOK[:3], "euclidean", iterations, 0).centers.round(1).tolist() == centers


def test_it_stops_once_no_center_moves_farther_than_delta():
    assert kmeans(TEXTBOOK, TEXTBOOK[:3], "euclidean", 100, 7).centers.round(1).tolist() == AFTER_ONE


@pytest.mark.parametrize("seed", range(5))
def test_one_batch_is_lloyds_algorithm(seed):
    points = np.random.default_rng(seed).normal(size=(300, 4))
    expected = KMeans(6, init=points[:6], n_init=1, tol=0).fit(points)
    assert kmeans(points, points[:6], "euclidean", 300, 0).members.tolist() == expected.labels_.tolist()


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("distance", ["cosine", "euclidean", "pearson"])
def test_mini_batches_settle_on_the_means_of_the_true_clusters(distance, form):
    points, truth = make_blobs(400, n_features=12, centers=5, random_state=1)
    seeds = spread_seeds(points, 5, distance, np.random.default_rng(0))

    found = kmeans(form(points), seeds, distance, 50, 0, batch=64)

    assert adjusted_rand_score(truth, found.members) == 1
    assert found.centers == pytest.approx(np.array([points[found.members == n].mean(axis=0) for n in range(5)]))


def test_a_center_without_members_stays_where_it_is():
    found = kmeans(np.array([[0.0], [2.0]]), np.array([[0.0], [50.0]]), "euclidean", 10, 0)
    assert found.centers.tolist() == [[1], [50]]
