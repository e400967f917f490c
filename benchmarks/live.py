"""Quality through `newsfold run`, with two workers behind a real broker with four partitions.

    python -m benchmarks.live labels CORPUS.jsonl...
    python -m benchmarks.live copies PAIRS.tsv CORPUS.jsonl...

Each run fails unless every article gets a result, and its highest-version result agrees with the lookup.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np

from benchmarks import labelled_pairs
from benchmarks.baselines import print_row
from benchmarks.labels import score, split
from benchmarks.runs import Record, corpus
from tests.deployment import Deployment
from tests.servers.kafka_broker import KafkaBroker
from tests.servers.redis_server import RedisServer

SENDS_A_SECOND = 10
PATIENCE_SECONDS = 600
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

files_argument = click.argument("files", nargs=-1, required=True, type=FILE)
seconds_option = click.option("--seconds", default=60, show_default=True, help="Time over which each corpus is sent.")


@contextmanager
def streamed(kafka: KafkaBroker, records: list[Record], seconds: float) -> Iterator[Deployment]:
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(Path(folder) / "redis") as redis,
        Deployment(folder, kafka.address, redis.url) as site,
    ):
        site.service("--workers", "2").start()
        started = time.monotonic()
        for number, rows in enumerate(np.array_split(range(len(records)), int(seconds * SENDS_A_SECOND))):
            time.sleep(max(0, started + number / SENDS_A_SECOND - time.monotonic()))
            site.send(records[row] for row in rows)
        site.settle((record["id"] for record in records), PATIENCE_SECONDS)
        yield site


def first_results(kafka: KafkaBroker, records: list[Record], seconds: int) -> list[Record]:
    with streamed(kafka, records, seconds) as site:
        first = {result["id"]: result for result in reversed(site.results)}
    return [first[record["id"]] for record in records]


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    folder = context.with_resource(tempfile.TemporaryDirectory())
    context.obj = context.with_resource(KafkaBroker(folder))


@main.command()
@files_argument
@seconds_option
@click.pass_obj
def labels(kafka: KafkaBroker, files: tuple[Path, ...], seconds: int) -> None:
    """First results. The records are split as in `benchmarks.labels`, with no pause after the labelled ones."""
    print_row("Corpus", ["Accuracy", "Calibration error"])
    scores = []
    for path in files:
        training, tests, truth = split(path)
        scores.append(score(first_results(kafka, training + tests, seconds)[len(training) :], truth))
        print_row(path.stem, scores[-1])
    print_row("Mean", np.mean(scores, axis=0))


@main.command()
@click.argument("pairs_file", type=FILE)
@files_argument
@click.pass_obj
def copies(kafka: KafkaBroker, pairs_file: Path, files: tuple[Path, ...]) -> None:
    """The lookup's clusters, with each corpus sent as fast as it goes, so that the workers race."""
    pairs, found = labelled_pairs.read_pairs(pairs_file, files), {}
    for path in files:
        with streamed(kafka, records := corpus(path), seconds=1) as site:
            found[path.stem] = site.lookup([record["id"] for record in records])
            print(f"{path.stem}: {len(records):,} articles, {len(site.latest):,} with a result that matches the lookup")
    labelled_pairs.print_header()
    joined = (found[pair.corpus][pair.a] == found[pair.corpus][pair.b] for pair in pairs)
    print_row("newsfold, `run --workers 2`", labelled_pairs.score(pairs, joined))


if __name__ == "__main__":
    main()
