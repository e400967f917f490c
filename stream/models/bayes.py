"""Online multinomial Naive Bayes, in tables of a fixed size.

Each label has word counts of its own and, after Rennie et al. (2003), the counts of its rivals: articles
with other labels. A word speaks for the label by the log ratio of the two. An example counts as much as
the model errs on it, which spends the counts on what tells labels apart.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.kernels.kernel import kernel

CELLS = 1 << 22  # Rows times labels. More labels fold more words into one row.
MAX_ROWS = 1 << 19
SHARPNESS = 2.0  # Turns scores into the rough probabilities that weigh an example.
LEAST_WEIGHT = 0.05  # Of an example that is already classified well. Rivals below it are left alone.
NEVER = -1e30

Table = NDArray[np.float32]  # (rows, labels)
Scores = NDArray[np.float64]  # (articles, labels)


class Tuning(NamedTuple):
    smoothing: float = 0.2
    prior_weight: float = 0.1  # Unit-length vectors carry little evidence, so a whole prior would drown them.
    corrected: bool = True  # False counts every example once, for its own label alone.


class NaiveBayes:
    """
    >>> model = NaiveBayes(Tuning())
    >>> model.widen(2)
    >>> _ = model.learn(csr_array(np.eye(2, dtype=np.float32)), np.array([0, 1]), words=2)
    >>> scores(model.weights, model.offsets(words=2), csr_array(np.float32([[0, 1]]))).argmax().item()
    1
    """

    def __init__(self, tuning: Tuning, counts: NDArray[np.float32] | None = None) -> None:
        self._tuning = tuning
        self._adopt(np.zeros((2, MAX_ROWS, 0), np.float32) if counts is None else counts)

    def widen(self, labels: int) -> None:
        """Make room for this many labels in all."""
        _, rows, known = self.counts.shape
        if labels > known:
            fewer = min(rows, 1 << (CELLS // labels).bit_length() - 1)
            counts = np.zeros((2, fewer, labels), np.float32)
            counts[:, :, :known] = self.counts.reshape(2, rows // fewer, fewer, known).sum(axis=1)
            self._adopt(counts)

    def learn(self, vectors: csr_array, labels: NDArray[np.intp], words: int) -> Scores:
        """Learn the examples in turn, given the vocabulary's size. Returns each one's scores just before."""
        tables = self.counts, self._totals, self.weights
        rows = (vectors.indices & (len(self.weights) - 1)).astype(np.int32, copy=False)
        found = np.zeros((len(labels), self.weights.shape[1]))
        offsets, ratios = np.empty(self._totals.shape), np.empty(vectors.nnz, np.float32)
        _learn(*tables, self._tuning, words, vectors.indptr, rows, vectors.data, labels, offsets, ratios, found)
        return found

    def offsets(self, words: int) -> NDArray[np.float64]:
        """(2, labels): what each label scores for an article, and for each unit of its words' weight."""
        offsets = np.empty(self._totals.shape)
        _set_offsets(self._totals, self._tuning, words, offsets)
        return offsets

    def _adopt(self, counts: NDArray[np.float32]) -> None:
        self.counts = counts  # (own or rival, rows, labels)
        self._totals = np.einsum("srl->sl", counts, dtype=np.float64)
        self.weights: Table = counts[0] + np.float32(self._tuning.smoothing)
        self.weights /= counts[1] + np.float32(self._tuning.smoothing)
        np.log(self.weights, out=self.weights)


def scores(weights: Table, offsets: NDArray[np.float64], vectors: csr_array) -> Scores:
    """Log scores. With no rivals counted, each is the log of the textbook's joint probability."""
    rows = vectors.indices & (len(weights) - 1)
    folded = csr_array((vectors.data, rows, vectors.indptr), shape=(vectors.shape[0], len(weights)))
    found: Scores = offsets[0] + folded.sum(axis=1)[:, None] * offsets[1] + folded @ weights
    return found


# The kernels below are plain loops, since each kind of array expression takes numba long to compile.
Ints = NDArray[np.int32]
Floats = NDArray[np.float64]


@kernel
def _set_offsets(totals: Floats, tuning: Tuning, words: int, offsets: Floats) -> None:
    spread, everything = tuning.smoothing * words, 0.0
    for label in range(totals.shape[1]):
        everything += totals[0, label]
    for label in range(totals.shape[1]):
        own, rival = totals[0, label], totals[1, label]
        offsets[0, label] = tuning.prior_weight * math.log(own / everything) if own > 0 else NEVER
        offsets[1, label] = math.log((rival + spread) / (own + spread) / words)


@kernel
def _learn(
    counts: Table,
    totals: Floats,
    weights: Table,
    tuning: Tuning,
    words: int,
    ends: Ints,
    rows: Ints,
    values: Table,
    labels: NDArray[np.intp],
    offsets: Floats,
    ratios: Table,
    found: Floats,
) -> None:
    """`offsets` and `ratios` are scratch space. `found` starts as zeros."""
    smoothing, classes = np.float32(tuning.smoothing), weights.shape[1]
    for article in range(len(labels)):
        start, end, mass, best, whole = ends[article], ends[article + 1], 0.0, -math.inf, 0.0
        for at in range(start, end):
            row, value, mass = np.uint64(rows[at]), values[at], mass + values[at]
            for label in range(np.uint64(classes)):
                found[article, label] += value * weights[row, label]
        _set_offsets(totals, tuning, words, offsets)
        for label in range(classes):
            found[article, label] += offsets[0, label] + mass * offsets[1, label]
            best = max(best, found[article, label])
        for label in range(classes):
            whole += math.exp(SHARPNESS * (found[article, label] - best))

        for label in range(classes):
            belief = math.exp(SHARPNESS * (found[article, label] - best)) / whole
            corrects = tuning.corrected and totals[0, label] > 0
            if label == labels[article]:
                side, error = 0, max(1 - belief, LEAST_WEIGHT) if corrects else 1.0
            elif corrects and belief > LEAST_WEIGHT:
                side, error = 1, belief
            else:
                continue
            totals[side, label] += error * mass
            # Two loops: with no logarithm between them, the first one's many cache misses overlap.
            for at in range(start, end):
                counts[side, rows[at], label] += np.float32(error) * values[at]
                ratios[at] = (counts[0, rows[at], label] + smoothing) / (counts[1, rows[at], label] + smoothing)
            for at in range(start, end):
                weights[rows[at], label] = math.log(ratios[at])
