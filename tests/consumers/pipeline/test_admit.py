import itertools

import pytest

from newsfold.consumers.corrections.apply import apply_corrections, retract
from newsfold.consumers.pipeline.batch import Batch
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.answers import store_answers
from newsfold.stream.results import Answers
from tests.harness import Subscriber, as_articles
from tests.plane import Plane, point


def send(plane, record, offset, timestamp):
    """As the service does, for the message at this offset."""
    batch = Batch(as_articles([record]), [timestamp or plane.now], plane.now)
    batch.untimed = {} if timestamp else {0: ("input/0", offset)}
    plane.now += 1000
    plane.pipeline.apply(plane.pipeline.prepare(batch))
    plane.namespace.client.hset(plane.namespace.key("offsets"), "input/0", offset + 1)


@pytest.mark.parametrize("timed", list(itertools.product([True, False], repeat=2)))
@pytest.mark.parametrize("before_deletion", [1, 2])
def test_a_rebuild_keeps_an_article_just_if_it_was_sent_after_its_deletion(redis_url, timed, before_deletion):
    live, messages = Plane(redis_url), []
    subscriber = Subscriber(live)
    for offset, has_time in enumerate(timed):
        messages.append((point("a", 0), offset, live.now if has_time else 0))
        send(live, *messages[-1])
        if len(messages) == before_deletion:
            assert retract(live.pipeline, ["a"], live.now - 1) == ["a"]
    subscriber.read()
    kept = {"a"} if before_deletion == 1 else set()
    assert live.groups("a") == kept
    for read_first in range(3):
        rebuilt = Plane(redis_url)
        rebuilt.now = live.now + 10**6
        for message in messages[:read_first]:
            send(rebuilt, *message)
        apply_corrections(rebuilt.pipeline, subscriber.corrections, rebuilt.now)
        for message in messages[read_first:]:
            send(rebuilt, *message)
        assert rebuilt.groups("a") == kept


@pytest.mark.parametrize("batch_size", [1, 3])
def test_a_record_without_a_label_keeps_the_one_that_was_given(redis_url, batch_size):
    plane = Plane(redis_url)
    crawls = [point("a", 0, label="sport"), point("a", 0), point("a", 5)]
    assert plane.send(crawls, batch_size) == ["new", "unchanged", "updated"]
    assert plane.results("a")["a"].label == "sport"


def test_a_repeat_changes_no_result(redis_url):
    plane = Plane(redis_url)
    plane.send([point("a", 0)])
    before = plane.results("a")
    plane.send([point("a", 0)])
    assert plane.results("a") == before


def test_an_earlier_original_shows_in_the_shown_articles_result(redis_url):
    plane = Plane(redis_url)
    subscriber = Subscriber(plane)
    plane.send([point("shown", 0, published_at="2026-03-02")])
    subscriber.read()
    for id, day, told in [("early", 1, ["early"]), ("late", 3, [])]:
        plane.send([point(id, 0, published_at=f"2026-03-0{day}")])
        assert [r.original_id for r in subscriber.read() if (r.id, r.status) == ("shown", "moved")] == told
    plane.delete(["early"])
    assert [r.original_id for r in subscriber.read() if r.id == "shown"] == ["shown"]


@pytest.mark.parametrize("again", [point("a", 0), point("a", 0, source="wire")])
def test_an_answer_that_is_stored_meanwhile_is_not_overwritten(redis_url, monkeypatch, again):
    plane, index = Plane(redis_url), Pipeline.store

    def answered_first(*arguments):
        monkeypatch.undo()
        store_answers(plane.namespace, {"a": Answers(topic_id="t1")}, plane.now)
        return index(*arguments)

    plane.send([point("a", 0)])
    monkeypatch.setattr(Pipeline, "store", answered_first)
    plane.send([again])
    assert plane.results("a")["a"].topic_id == "t1"
    plane.assert_sound()
