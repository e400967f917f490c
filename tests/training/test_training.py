import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import newsfold
from newsfold.stream.copies.body import HEADER_CELLS
from newsfold.stream.copies.features import features
from newsfold.stream.copies.measures import SIDE
from newsfold.stream.copies.pairs import Pairs
from newsfold.stream.copies.trees import SHIPPED
from newsfold.stream.errors import UsageError
from tests import news
from training import fit, measure
from training.table import LABELLED, TABLE, feature_names


def test_the_shipped_judge_fits_the_shipped_table_and_today_s_features():
    table = pd.read_csv(TABLE)
    none = Pairs(np.zeros((0, 2), SIDE), np.zeros((0, 2, HEADER_CELLS), np.uint16))
    assert feature_names(table) == list(features(none))
    labelled = table[(table["kind"] == LABELLED) & table["copy"].isin([0, 1])]
    assert ((fit.probabilities(np.load(SHIPPED), labelled) > 0.5) == labelled["copy"]).mean() > 0.9


def test_a_judge_is_trained_from_a_corpus_and_then_used(tmp_path, monkeypatch):
    monkeypatch.setattr(measure, "INVENTED_OF_EACH_KIND", 15)
    records = news.feed(200)
    corpus, pairs, table, judge = (tmp_path / name for name in ("made.jsonl", "pairs.tsv", "table.csv", "judge.npy"))
    corpus.write_text("".join(json.dumps(record) + "\n" for record in records))
    copies = [record for record in records if record["original"] != record["id"]]
    pairs.write_text("corpus\ta\tb\tverdict\n" + "".join(f"made\t{r['id']}\t{r['original']}\tcopy\n" for r in copies))
    for command, arguments in [
        (measure, [pairs, corpus, "--output", table]),
        (fit, ["--table", table, "--output", judge]),
    ]:
        assert CliRunner().invoke(command.main, list(map(str, arguments)), catch_exceptions=False).exit_code == 0

    results = newsfold.cluster(records, copies_only=True, judge=str(judge))
    found = news.grouped({result.id: result.cluster_id for result in results})
    assert found == news.grouped({record["id"]: record["original"] for record in records})


@pytest.mark.parametrize("content", [None, b"", b"not a model"])
def test_a_file_that_is_no_judge_is_refused(tmp_path, content):
    path = tmp_path / "judge.npy"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UsageError, match="judge"):
        newsfold.cluster([{"id": "a", "text": "Rain stops play"}], copies_only=True, judge=str(path))
