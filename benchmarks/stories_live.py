"""B-cubed F1 of stories through `newsfold run`, with two workers behind a real broker.

    python -m benchmarks.stories_live CORPUS.jsonl...

It scores each article's first result, and its last once the periodic pass has had its turns.
"""

import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.baselines import print_row
from benchmarks.live import PATIENCE_SECONDS, streamed
from benchmarks.runs import corpus
from benchmarks.stories import b_cubed, files_argument, hidden
from newsfold.consumers.jobs.repeating import STORY_SECONDS
from tests.servers.kafka_broker import KafkaBroker

PASSES = 3


@click.command(help=__doc__)
@files_argument
@click.option("--seconds", default=60, show_default=True, help="Time over which each corpus is sent.")
def main(files: tuple[Path, ...], seconds: int) -> None:
    print_row("Corpus", ["First result", "Last result"])
    rows = []
    with tempfile.TemporaryDirectory() as folder, KafkaBroker(folder) as kafka:
        for path in files:
            records = corpus(path)
            ids, truth = [record["id"] for record in records], [record["story"] for record in records]
            with streamed(kafka, hidden(records), seconds) as site:
                time.sleep(PASSES * STORY_SECONDS)
                site.settle(ids, PATIENCE_SECONDS)
                first = {result["id"]: result for result in reversed(site.results)}
                rows.append([b_cubed(truth, [found[id]["story_id"] for id in ids]) for found in (first, site.latest)])
            print_row(path.stem, rows[-1])
    print_row("Mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
