"""Labelled pairs of articles, and how a set of answers scores on them."""

import csv
import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Pair(NamedTuple):
    corpus: str
    a: str
    b: str
    is_copy: bool
    hidden: bool = False  # Drawn at random from hidden articles, and not for being hard.


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float
    missed: int
    wrongly_joined: int
    wrongly_hidden: float  # The share of non-copies among the `hidden` pairs that are joined.


def read_pairs(path: Path, corpora: Iterable[Path]) -> list[Pair]:
    """Read a TSV file with the columns corpus, a, b and verdict, for the corpora that it names by file stem.

    The verdict `copy` is a positive, `unclear` is left out, and any other is a negative.
    """
    names = {corpus.stem for corpus in corpora}
    with path.open(encoding="utf-8") as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["verdict"] != "unclear"]
    return [
        Pair(row["corpus"], row["a"], row["b"], row["verdict"] == "copy", row.get("draw") == "hidden")
        for row in rows
        if row["corpus"] in names
    ]


def score(pairs: Iterable[Pair], joined: Iterable[bool]) -> Score:
    outcomes = Counter((pair.hidden, pair.is_copy, bool(same)) for pair, same in zip(pairs, joined, strict=True))
    found, missed, wrong = outcomes[False, True, True], outcomes[False, True, False], outcomes[False, False, True]
    precision, recall = found / max(found + wrong, 1), found / max(found + missed, 1)
    hidden = outcomes[True, True, True] + outcomes[True, False, True]
    wrongly_hidden = outcomes[True, False, True] / hidden if hidden else math.nan
    return Score(precision, recall, 2 * found / max(2 * found + missed + wrong, 1), missed, wrong, wrongly_hidden)


def print_header() -> None:
    print("| Run | Precision | Recall | F1 | Missed | Wrongly joined | Wrongly hidden |\n|---|---|---|---|---|---|---|")
