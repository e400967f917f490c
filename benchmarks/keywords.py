"""`--similarity keywords` through `newsfold cluster`, beside exact DBSCAN, newsfold's topics and scikit-learn.

    python -m benchmarks.keywords CORPUS.jsonl

Each record's `label` is its true class, and is hidden from every method. Clusters are matched one to one with
classes. Precision is correct over clustered articles, and recall is correct over all.
"""

from collections.abc import Hashable, Sequence
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from sklearn.cluster import DBSCAN, KMeans
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.baselines import print_row, words_of
from benchmarks.runs import Record, cluster, corpus
from newsfold.stream.articles.article import Article
from newsfold.stream.copies.keywords import FEWEST_KEYWORDS, KeywordSimilarity
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.text.settings import WordSettings

SEEDS = range(5)
DEFAULTS = CopySettings(similarity="keywords")


def scores(classes: Sequence[str], guess: Sequence[Hashable | None]) -> list[float]:
    """Precision, recall and F. An article whose guess is None is in no cluster."""
    clustered = [(truth, str(found)) for truth, found in zip(classes, guess, strict=True) if found is not None]
    if not clustered:
        return [0.0, 0.0, 0.0]
    table = contingency_matrix(*zip(*clustered, strict=True))
    correct = int(table[linear_sum_assignment(table, maximize=True)].sum())
    return [correct / len(clustered), correct / len(classes), 2 * correct / (len(clustered) + len(classes))]


def exact_dbscan(sets: list[NDArray[np.integer]], eps: float, min_pts: int) -> list[int | None]:
    """scikit-learn's DBSCAN over the Jaccard similarity of every pair."""
    sizes = np.array([len(one) for one in sets])
    held = csr_array((np.ones(sizes.sum()), np.concatenate(sets), np.r_[0, sizes.cumsum()]))
    shared = (held @ held.T).toarray()
    far = shared / np.maximum(sizes[:, None] + sizes - shared, 1) < eps
    np.fill_diagonal(far, False)
    found = DBSCAN(eps=0.5, min_samples=min_pts, metric="precomputed").fit_predict(far.astype(float))
    return [None if label < 0 else label for label in found]


def our_keywords(records: list[Record], settings: CopySettings) -> list[NDArray[np.integer]]:
    articles = [Article("", record.get("title") or "", record.get("text") or "") for record in records]
    return [np.frombuffer(body, "<i4") for body in KeywordSimilarity(settings, WordSettings()).sketch(articles, 0)[1]]


def top_columns(vectors: csr_array, count: int) -> list[NDArray[np.integer]]:
    rows = (vectors[[row]] for row in range(vectors.shape[0]))
    return [row.indices[np.argsort(-row.data)[: count if row.nnz >= FEWEST_KEYWORDS else 0]] for row in rows]


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--eps", default=DEFAULTS.eps)
@click.option("--min-pts", default=DEFAULTS.density)
@click.option("--keywords", default=DEFAULTS.keywords)
def main(file: Path, eps: float, min_pts: int, keywords: int) -> None:
    records = corpus(file)
    classes = [record.pop("label") for record in records]
    k = len(set(classes))
    counts = CountVectorizer(analyzer=words_of, max_df=0.5).fit_transform(records)
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    flags = ["--similarity", "keywords", "--eps", str(eps), "--min-pts", str(min_pts), "--keywords", str(keywords)]
    ours = cluster(records, "--copies-only", *flags)
    guesses: dict[str, list[Sequence[Hashable | None]]] = {
        "newsfold, keywords": [[None if result["role"] == "noise" else result["cluster_id"] for result in ours]],
        "Exact DBSCAN, the same keywords": [
            exact_dbscan(our_keywords(records, CopySettings(keywords=keywords)), eps, min_pts)
        ],
        "Exact DBSCAN, scikit-learn's keywords": [exact_dbscan(top_columns(vectors, keywords), eps, min_pts)],
        "newsfold, topics": [[result["topic_id"] for result in cluster(records, "--topics", str(k))]],
        "scikit-learn K-Means": [KMeans(k, n_init=10, random_state=seed).fit_predict(vectors) for seed in SEEDS],
        "scikit-learn LDA": [
            LatentDirichletAllocation(k, random_state=seed).fit_transform(counts).argmax(axis=1) for seed in SEEDS
        ],
    }
    print_row("Method", ["Precision", "Recall", "F"])
    for method, tries in guesses.items():
        print_row(method, np.mean([scores(classes, guess) for guess in tries], axis=0))


if __name__ == "__main__":
    main()
