"""Topic quality through `newsfold cluster`, beside scikit-learn.

    python -m benchmarks.topics CORPUS.jsonl...

Each record's `label` is its true class, and is hidden from every method. Scores are normalized mutual
information with K = the number of classes. The last columns describe the topics that Canopy chooses alone.
"""

import tempfile
from collections import Counter
from pathlib import Path

import click
import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.baselines import print_row, words_of
from benchmarks.runs import Record, cluster, corpus, run

SEEDS = range(3)
COLUMNS = ["newsfold", "MiniBatchKMeans", "KMeans", "LDA", "Canopy's K", "Largest topic", "Ids kept"]


def agreement(records: list[Record], classes: list[str], lda: bool) -> list[float]:
    """NMI of newsfold, then of scikit-learn's methods. Those that start at random are averaged over seeds."""
    k = len(set(classes))
    # An article with no topic stands alone.
    ours = [result["topic_id"] or f"alone {result['id']}" for result in cluster(records, "--topics", str(k))]
    counts = CountVectorizer(analyzer=words_of, min_df=2, max_df=0.5).fit_transform(records)
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    guesses = [
        [ours],
        [MiniBatchKMeans(k, n_init=3, random_state=seed).fit_predict(vectors) for seed in SEEDS],
        [KMeans(k, n_init=1, random_state=seed).fit_predict(vectors) for seed in SEEDS],
        [LatentDirichletAllocation(k, random_state=0).fit_transform(counts).argmax(axis=1)] if lda else [],
    ]
    scores = [[normalized_mutual_info_score(classes, guess) for guess in tries] for tries in guesses]
    return [float(np.mean(tries)) if tries else np.nan for tries in scores]


def canopy(records: list[Record]) -> list[float]:
    """With no K given: the number of topics, the share in the largest, and the share of ids a re-centering keeps."""
    with tempfile.TemporaryDirectory() as state:
        sizes = Counter(result["topic_id"] for result in cluster(records, "--state", state))
        (report,) = run("recenter", "--state", state)
    return [len(sizes.keys() - {None}), max(sizes.values()) / len(records), 1 - report["drift"]]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--lda/--no-lda", default=True, help="LDA takes minutes on a large corpus.")
def main(files: tuple[Path, ...], lda: bool) -> None:
    print_row("Corpus", COLUMNS)
    scores = []
    for path in files:
        records = corpus(path)
        classes = [record.pop("label", None) for record in records]
        if None not in classes:
            scores.append(agreement(records, classes, lda))
        print_row(path.stem, [*([np.nan] * 4 if None in classes else scores[-1]), *canopy(records)])
    if scores:
        print_row("Mean", [*np.mean(scores, axis=0), *[np.nan] * 3])


if __name__ == "__main__":
    main()
