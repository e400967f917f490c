"""The table of measures and verdicts.

Its columns are `corpus`, `kind` (one of the two below, or the name of an invention), `copy` (1, 0, or a half if that is
unclear), `ruling` (the verdict of a guarantee, if one settles the pair) and then the features.
"""

from pathlib import Path

import pandas as pd

TABLE = Path(__file__).with_name("measures.csv.xz")
EXTRA_PAIRS = Path(__file__).with_name("extra_pairs.tsv")

LABELLED = "labelled"
EXTRA = "extra"  # Labelled too, but mostly picked where the judge was unsure, so never scored on.


def feature_names(table: pd.DataFrame) -> list[str]:
    return list(table.loc[:, "ruling":].columns[1:])
