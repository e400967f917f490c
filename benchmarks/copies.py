"""Copy quality through `newsfold cluster --copies-only`, beside other MinHash libraries.

    python -m benchmarks.copies PAIRS.tsv CORPUS.jsonl...

Each corpus is clustered whole and on its own. A labelled pair counts as joined if it ends in one cluster.
"""

import random
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import msgspec

from benchmarks import peers
from benchmarks.baselines import print_row
from benchmarks.labelled_pairs import Pair, Score, print_header, read_pairs, score
from benchmarks.runs import Record, cluster, corpus

THRESHOLDS = (0.3, 0.4, 0.5, 0.6)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def newsfold(path: Path, flags: tuple[str, ...] = (), shuffled: bool = False) -> list[Record]:
    records = corpus(path)
    if shuffled:
        random.Random(0).shuffle(records)
    return cluster(records, "--copies-only", *flags)


def peer(path: Path, name: str, threshold: float) -> list[Record]:
    command = [sys.executable, peers.__file__, name, str(path), "--threshold", str(threshold)]
    return msgspec.json.Decoder(Record).decode_lines(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


RUNS: dict[str, Callable[[Path], list[Record]]] = {
    "newsfold": newsfold,
    "newsfold, `--strictness strict`": partial(newsfold, flags=("--strictness", "strict")),
    "newsfold, `--strictness loose`": partial(newsfold, flags=("--strictness", "loose")),
    "newsfold, input shuffled": partial(newsfold, shuffled=True),
    "newsfold, `--workers 2`": partial(newsfold, flags=("--workers", "2")),
    "newsfold, `--bands 8`": partial(newsfold, flags=("--bands", "8")),
}


def evaluate(run: Callable[[Path], list[Record]], pairs: list[Pair], corpora: tuple[Path, ...]) -> Score:
    labelled = {pair.corpus for pair in pairs}
    found = {
        (path.stem, str(result["id"])): result["cluster_id"]
        for path in corpora
        if path.stem in labelled
        for result in run(path)
    }
    return score(pairs, (found[pair.corpus, pair.a] == found[pair.corpus, pair.b] for pair in pairs))


@click.command(help=__doc__)
@click.argument("pairs_file", type=FILE)
@click.argument("corpora", type=FILE, nargs=-1, required=True)
@click.option("--peers/--no-peers", "with_peers", default=True, help="The peers take most of the time.")
def main(pairs_file: Path, corpora: tuple[Path, ...], with_peers: bool) -> None:
    pairs = read_pairs(pairs_file, corpora)
    if not pairs:
        raise click.UsageError("The pairs file names none of these corpora.")
    print(f"{len(pairs)} pairs, of which {sum(pair.is_copy for pair in pairs)} are copies.\n")
    print_header()
    for name, run in RUNS.items():
        print_row(name, evaluate(run, pairs, corpora))
    for name in peers.MATCHERS if with_peers else ():
        scores = {t: evaluate(partial(peer, name=name, threshold=t), pairs, corpora) for t in THRESHOLDS}
        best = max(THRESHOLDS, key=lambda threshold: scores[threshold].f1)
        print_row(f"{name}, at its best threshold ({best})", scores[best])


if __name__ == "__main__":
    main()
