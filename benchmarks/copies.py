"""Copy quality through `newsfold cluster --copies-only`, beside other MinHash libraries.

    python -m benchmarks.copies PAIRS.tsv CORPUS.jsonl...

Each corpus is clustered whole and on its own, by a judge that was fitted on the other corpora. A labelled pair counts
as joined if it ends in one cluster.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import msgspec
import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.baselines import print_row
from benchmarks.labelled_pairs import Pair, Score, print_header, read_pairs, score
from benchmarks.runs import Record, run
from training.fit import fit
from training.table import TABLE

THRESHOLDS = (0.4, 0.5)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

Joined = dict[Pair, bool]


def newsfold(path: Path, judges: Path | None, strictness: str = "normal") -> list[Record]:
    judge = ["--judge", str(judges / f"{path.stem}.npy")] if judges else []
    return run("cluster", str(path), "--copies-only", "--strictness", strictness, *judge)


def peer(path: Path, name: str, threshold: float) -> list[Record]:
    command = [sys.executable, peers.__file__, name, str(path), "--threshold", str(threshold)]
    return msgspec.json.Decoder(Record).decode_lines(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def evaluate(cluster: Callable[[Path], list[Record]], pairs: list[Pair], corpora: list[Path]) -> Joined:
    found = {(path.stem, str(result["id"])): result["cluster_id"] for path in corpora for result in cluster(path)}
    return {pair: found[pair.corpus, pair.a] == found[pair.corpus, pair.b] for pair in pairs}


def scored(joined: Joined, corpus: str | None = None) -> Score:
    pairs = [pair for pair in joined if corpus in (None, pair.corpus)]
    return score(pairs, map(joined.__getitem__, pairs))


@click.command(help=__doc__)
@click.argument("pairs_file", type=FILE)
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("--peer", "names", type=click.Choice(list(peers.MATCHERS)), multiple=True, help="They are slow.")
def main(pairs_file: Path, files: tuple[Path, ...], names: tuple[str, ...]) -> None:
    pairs = read_pairs(pairs_file, files)
    if not pairs:
        raise click.UsageError("The pairs file names none of these corpora.")
    corpora = [path for path in files if any(pair.corpus == path.stem for pair in pairs)]
    print(f"{len(pairs)} pairs, of which {sum(pair.is_copy for pair in pairs)} are copies.\n")
    print_header()
    with tempfile.TemporaryDirectory() as folder:
        table, judges = pd.read_csv(TABLE), Path(folder)
        for path in corpora:
            np.save(judges / path.stem, fit(table[table["corpus"] != path.stem]))
        held_out = evaluate(partial(newsfold, judges=judges), pairs, corpora)
        print_row("newsfold", scored(held_out))
        for strictness in ("strict", "loose"):
            joined = evaluate(partial(newsfold, judges=judges, strictness=strictness), pairs, corpora)
            print_row(f"newsfold, `--strictness {strictness}`", scored(joined))
    print_row("newsfold, the shipped judge", scored(evaluate(partial(newsfold, judges=None), pairs, corpora)))
    for path in corpora:
        print_row(f"newsfold, {path.stem} alone", scored(held_out, path.stem))
    for name in names:
        scores = {t: scored(evaluate(partial(peer, name=name, threshold=t), pairs, corpora)) for t in THRESHOLDS}
        best = max(THRESHOLDS, key=lambda threshold: scores[threshold].f1)
        print_row(f"{name}, at its best threshold ({best})", scores[best])


if __name__ == "__main__":
    main()
