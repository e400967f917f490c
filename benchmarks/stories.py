"""Story quality through `newsfold cluster`.

    python -m benchmarks.stories events [--encoder MODEL] CORPUS.jsonl...
    python -m benchmarks.stories pairs [--encoder MODEL] PAIRS.tsv CORPUS.jsonl...

A record's `story` and `language` are hidden from newsfold.
"""

import csv
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.baselines import print_row, words_of
from benchmarks.runs import Record, cluster, corpus

DISTANCES = np.arange(0.6, 0.96, 0.025)
VERDICTS = ("same-event", "different")
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

files_argument = click.argument("files", nargs=-1, required=True, type=FILE)
encoder_option = click.option("--encoder", help="Passed on to newsfold.")


def b_cubed(truth: Sequence[Hashable], guess: Sequence[Hashable]) -> float:
    """The harmonic mean of two averages over articles: its story's share that is its event, and the reverse."""
    overlaps, events, stories = Counter(zip(truth, guess, strict=True)), Counter(truth), Counter(guess)
    precision = np.mean([overlaps[pair] / stories[pair[1]] for pair in zip(truth, guess, strict=True)])
    recall = np.mean([overlaps[pair] / events[pair[0]] for pair in zip(truth, guess, strict=True)])
    return float(2 / (1 / precision + 1 / recall))


def hidden(records: list[Record]) -> list[Record]:
    return [{name: value for name, value in record.items() if name not in ("story", "language")} for record in records]


def stories_of(records: list[Record], encoder: str | None = None) -> list[str]:
    return [result["story_id"] for result in cluster(hidden(records), *(["--encoder", encoder] if encoder else []))]


def average_linkage(records: list[Record], truth: list[Hashable]) -> float:
    """Over scikit-learn's TF-IDF of the whole corpus at once, at the threshold that is best for this corpus."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_distances

    vectors = TfidfVectorizer(analyzer=words_of, sublinear_tf=True, dtype=np.float32).fit_transform(records)
    tree = linkage(squareform(cosine_distances(vectors), checks=False), "average")
    return max(b_cubed(truth, fcluster(tree, limit, "distance").tolist()) for limit in DISTANCES)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@files_argument
@encoder_option
def events(files: tuple[Path, ...], encoder: str | None) -> None:
    """B-cubed F1 against each record's `story`."""
    print_row("Corpus", ["newsfold", "Average linkage"])
    rows = []
    for path in files:
        records = corpus(path)
        truth = [record["story"] for record in records]
        rows.append([b_cubed(truth, stories_of(records, encoder)), average_linkage(records, truth)])
        print_row(path.stem, rows[-1])
    print_row("Mean", np.mean(rows, axis=0))


@main.command()
@click.argument("pairs_file", type=FILE)
@files_argument
@encoder_option
def pairs(pairs_file: Path, files: tuple[Path, ...], encoder: str | None) -> None:
    """F1 on the labelled pairs whose `corpus` is a file's name. Only `same-event` and `different` count."""
    with pairs_file.open(encoding="utf-8") as lines:
        labelled = [row for row in csv.DictReader(lines, delimiter="\t") if row["verdict"] in VERDICTS]
    print_row("Corpus", ["Pairs", "F1", "Precision", "Recall"])
    everything = Counter[tuple[bool, bool]]()
    for path in files:
        records = corpus(path)
        story = dict(zip((record["id"] for record in records), stories_of(records, encoder), strict=True))
        own = [row for row in labelled if row["corpus"] == path.stem]
        tally = Counter((row["verdict"] == "same-event", story[row["a"]] == story[row["b"]]) for row in own)
        print_row(path.stem, _scores(tally))
        everything += tally
    print_row("All", _scores(everything))


def _scores(tally: Counter[tuple[bool, bool]]) -> list[float]:
    """From how many pairs were of one event or not, and in one story or not."""
    hits, missed, wrong = tally[True, True], tally[True, False], tally[False, True]
    shares = [(2 * hits, 2 * hits + missed + wrong), (hits, hits + wrong), (hits, hits + missed)]
    return [tally.total(), *(part / max(whole, 1) for part, whole in shares)]


if __name__ == "__main__":
    main()
