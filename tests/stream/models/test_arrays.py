import numpy as np
import pytest

from newsfold.stream.models.arrays import Thin, dump, load


@pytest.mark.parametrize("filled", [0, 0.01, 0.1, 1])
def test_a_thin_array_comes_back_whole_and_is_never_much_larger_than_its_values(filled):
    random = np.random.default_rng(0)
    array = (1 + random.random((997, 13), np.float32)) * (random.random((997, 13)) < filled)
    packed = dump(Thin.of(array))
    assert np.array_equal(load(packed, Thin).full(), array)
    assert len(packed) < 4 * np.count_nonzero(array) + array.size / 8 + 100
