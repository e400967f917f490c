"""Fits the weights in stream/copies/verdict.py, and cross-validates them by corpus.

    python -m benchmarks.copy_weights PAIRS.tsv CORPUS.jsonl...

Each pair is judged alone here, without buckets or clusters, so the scores differ a little from `copies.py`'s.
"""

from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

from benchmarks.baselines import print_row
from benchmarks.copies import FILE
from benchmarks.labelled_pairs import Pair, print_header, read_pairs, score
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.copies.body import Sides
from newsfold.stream.copies.objections import objections
from newsfold.stream.copies.pairs import Flags, Pairs, Values
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.copies.similarity import APART
from newsfold.stream.copies.text import TextSimilarity, measure
from newsfold.stream.copies.verdict import WEIGHTS, decide, features

INVERSE_PENALTY = 30


def measure_pairs(pairs: list[Pair], corpora: tuple[Path, ...]) -> Sides:
    decoder = Decoder(InputSettings())
    articles = {}
    for path in corpora:
        for number, line in enumerate(path.read_bytes().splitlines()):
            article = decoder.decode(line, str(number))
            articles[path.stem, article.id] = article
    both = [articles[pair.corpus, id_] for pair in pairs for id_ in (pair.a, pair.b)]
    bodies = TextSimilarity(CopySettings()).sketch(both, arrived_at=0).bodies
    return measure(bodies, np.arange(len(bodies)).reshape(-1, 2))


def fit(sides: Sides, is_copy: Flags) -> Values:
    """Fit on the pairs that the score decides: those that meet no objection at any strictness."""
    pairs = Pairs(sides)
    open_pairs = ~np.any(list(objections(pairs, "loose").values()), axis=0)
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000, tol=1e-6)
    model.fit(features(pairs)[open_pairs, 1:].astype(np.float64), is_copy[open_pairs])
    return np.concatenate([model.intercept_, model.coef_[0]]).round(1)


@click.command(help=__doc__)
@click.argument("pairs_file", type=FILE)
@click.argument("corpora", type=FILE, nargs=-1, required=True)
def main(pairs_file: Path, corpora: tuple[Path, ...]) -> None:
    pairs = read_pairs(pairs_file, corpora)
    sides = measure_pairs(pairs, corpora)
    is_copy, names = np.array([pair.is_copy for pair in pairs]), np.array([pair.corpus for pair in pairs])
    print(f"Fitted on all: {fit(sides, is_copy)}\nIn use:        {WEIGHTS}\n")
    print_header()
    print_row("The weights in use", score(pairs, decide(sides, "normal").kinds != APART))
    joined = np.zeros(len(pairs), np.bool_)
    for name in np.unique(names):
        held_out = names == name
        weights = fit(sides[~held_out], is_copy[~held_out])
        joined[held_out] = decide(sides[held_out], "normal", weights).kinds != APART
        print_row(f"{name}, fitted on the rest", score([p for p in pairs if p.corpus == name], joined[held_out]))
    print_row("All, each fitted on the rest", score(pairs, joined))


if __name__ == "__main__":
    main()
