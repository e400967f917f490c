"""Labelled pairs of articles, and how a set of answers scores on them."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Pair(NamedTuple):
    corpus: str
    a: str
    b: str
    is_copy: bool


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float
    missed: int
    wrongly_joined: int


def read_pairs(path: Path, corpora: Iterable[Path]) -> list[Pair]:
    """Read a TSV file with the columns corpus, a, b and verdict, for the corpora that it names by file stem.

    The verdict `copy` is a positive, `unclear` is left out, and any other is a negative.
    """
    names = {corpus.stem for corpus in corpora}
    with path.open(encoding="utf-8") as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["verdict"] != "unclear"]
    return [Pair(row["corpus"], row["a"], row["b"], row["verdict"] == "copy") for row in rows if row["corpus"] in names]


def score(pairs: Iterable[Pair], joined: Iterable[bool]) -> Score:
    outcomes = [(pair.is_copy, bool(answer)) for pair, answer in zip(pairs, joined, strict=True)]
    found, missed, wrong = (outcomes.count(outcome) for outcome in [(True, True), (True, False), (False, True)])
    precision, recall = found / max(found + wrong, 1), found / max(found + missed, 1)
    return Score(precision, recall, 2 * found / max(2 * found + missed + wrong, 1), missed, wrong)


def print_header() -> None:
    print("| Run | Precision | Recall | F1 | Missed | Wrongly joined |\n|---|---|---|---|---|---|")
