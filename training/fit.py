"""Fits the judge on the table, and reports how it does on each corpus when it is fitted on the others.

python -m training.fit
"""

from pathlib import Path
from typing import Any

import click
import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.baselines import print_row
from benchmarks.labelled_pairs import Pair, print_header, score
from newsfold.stream.copies.trees import DEPTH, FORKS, SHIPPED, TREE, Trees
from newsfold.stream.copies.verdict import CUTS
from training.table import EXTRA, LABELLED, TABLE, feature_names

ROUNDS = 700
WEIGHTS, INVENTED_WEIGHT = {LABELLED: 2, EXTRA: 1}, 0.2
UNCLEAR_WEIGHT = 0.5  # Times that.
PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.08,
    "extra_trees": True,  # Random thresholds make the sum smoother, which carries over to other news.
    "max_depth": DEPTH,
    "num_leaves": 32,
    "min_data_in_leaf": 15,
    "lambda_l2": 10,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def fit(table: pd.DataFrame) -> NDArray[np.void]:
    rows = table[table["ruling"].isna()]
    weights = rows["kind"].map(WEIGHTS).fillna(INVENTED_WEIGHT) * np.where(_is_unclear(rows), UNCLEAR_WEIGHT, 1)
    booster = lightgbm.train(PARAMETERS, lightgbm.Dataset(_values(rows), rows["copy"], weight=weights), ROUNDS)
    found = booster.dump_model()["tree_info"]
    trees = np.zeros(len(found), TREE)
    for tree, described in zip(trees, found, strict=True):
        _fill(tree, described["tree_structure"], 0)
    return trees


def _fill(tree: np.void, node: dict[str, Any], place: int) -> None:
    """A leaf above the last level becomes forks that all lead to its value."""
    if place >= FORKS:
        tree["leaf"][place - FORKS] = node["leaf_value"]
        return
    tree["feature"][place], tree["threshold"][place] = node.get("split_feature", 0), node.get("threshold", 0)
    _fill(tree, node.get("left_child", node), 2 * place + 1)
    _fill(tree, node.get("right_child", node), 2 * place + 2)


def _is_unclear(rows: pd.DataFrame) -> pd.Series:
    return ~rows["copy"].isin([0, 1])


def _values(rows: pd.DataFrame) -> NDArray[np.float32]:
    return np.ascontiguousarray(rows[feature_names(rows)], np.float32)


def probabilities(trees: NDArray[np.void], rows: pd.DataFrame) -> pd.Series:
    return rows["ruling"].fillna(pd.Series(Trees(trees).probability(_values(rows)), rows.index))


@click.command(help=__doc__)
@click.option("--table", "path", type=click.Path(exists=True, dir_okay=False, path_type=Path), default=TABLE)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default=SHIPPED, show_default=True)
def main(path: Path, output: Path) -> None:
    table = pd.read_csv(path)
    with output.open("wb") as file:
        np.save(file, fit(table))
    if table["corpus"].nunique() == 1:
        return
    scored = table[(table["kind"] == LABELLED) & ~_is_unclear(table)]
    found = pd.concat(probabilities(fit(table[table["corpus"] != name]), own) for name, own in scored.groupby("corpus"))
    pairs = [Pair(name, "", "", copy == 1) for name, copy in zip(scored["corpus"], scored["copy"], strict=True)]
    print_header()
    for strictness, cut in CUTS.items():
        print_row(f"Each pair alone, {strictness}", score(pairs, found[scored.index] >= cut))
    print("\n| Probability | Pairs | Share that are copies |\n|---|---|---|")
    for band, verdicts in scored["copy"].groupby(pd.cut(found, np.linspace(0, 1, 6), include_lowest=True)):
        print_row(f"Up to {band.right:.1f}", [len(verdicts), verdicts.mean()])


if __name__ == "__main__":
    main()
