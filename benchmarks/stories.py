"""Story quality through `newsfold cluster`, beside scikit-learn.

    python -m benchmarks.stories CORPUS.jsonl...

Each record's `story` is its true event, and is hidden from every method. Scores are B-cubed F1. The second column
is the story stage alone, as a quiet service runs it: two workers take the articles in turn, one at a time.
scikit-learn sees the whole corpus at once, and each of its methods gets the threshold that is best for that corpus.
"""

import time
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import UTC, datetime
from pathlib import Path

import click
import numpy as np
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

from benchmarks.baselines import print_row, words_of
from benchmarks.runs import Record, cluster, corpus
from newsfold.state.connection import connect
from newsfold.state.embedded import embedded_server
from newsfold.state.namespace import Namespace
from newsfold.state.stories.frequencies import Frequencies
from newsfold.state.stories.log import Stories
from newsfold.stream.articles.article import Article
from newsfold.stream.stories.settings import StorySettings
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.words import Segmenter

COLUMNS = ["newsfold", "One at a time", "DBSCAN", "Average linkage"]
DISTANCES = np.arange(0.6, 0.96, 0.025)


def b_cubed(truth: Sequence[Hashable], guess: Sequence[Hashable]) -> float:
    """The harmonic mean of two averages over articles: its story's share that is its event, and the reverse."""
    overlaps, events, stories = Counter(zip(truth, guess, strict=True)), Counter(truth), Counter(guess)
    precision = np.mean([overlaps[pair] / stories[pair[1]] for pair in zip(truth, guess, strict=True)])
    recall = np.mean([overlaps[pair] / events[pair[0]] for pair in zip(truth, guess, strict=True)])
    return float(2 / (1 / precision + 1 / recall))


def article_of(record: Record) -> Article:
    article = Article(str(record["id"]), record.get("title") or "", record.get("text") or "")
    if record.get("published_at"):
        date = datetime.fromisoformat(record["published_at"])
        article.published_at = int(date.replace(tzinfo=date.tzinfo or UTC).timestamp() * 1000)
    return article


def one_at_a_time(records: list[Record]) -> list[str | None]:
    segmenter, learn, found = Segmenter(WordSettings()), np.ones(1, np.bool_), []
    with embedded_server() as url:
        namespace = Namespace(connect(url))
        workers = [(Frequencies(namespace), Stories(namespace, StorySettings())) for _ in range(2)]
        for turn, record in enumerate(records):
            (frequencies, stories), batch = workers[turn % len(workers)], [article_of(record)]
            terms = segmenter.read(batch)
            found += stories.assign(terms, frequencies.weigh(terms, learn), batch, learn, int(time.time() * 1000))
    return found


def scores(records: list[Record]) -> list[float]:
    events = [record.pop("story") for record in records]
    distances = cosine_distances(TfidfVectorizer(analyzer=words_of, sublinear_tf=True).fit_transform(records))
    guesses = [
        [[result["story_id"] for result in cluster(records)]],
        [one_at_a_time(records)],
        [DBSCAN(limit, min_samples=1, metric="precomputed").fit_predict(distances) for limit in DISTANCES],
        [
            AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=limit)
            .fit(distances)
            .labels_
            for limit in DISTANCES
        ],
    ]
    return [max(b_cubed(events, guess) for guess in tries) for tries in guesses]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    print_row("Corpus", COLUMNS)
    rows = []
    for path in files:
        rows.append(scores(corpus(path)))
        print_row(path.stem, rows[-1])
    print_row("Mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
