"""What a namespace keeps from one program's run to the next."""

import datetime

import msgspec
import pytest

import newsfold
from newsfold.consumers.pipeline import pipeline as pipeline_module
from newsfold.consumers.pipeline.recorded import recorded_recipe
from newsfold.engine import articles as articles_module
from newsfold.state.graph.commit import Conflict
from newsfold.state.layout import stored_layout
from newsfold.state.models.lessons import lesson_backlog
from newsfold.state.models.status import model_status
from newsfold.stream.articles.article import Article
from newsfold.stream.clock import MILLISECOND, now
from tests.news import report
from tests.themes import mixed, theme_of


@pytest.fixture
def kept(redis_url, namespace):
    return {"redis": redis_url, "namespace": namespace.name}


def days_later(monkeypatch, days):
    monkeypatch.setattr(articles_module, "now", lambda: now() + datetime.timedelta(days=days) // MILLISECOND)


def test_an_archive_never_expires_by_itself(kept, monkeypatch):
    newsfold.cluster([report("old")], copies_only=True, **kept)
    days_later(monkeypatch, 3_000)
    assert newsfold.cluster([report("new", "old")], copies_only=True, **kept)[0].shown_id == "old"


def test_a_retention_is_remembered_and_what_it_removes_is_told(kept, monkeypatch, caplog):
    newsfold.cluster([report("a"), report("b")], copies_only=True, retention="30d", **kept)
    days_later(monkeypatch, 32)
    with newsfold.open(copies_only=True, **kept) as index:
        index.add([report("c")])
        assert [bool(result) for result in index.lookup(["a", "b", "c"])] == [False, False, True]
    assert "expired 2 articles" in caplog.text


def test_a_run_that_was_interrupted_ends_as_a_clean_one_when_it_is_repeated(kept, namespace):
    records = msgspec.to_builtins(mixed(1500, range(4)) + mixed(1500, range(4), seed=1, labelled=True))
    records[::2] = [record | {"label": f"L{theme_of(record['id'])}"} for record in records[::2]]

    def interrupted():
        yield from records[:2500]
        raise OSError

    with pytest.raises(OSError):
        newsfold.cluster(interrupted(), topics=4, **kept)
    repeated, clean = newsfold.cluster(records, topics=4, **kept), newsfold.cluster(records, topics=4)

    assert {"unchanged", "new"} == {result.status for result in repeated}
    assert [(r.topic_id, r.label) for r in repeated] == [(r.topic_id, r.label) for r in clean]
    assert model_status(namespace).examples == sum(record["label"] is not None for record in records)


def test_fixed_settings_that_are_left_out_are_the_recorded_ones(kept):
    newsfold.cluster([report("a")], copies_only=True, min_pts=3, bands=5, **kept)
    [second] = newsfold.cluster([report("b", "a")], copies_only=True, **kept)
    [third] = newsfold.cluster([report("c", "a")], copies_only=True, **kept)
    assert (second.cluster_size, third.cluster_size) == (1, 3)


def test_strictness_is_remembered_from_writers_and_not_from_questions(kept):
    def in_force(index):
        with index.comparing() as pipeline, index.connected() as namespace:
            layout = stored_layout(namespace)
            with recorded_recipe(pipeline.namespace, layout, index.recipe) as recipe:
                return recipe.copies.strictness

    newsfold.cluster([report("a")], copies_only=True, strictness="strict", **kept)
    with newsfold.open(strictness="loose", **kept) as asking, newsfold.open(**kept) as plain:
        asking.check(report("a"))
        assert (in_force(asking), in_force(plain)) == ("loose", "strict")


def test_stop_words_are_remembered_after_their_file_is_gone(kept, tmp_path):
    (words := tmp_path / "stop.txt").write_text("zanzibar\n")
    newsfold.cluster([report("a")], stop_words=words, **kept)
    words.unlink()
    with newsfold.open(**kept) as index, index.pipeline() as pipeline:
        terms = pipeline.enricher.read([Article("b", text="Zanzibar harbour")])
    assert terms.spell(0, terms.counts.indices) == ["harbour"]


def test_a_batch_that_always_conflicts_gives_up_and_has_taught_nothing(kept, namespace, monkeypatch):
    def conflict(*_):
        raise Conflict

    monkeypatch.setattr(pipeline_module, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(pipeline_module, "commit", conflict)
    with newsfold.open(**kept) as index, pytest.raises(newsfold.Unavailable, match="try again"):
        index.add([report("a", label="north")])
    assert lesson_backlog(namespace) == 0
