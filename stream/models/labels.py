"""Learns the user's labels from examples, and gives them to other articles."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.models import bayes, calibration
from newsfold.stream.models.arrays import Thin
from newsfold.stream.models.bags import Counts, pack, unpack
from newsfold.stream.models.rehearsal import Rehearsal
from newsfold.stream.models.settings import MAX_LABELS
from newsfold.stream.text.tfidf import tf_idf, unit_rows

HISTORY = 2_000  # Latest predictions that confidence and accuracy are measured on.
SLICE = 1_000  # Examples weighed at once.
SUREST = 0.999  # A confidence of 1 is kept for labels that the user gave.


class Classifier(msgspec.Struct, dict=True):
    """What a worker needs to label articles."""

    names: list[str]
    examples: int
    articles: Thin  # For each word, the examples that hold it.
    weights: Thin
    offsets: np.ndarray
    curve: np.ndarray

    def predict(self, counts: Counts) -> tuple[list[str], list[float]]:
        """Each article's likeliest label, and the chance that it is right."""
        articles, weights = self._tables
        scores = bayes.scores(weights, self.offsets, _weigh(counts, articles, self.examples))
        chances = calibration.confidence(self.curve, calibration.leads(bayes.SHARPNESS * scores))
        return [self.names[best] for best in scores.argmax(axis=1).tolist()], chances.round(3).clip(0, SUREST).tolist()

    @cached_property
    def _tables(self) -> tuple[NDArray[np.float32], bayes.Table]:
        return self.articles.full(), self.weights.full()


class Checkpoint(msgspec.Struct):
    """What another worker needs to go on learning."""

    names: list[str]
    examples: int
    articles: Thin
    counts: Thin
    leads: np.ndarray
    right: np.ndarray
    rehearsal: Rehearsal


class Learner:
    def __init__(self, saved: Checkpoint | None = None) -> None:
        self.examples = saved.examples if saved else 0
        self._numbers = {name: number for number, name in enumerate(saved.names if saved else [])}
        self._articles = saved.articles.full() if saved else np.zeros(bayes.MAX_ROWS, np.float32)
        self._model = bayes.NaiveBayes(bayes.Tuning(), saved.counts.full() if saved else None)
        self._leads = saved.leads if saved else np.zeros(0)
        self._right = saved.right if saved else np.zeros(0, np.bool_)
        self._rehearsal = saved.rehearsal if saved else Rehearsal()

    @property
    def labels(self) -> int:
        return len(self._numbers)

    @property
    def accuracy(self) -> float | None:
        """Of the latest examples, the share predicted right just before they were learned."""
        return float(self._right.mean()) if len(self._right) else None

    def learn(self, counts: Counts, names: Sequence[str]) -> None:
        """Labels past the first `MAX_LABELS` are not learned."""
        for name in dict.fromkeys(names):
            if len(self._numbers) < MAX_LABELS:
                self._numbers.setdefault(name, len(self._numbers))
        self._model.widen(len(self._numbers))
        labels = np.array([self._numbers.get(name, -1) for name in names], np.intp)
        if (labels < 0).any():
            counts, labels = counts[np.flatnonzero(labels >= 0)], labels[labels >= 0]
        if len(labels):
            self._learn(counts, labels)

    def classifier(self) -> Classifier:
        tables = Thin.of(self._articles), Thin.of(self._model.weights), self._model.offsets(self._words())
        return Classifier(list(self._numbers), self.examples, *tables, calibration.fit(self._leads, self._right))

    def checkpoint(self) -> Checkpoint:
        tables = Thin.of(self._articles), Thin.of(self._model.counts)
        return Checkpoint(list(self._numbers), self.examples, *tables, self._leads, self._right, self._rehearsal)

    def _learn(self, counts: Counts, labels: NDArray[np.intp]) -> None:
        random = np.random.default_rng(self.examples)
        self.examples += len(labels)
        self._articles += np.bincount(counts.indices & (bayes.MAX_ROWS - 1), minlength=bayes.MAX_ROWS)
        in_runs, kept = self._rehearsal.in_runs(labels), (self._rehearsal.bags, self._rehearsal.labels)
        again = self._rehearsal.draw(int(in_runs.sum()), random)
        self._rehearsal.keep(counts, labels)
        order = random.permutation(np.concatenate([np.arange(len(labels)), len(labels) + again]))
        fair = np.ones(len(labels), np.bool_)
        if len(again):  # Neither a rehearsed example nor one in a run is a fair test.
            fair = np.pad(~in_runs, (0, len(kept[1])))
            counts, labels = unpack([pack(counts), kept[0]]), np.concatenate([labels, kept[1]])
        words = self._words()
        for rows in np.split(order, range(SLICE, len(order), SLICE)):
            scores = self._model.learn(_weigh(counts[rows], self._articles, self.examples), labels[rows], words)
            tests = fair[rows] & ((scores > bayes.NEVER / 2).sum(axis=1) > 1)
            self._record(scores[tests], labels[rows[tests]])

    def _record(self, scores: bayes.Scores, labels: NDArray[np.intp]) -> None:
        self._leads = np.concatenate([self._leads, calibration.leads(bayes.SHARPNESS * scores)])[-HISTORY:]
        self._right = np.concatenate([self._right, scores.argmax(axis=1) == labels])[-HISTORY:]

    def _words(self) -> int:
        return max(1, int(np.count_nonzero(self._articles.reshape(-1, len(self._model.weights)).any(axis=0))))


def _weigh(counts: Counts, articles: NDArray[np.float32], examples: int) -> csr_array:
    rarity = np.log((examples + 2) / (articles.take(counts.indices & (len(articles) - 1)) + 1)).clip(0.01)
    return unit_rows(tf_idf(counts.data, rarity), counts.indices, counts.indptr, counts.shape[1])
