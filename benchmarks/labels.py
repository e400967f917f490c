"""Label quality through `newsfold cluster`, beside scikit-learn.

    python -m benchmarks.labels CORPUS.jsonl...

Of the records that have a `label`, the first 70% keep it and the rest are to be predicted.
"""

from pathlib import Path

import click
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.svm import LinearSVC

from benchmarks.baselines import print_row, words_of
from benchmarks.runs import Record, cluster, corpus

TRAINING_SHARE = 0.7
BINS = 10
COLUMNS = ["newsfold", "Calibration error", "Best Naive Bayes", "LinearSVC"]


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return float(abs(np.bincount(bins, confidence - right)).sum() / len(right))


def split(path: Path) -> tuple[list[Record], list[Record], np.ndarray]:
    """Records with their labels, records without, and the labels of those."""
    records = [record for record in corpus(path) if record.get("label")]
    cut = int(len(records) * TRAINING_SHARE)
    truth = np.array([record.pop("label") for record in records[cut:]])
    return records[:cut], records[cut:], truth


def score(results: list[Record], truth: np.ndarray) -> list[float]:
    """Accuracy and calibration error. No label is a wrong one."""
    right = truth == [result["label"] for result in results]
    return [right.mean(), calibration_error(np.array([result["label_confidence"] or 0.0 for result in results]), right)]


def scikit_learn(training: list[Record], tests: list[Record], truth: np.ndarray) -> list[float]:
    """The best of four kinds of Naive Bayes, picked with hindsight, and a linear SVM."""
    counter, weigher = CountVectorizer(analyzer=words_of), TfidfTransformer(sublinear_tf=True)
    counts = counter.fit_transform(training), counter.transform(tests)
    vectors = weigher.fit_transform(counts[0]), weigher.transform(counts[1])
    labels = [record["label"] for record in training]

    def accuracy(model, rows) -> float:
        return model.fit(rows[0], labels).score(rows[1], truth)

    inputs = (counts, 1.0), (vectors, 0.1)
    bayes = [accuracy(kind(alpha=alpha), rows) for kind in (MultinomialNB, ComplementNB) for rows, alpha in inputs]
    return [max(bayes), accuracy(LinearSVC(random_state=0), vectors)]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    print_row("Corpus", COLUMNS)
    scores = []
    for path in files:
        training, tests, truth = split(path)
        scores.append(score(cluster(training + tests)[len(training) :], truth) + scikit_learn(training, tests, truth))
        print_row(path.stem, scores[-1])
    print_row("Mean", np.mean(scores, axis=0))


if __name__ == "__main__":
    main()
