"""Online multinomial Naive Bayes, in tables of a fixed size.

Each label has word counts of its own and, after Rennie et al. (2003), the counts of its rivals: articles
with other labels. A word speaks for the label by the log ratio of the two. An example counts as much as
the model errs on it, which spends the counts on what tells labels apart.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.compiling import kernel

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
        found: Scores = _learn(*tables, self._tuning, words, vectors.indptr, vectors.indices, vectors.data, labels)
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
    found: Scores = _scores(weights, offsets, vectors.indptr, vectors.indices, vectors.data)
    return found


Ints = NDArray[np.int32]
Floats = NDArray[np.float64]


@kernel()
def _set_offsets(totals: Floats, tuning: Tuning, words: int, offsets: Floats) -> None:
    spread, everything = tuning.smoothing * words, totals[0].sum()
    for label in range(totals.shape[1]):
        own, rival = totals[0, label], totals[1, label]
        offsets[0, label] = tuning.prior_weight * np.log(own / everything) if own > 0 else NEVER
        offsets[1, label] = np.log((rival + spread) / (own + spread) / words)


@kernel()
def _score(weights: Table, offsets: Floats, features: Ints, values: Table, found: Floats) -> None:
    mass = values.sum()
    sums = np.zeros(len(found), np.float32)
    for place in range(len(features)):
        row, value = np.uint64(features[place] & (len(weights) - 1)), values[place]
        for label in range(np.uint64(len(sums))):
            sums[label] += value * weights[row, label]
    for label in range(len(found)):
        found[label] = offsets[0, label] + mass * offsets[1, label] + sums[label]


@kernel()
def _scores(weights: Table, offsets: Floats, ends: Ints, features: Ints, values: Table) -> Floats:
    found = np.empty((len(ends) - 1, weights.shape[1]))
    for article in range(len(found)):
        start, end = ends[article], ends[article + 1]
        _score(weights, offsets, features[start:end], values[start:end], found[article])
    return found


@kernel(error_model="numpy")
def _count(counts: Table, weights: Table, tuning: Tuning, side: int, label: int, features: Ints, values: Table) -> None:
    # Two loops: with no logarithm between them, the first one's many cache misses overlap.
    smoothing, rows = np.float32(tuning.smoothing), features & (len(weights) - 1)
    ratios = np.empty(len(rows), np.float32)
    for place, row in enumerate(rows):
        counts[side, row, label] += values[place]
        ratios[place] = (counts[0, row, label] + smoothing) / (counts[1, row, label] + smoothing)
    for place, row in enumerate(rows):
        weights[row, label] = np.log(ratios[place])


@kernel()
def _learn(
    counts: Table,
    totals: Floats,
    weights: Table,
    tuning: Tuning,
    words: int,
    ends: Ints,
    features: Ints,
    values: Table,
    labels: NDArray[np.intp],
) -> Floats:
    found, offsets = np.empty((len(labels), weights.shape[1])), np.empty(totals.shape)
    for article, truth in enumerate(labels):
        start, end = ends[article], ends[article + 1]
        _set_offsets(totals, tuning, words, offsets)
        _score(weights, offsets, features[start:end], values[start:end], found[article])
        belief = np.exp(SHARPNESS * (found[article] - found[article].max()))
        belief /= belief.sum()
        for label in range(len(belief)):
            if label == truth:
                side, error = 0, max(1 - belief[label], LEAST_WEIGHT)
                if not tuning.corrected or totals[0, label] == 0:
                    error = 1.0
            elif tuning.corrected and belief[label] > LEAST_WEIGHT and totals[0, label] > 0:
                side, error = 1, belief[label]
            else:
                continue
            totals[side, label] += error * values[start:end].sum()
            _count(counts, weights, tuning, side, label, features[start:end], np.float32(error) * values[start:end])
    return found
