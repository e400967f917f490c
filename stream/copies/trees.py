"""Boosted decision trees, as plain arrays. `training/fit.py` makes them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.errors import UsageError
from newsfold.stream.kernels.kernel import kernel

SHIPPED = Path(__file__).with_name("judge.npy")

# Every tree is complete. Node n has the children 2n + 1, for values up to its threshold, and 2n + 2.
DEPTH = 5
FORKS = 2**DEPTH - 1
TREE = np.dtype([("feature", "u1", FORKS), ("threshold", "<f4", FORKS), ("leaf", "<f4", FORKS + 1)])


class Trees:
    def __init__(self, trees: NDArray[np.void]) -> None:
        self._feature, self._threshold, self._leaf = (trees[name].copy() for name in ("feature", "threshold", "leaf"))

    @classmethod
    def load(cls, path: Path | None = None) -> "Trees":
        try:
            trees = np.load(path or SHIPPED)
        except (OSError, ValueError, EOFError) as error:
            raise UsageError(f"cannot read the file of --judge: {error}") from None
        if getattr(trees, "dtype", None) != TREE or trees.ndim != 1:
            raise UsageError("the file of --judge is no judge: make one with `python -m training.fit`")
        return cls(trees)

    def probability(self, table: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each row of (pairs, features)."""
        if self._feature.max(initial=0) >= table.shape[1]:
            raise UsageError("the judge was trained on other features than this newsfold measures: train it again")
        log_odds, nodes = np.zeros(len(table)), np.empty(len(table), np.uint32)
        _add_leaves(table, self._feature, self._threshold, self._leaf, nodes, log_odds)
        return np.asarray((1 + np.tanh(log_odds / 2)) / 2, np.float32)  # The logistic function, without overflow.


@kernel
def _add_leaves(
    table: NDArray[np.float32],
    feature: NDArray[np.uint8],
    threshold: NDArray[np.float32],
    leaf: NDArray[np.float32],
    nodes: NDArray[np.uint32],  # Scratch space. Unsigned indices spare numba's check for negative ones.
    sums: NDArray[np.float64],
) -> None:
    """All rows go down a level together, so that no step waits for the one before."""
    for tree in range(len(leaf)):
        for row in range(len(nodes)):
            nodes[row] = 0
        for _ in range(DEPTH):
            for row in range(len(nodes)):
                node = nodes[row]
                nodes[row] = 2 * node + 1 + (table[row, feature[tree, node]] > threshold[tree, node])
        for row in range(len(nodes)):
            sums[row] += leaf[tree, np.uint32(nodes[row] - FORKS)]
