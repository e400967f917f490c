import random

import pytest

from newsfold.state.graph import commit as committing
from newsfold.state.graph.answers import store_answers
from newsfold.state.graph.stories import StoryMerge, StoryMove, regroup, story_sizes, surviving_stories
from newsfold.state.graph.story_changes import StoryChanges
from newsfold.stream.results import Answers
from tests.harness import Subscriber
from tests.plane import point
from tests.state.graph.storied import Storied, apart
from tests.state.graph.test_dbscan import cut_scripts_short


@pytest.fixture
def plane(store_url):
    return Storied(store_url)


def test_the_larger_story_survives_a_merge_and_takes_later_articles(plane):
    subscriber, (a, b) = Subscriber(plane), map(plane.story, "ab")
    plane.send(apart("a1 b1 b2 c1"))
    subscriber.read()
    for _ in range(2):
        regroup(plane.namespace, plane.now, [StoryMerge(a, b), StoryMerge(b, "unknown")])
    assert [(result.id, result.status, result.story_id) for result in subscriber.read()] == [("a1", "moved", b)]
    plane.send([point("a2", 50), point("a1", 60)])
    assert plane.stories("a1 a2 b1 b2 c1") == {"a1 a2 b1 b2", "c1"}
    assert (surviving_stories(plane.namespace, [a, b]), story_sizes(plane.namespace, [a, b])) == ([b, b], [0, 4])
    plane.assert_sound()


def test_a_move_takes_the_copies_along_unless_it_is_out_of_date(plane):
    subscriber, (a, b, c) = Subscriber(plane), map(plane.story, "abc")
    plane.send([*apart("a1 a2 b1 c1"), point("a3", 0.1)])
    subscriber.read()
    void = [StoryMove("a2", c, b), StoryMove("a2", a, "unknown"), StoryMove("unknown", a, b)]
    regroup(plane.namespace, plane.now, moves=[StoryMove("a3", a, b), *void])
    assert plane.stories("a1 a2 a3 b1") == {"a1 a3 b1", "a2"}
    assert {(result.id, result.status) for result in subscriber.read()} == {("a1", "moved"), ("a3", "moved")}
    plane.assert_sound()


def test_a_large_merge_is_finished_by_whoever_comes_next(redis_url, monkeypatch):
    plane = Storied(redis_url, depth=3)
    plane.send([point(f"{letter}{n}", start + 5 * n) for letter, start in (("a", 0), ("b", 2.5)) for n in range(2500)])
    with monkeypatch.context() as crash:
        crash.setattr(committing, "finish_work", lambda namespace: None)
        regroup(plane.namespace, plane.now, [StoryMerge(plane.story("a"), plane.story("b"))])
    assert story_sizes(plane.namespace, [plane.story("b")]) > [0]
    plane.send([point("b9999", -50)])
    assert story_sizes(plane.namespace, [plane.story("a"), plane.story("b")]) == [5001, 0]
    plane.assert_sound()


@pytest.mark.parametrize("budget", [None, 1])
def test_results_follow_any_mix_of_merges_moves_and_articles(redis_url, budget, monkeypatch):
    if budget:
        cut_scripts_short(monkeypatch, budget)
    rng, plane = random.Random(3), Storied(redis_url)
    subscriber, ids = Subscriber(plane), [f"{letter}{n}" for letter in "abcdefgh" for n in range(5)]
    plane.send([point(f"z{n}", 100) for n in range(230)])
    for _ in range(40):
        plane.send([point(id, rng.uniform(0, 30)) for id in rng.sample(ids, 3)])
        plane.delete(rng.sample(ids, 1))
        results = {id: result for id, result in plane.results([*ids, "z7"]).items() if result.story_id}
        first, second = rng.choices(list(results.values()), k=2)
        merges = [StoryMerge(first.story_id, plane.story(rng.choice("abcdefgh")))] * (rng.random() < 0.1)
        regroup(plane.namespace, plane.now, merges, [StoryMove(first.id, first.story_id, second.story_id)])
        subscriber.read()
        now = plane.results(results)
        assert now[first.id].story_id == now[second.id].story_id
        assert all(subscriber.latest[id].story_id == result.story_id for id, result in now.items())
        plane.assert_sound()


def drained(changes):
    stories = set()
    while taken := changes.take(2):
        stories |= taken.keys()
        changes.done(taken)
    return {story[-1] for story in stories}


def test_each_reader_gets_every_story_and_then_those_that_change(plane):
    plane.send(apart("a1 b1 c1 d1 e1"))
    early, late = (StoryChanges(plane.namespace, name) for name in ("early", "late"))
    assert drained(early) == set("abcde")
    plane.send([point("a1", 0, source="wire"), point("b1", 5)])
    plane.delete(["c1"])
    store_answers(plane.namespace, {"d1": Answers(topic_id="t1")}, plane.now)
    assert (drained(early), drained(late)) == (set("acd"), set("abde"))


def test_a_story_that_changes_while_it_is_in_hand_is_handed_out_again(plane):
    changes = StoryChanges(plane.namespace, "reader")
    plane.send(apart("a1 b1 c1"))
    taken = changes.take(10)
    plane.send([point("a2", 50)])
    changes.mark([plane.story("b")])
    changes.done(taken)
    assert drained(changes) == set("ab")


def test_later_answers_are_stored_and_told_once(plane):
    subscriber = Subscriber(plane)
    plane.send([point("a1", 0), point("a2", 5, label="given"), point("a3", 10)])
    subscriber.read()
    answers = dict.fromkeys(["a1", "a2", "a3", "gone"], Answers(None, "t1", "guessed", 0.7))
    assert [store_answers(plane.namespace, answers, plane.now, {"a3": "another text"}) for _ in range(2)] == [2, 0]
    assert {(r.id, r.status, r.topic_id, r.label) for r in subscriber.read()} == {
        ("a1", "moved", "t1", "guessed"),
        ("a2", "moved", "t1", "given"),
    }
    plane.assert_sound()
