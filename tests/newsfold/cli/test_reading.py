import csv

import pyarrow.parquet
import pytest

from tests.deployment import json_lines, newsfold
from tests.newsfold.web.newsroom import events, filled, newsroom, write_up


@pytest.fixture(scope="module")
def store(redis_url):
    return ["--redis", redis_url, "--namespace", filled(redis_url, newsroom()).namespace.name]


def test_stories_takes_the_filters_and_writes_tables(store, tmp_path):
    filters = ["--language", "en", "--min-sources", 2, "--until", "2020-05-08", "--source", "paper1"]
    assert events(newsfold("stories", "--sort", "sources", *filters, *store).lines) == ["strike", "flood"]
    newsfold("stories", "--q", "strike", "--label", "labour", "--output", tmp_path / "s.parquet", *store)
    [row] = pyarrow.parquet.read_table(tmp_path / "s.parquet").to_pylist()
    assert (events([row]), row["source_count"], row["label"]) == (["strike"], 5, "labour")
    assert "since must be a time" in newsfold("stories", "--since", "soon", *store, status=2).stderr


def test_search_lists_and_counts(store):
    done = newsfold("search", "floods", "--limit", 2, *store)
    assert [line["id"] for line in done.lines] == ["flood-5", "flood-4"]
    assert "articles found: 6; stories: 1" in done.stderr


def test_pickups_writes_a_table(store, tmp_path):
    own = json_lines([write_up("vote", 1, id="ours"), write_up("unknown", 0)])
    newsfold("pickups", "-", "--output", tmp_path / "p.csv", *store, input=own)
    with (tmp_path / "p.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["id"], row["source"], row["published_at"], row["url"]) for row in csv.DictReader(file)]
    assert rows == [
        ("ours", "paper1", "2020-05-09T11:30:00Z", "https://paper1.example/vote"),
        ("unknown-0", "", "", ""),
    ]
