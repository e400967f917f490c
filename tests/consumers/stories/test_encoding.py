"""What needs no real encoder. `tests/encoder/` has the rest."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from newsfold.stream.errors import UsageError
from newsfold.stream.stories.encoder import load_encoder
from tests.events import partition, telling
from tests.harness import Feed
from tests.news import report


class ByEvent:
    """Takes an article's first word for its meaning."""

    max_seq_length = 128

    def __init__(self):
        self.seen = []

    def encode(self, texts, **_):
        self.seen += texts
        return np.eye(16)[[int(text.split()[0]) for text in texts]]


@pytest.fixture
def encoder(monkeypatch):
    made = ByEvent()
    monkeypatch.setitem(sys.modules, "sentence_transformers", SimpleNamespace(SentenceTransformer=lambda _: made))
    yield made
    load_encoder.cache_clear()


def test_stories_of_one_meaning_merge_across_languages_but_not_across_years(redis_url, encoder):
    feed = Feed(redis_url, copies_only=False, encoder="by-event")
    told = [(1, "en", 2020), (1, "de", 2020), (1, "zh", 2020), (2, "de", 2020), (1, "fr", 2023)]
    records = [
        telling(
            f"{event}-{language}",
            f"{language}{event}w",
            title=str(event),
            language=language,
            published_at=f"{year}-01-01",
        )
        for event, language, year in told
    ]
    feed.send(records, batch_size=2)
    feed.pipeline.enricher.merge_stories(feed.now)
    results = feed.results(record["id"] for record in records).values()
    assert partition([result.story_id for result in results]) == [0, 0, 0, 3, 4]


def test_a_known_copy_is_not_encoded(redis_url, encoder):
    original = report("a", title="1")
    Feed(redis_url, copies_only=False, encoder="by-event").send([original | {"id": "1-a"}, original | {"id": "1-b"}])
    assert len(encoder.seen) == 1


def test_without_the_extra_the_error_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UsageError, match=r"pip install 'newsfold\[encoder\]'"):
        load_encoder("any")


def test_without_the_flag_no_encoder_is_even_looked_for():
    check = """
import sys, newsfold
class Watch:
    def find_spec(self, name, *_):
        assert name not in ("sentence_transformers", "torch", "huggingface_hub")
sys.meta_path.insert(0, Watch())
assert newsfold.cluster([{"title": "Harbour closes"}])[0].story_id
"""
    subprocess.run([sys.executable, "-c", check], check=True)
