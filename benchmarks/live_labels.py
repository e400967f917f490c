"""Label quality of the first results that `newsfold run` emits, with two workers behind a real broker.

    python -m benchmarks.live_labels CORPUS.jsonl...

The records are split as in `benchmarks.labels`, and sent at an even pace with no pause after the labelled ones.
"""

import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.baselines import print_row
from benchmarks.labels import score, split
from benchmarks.runs import Record
from tests.deployment import Deployment
from tests.servers.kafka_broker import KafkaBroker
from tests.servers.redis_server import RedisServer

SENDS_A_SECOND = 10
PATIENCE_SECONDS = 600


def first_results(site: Deployment, records: list[Record], seconds: int) -> list[Record]:
    site.service("--workers", "2").start()
    started = time.monotonic()
    for number, rows in enumerate(np.array_split(range(len(records)), seconds * SENDS_A_SECOND)):
        time.sleep(max(0, started + number / SENDS_A_SECOND - time.monotonic()))
        site.send(records[row] for row in rows)
    ids = [record["id"] for record in records]
    site.settle(ids, PATIENCE_SECONDS)
    first = {result["id"]: result for result in reversed(site.results)}
    return [first[name] for name in ids]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", default=60, show_default=True, help="Time over which each corpus is sent.")
def main(files: tuple[Path, ...], seconds: int) -> None:
    print_row("Corpus", ["Accuracy", "Calibration error"])
    scores = []
    with tempfile.TemporaryDirectory() as folder, KafkaBroker(Path(folder) / "kafka") as kafka:
        for path in files:
            training, tests, truth = split(path)
            with RedisServer(Path(folder) / "redis") as redis, Deployment(folder, kafka.address, redis.url) as site:
                scores.append(score(first_results(site, training + tests, seconds)[len(training) :], truth))
            print_row(path.stem, scores[-1])
    print_row("Mean", np.mean(scores, axis=0))


if __name__ == "__main__":
    main()
