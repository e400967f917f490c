import random

import msgspec
import pytest

from newsfold.consumers.corrections.apply import apply_corrections
from newsfold.state.graph.stories import StoryMerge, StoryMove, regroup
from newsfold.stream.corrections import Correction, journal_message, read_journal
from newsfold.stream.errors import NotFound, UsageError
from tests.harness import Feed, Subscriber
from tests.news import report
from tests.plane import point
from tests.state.graph.storied import Storied, apart
from tests.state.graph.test_dbscan import cut_scripts_short, take_step


@pytest.fixture
def plane(store_url):
    return Storied(store_url)


@pytest.mark.parametrize("min_pts", [2, 4])
def test_a_join_outlasts_new_texts_and_can_be_undone(store_url, min_pts):
    plane = Storied(store_url, min_pts=min_pts)
    plane.send(apart("a1 b1 b2"))
    a, b = plane.index.join("a1", "b1")
    assert (a.cluster_id, a.story_id, b.is_duplicate) == (b.cluster_id, b.story_id, True)
    plane.send([point("b1", 70)])
    plane.delete(["a1"])
    plane.send([point("a1", 80)])
    assert plane.groups(["a1", "b1", "b2"]) == {"a1 b1", "b2"}
    plane.assert_sound()
    plane.index.join("b1", "a1", undo=True)
    assert (plane.groups(["a1", "b1"]), plane.stories("a1 b1 b2")) == ({"a1", "b1"}, {"a1", "b1 b2"})
    plane.assert_sound()


def test_undoing_a_join_leaves_the_link_that_was_there(plane):
    plane.send([point("a1", 0), point("a2", 0.5, flash=True)])
    plane.index.join("a1", "a2")
    assert [result.role for result in plane.index.join("a1", "a2", undo=True)] == ["noise", "border"]
    plane.assert_sound()


def test_the_later_word_on_a_pair_holds_but_a_join_overrides_no_other_separation(plane):
    plane.send([point("a1", 0), point("a2", 0.9), point("a3", 1)])
    plane.index.separate("a1", "a2")
    with pytest.raises(UsageError, match="'a1' and 'a2', which an editor has separated"):
        plane.index.join("a1", "a3")
    plane.index.join("a1", "a2")
    assert plane.groups(["a1", "a2", "a3"]) == {"a1 a2 a3"}
    with pytest.raises(NotFound, match="are not separated"):
        plane.index.separate("a1", "a2", undo=True)
    plane.index.separate("a1", "a2")
    assert plane.groups(["a1", "a2", "a3"]) == {"a1", "a2 a3"}
    plane.assert_sound()


@pytest.mark.parametrize("reprinted", ["a", "b"])
def test_a_reprint_of_a_separated_article_joins_that_one(plane, reprinted):
    places = {"a": 0, "b": 0.3}
    plane.send([point(id, x) for id, x in places.items()] + [point(f"a{n}", -0.01 * n) for n in range(1, 9)])
    plane.index.separate("a", "b")
    plane.send([point("reprint", places[reprinted])])
    results = plane.results(["reprint", reprinted])
    assert results["reprint"].cluster_id == results[reprinted].cluster_id


def test_a_merge_of_stories_can_be_undone(plane):
    a, b = map(plane.story, "ab")
    plane.send(apart("a1 a2 b1 b2 b3"))
    assert plane.index.merge_stories(a, b) == b
    plane.send(apart("b4", 100))
    assert plane.stories("a1 a2 b1 b2 b3 b4") == {"a1 a2 b1 b2 b3 b4"}
    assert plane.index.merge_stories(a, b, undo=True) == a
    plane.send(apart("a3", 200))
    assert plane.stories("a1 a2 a3 b1 b2 b3 b4") == {"a1 a2 a3", "b1 b2 b3 b4"}
    plane.assert_sound()


def test_nothing_automatic_overrides_a_move(plane):
    a, b, c = map(plane.story, "abc")
    plane.send([*apart("a1 a2 b1 c1"), point("a3", 0.1)])
    assert plane.index.move("a1", b).story_id == b
    done = regroup(plane.namespace, plane.now, [StoryMerge(a, c), StoryMerge(c, b)], [StoryMove("a3", b, a)])
    assert done == ([StoryMerge(a, c)], [])
    assert plane.stories("a1 a2 a3 b1 c1") == {"a1 a3 b1", "a2 c1"}
    plane.send([point("a1", 40), *(point(f"d{n}", 41.5) for n in range(3))])
    plane.send([point("d9", 40.7)])  # It joins a1 to a larger cluster, of another story.
    assert plane.stories("a1 b1 d0") == {"a1 b1 d0"}
    assert plane.index.move("a1", undo=True).story_id == a
    plane.assert_sound()


def test_the_later_move_of_two_copies_holds(plane):
    plane.send([*apart("a1 b1 c1"), point("a2", 0.1)])
    plane.index.move("a1", plane.story("b"))
    plane.index.move("a2", plane.story("c"))
    plane.send([point("a1", 0.2)])
    assert plane.stories("a1 a2 b1 c1") == {"a1 a2 c1", "b1"}


def test_a_label_outlasts_the_feed_and_can_be_undone(plane):
    subscriber = Subscriber(plane)
    plane.send([point("a1", 0, label="feed")])
    subscriber.read()
    plane.index.label("a1", " desk ")
    assert [(r.status, r.label, r.label_confidence) for r in subscriber.read()] == [("moved", "desk", 1)]
    plane.send([point("a1", 9, label="other")])
    assert plane.results(["a1"])["a1"].label == "desk"
    assert plane.index.label("a1", undo=True).label == "other"


def correct_everything(plane):
    index = plane.index
    index.join("a1", "a2")
    index.separate("b1", "b2")
    index.merge_stories(plane.story("c"), plane.story("d"))
    index.move("e1", plane.story("d"))
    index.move("f1", index.move("e2").story_id)
    index.label("e3", "desk")
    index.delete(["d1"])
    index.move("e3", plane.story("a"))
    index.move("e3", undo=True)


IDS = "a1 a2 b1 c1 c2 d1 d2 e1 e2 e3 f1 f2"
RECORDS = [*apart(IDS), point("b2", 10.5)]


@pytest.mark.parametrize("journal_read_after", [0, 6, len(RECORDS)])
def test_a_rebuild_has_every_correction_whenever_it_reads_them(plane, store_url, journal_read_after):
    subscriber = Subscriber(plane)
    plane.now = 1000
    plane.send(RECORDS)
    correct_everything(plane)
    subscriber.read()
    compacted = dict(journal_message(correction, "live") for correction in subscriber.corrections)
    journal = [read_journal(value)[1] for value in compacted.values()]
    rebuilt, ids = Storied(store_url), f"{IDS} b2".replace("d1", "")
    rebuilt.now = 1000
    rebuilt.send(RECORDS[:journal_read_after], batch_size=2)
    apply_corrections(rebuilt.pipeline, journal, rebuilt.now)
    rebuilt.send(RECORDS[journal_read_after:], batch_size=2)
    apply_corrections(rebuilt.pipeline, journal, rebuilt.now)
    assert rebuilt.stories(ids) == plane.stories(ids) == {"a1 a2", "b1 b2", "c1 c2 d2 e1", "e2 f1", "e3", "f2"}
    assert rebuilt.groups([*ids.split(), "d1"]) == plane.groups(ids.split())
    assert rebuilt.results(["e3"])["e3"].label == "desk"
    rebuilt.assert_sound()


def test_a_rebuild_takes_the_story_that_has_most_of_the_named_articles(plane):
    named = ["a1", "b1", "b2"]
    merge = Correction("merge-stories", ["a1", "d1"], 1, among=["d1"], into=named)
    apply_corrections(plane.pipeline, [Correction("move", ["c1"], 1, into=named)], plane.now)
    plane.send(apart("c1 d1 a1 b1 b2"), batch_size=1)
    apply_corrections(plane.pipeline, [merge], plane.now)
    assert plane.stories("a1 b1 b2 c1 d1") == {"a1", "b1 b2 c1 d1"}


def test_corrections_are_listed_until_they_are_undone_or_expire(plane):
    plane.send(RECORDS)
    correct_everything(plane)
    made = plane.index.corrections()
    assert sorted(c.action for c in made) == ["delete", "join", "label", "merge-stories", *["move"] * 3, "separate"]
    assert plane.index.corrections(2, 1) == made[1:3]
    assert [c.stories for c in made if c.action == "merge-stories"] == [[plane.story("d"), plane.story("c")]]
    for correction in made[::2]:
        if correction.action != "delete":
            plane.index.undo(correction)
            assert correction not in plane.index.corrections()
    plane.expire(10**13)
    keys = plane.namespace.client.scan_iter(plane.namespace.prefix + "*", count=10_000)
    assert (list(keys), plane.index.corrections()) == ([plane.namespace.key("meta").encode()], [])


@pytest.mark.parametrize(("min_pts", "budget"), [(2, None), (4, 1)])
def test_joins_and_moves_hold_through_every_step(redis_url, min_pts, budget, monkeypatch):
    if budget:
        cut_scripts_short(monkeypatch, budget)
    rng, plane = random.Random(min_pts), Storied(redis_url, min_pts=min_pts)
    points, arrived, joined = {}, {}, set()
    for _ in range(60):
        if take_step(rng, plane, points, arrived):
            joined = {tuple(made.ids) for made in plane.index.corrections() if made.action == "join"}
        if len(points) > 1 and rng.random() < 0.4:
            joined.add(pair := tuple(sorted(rng.sample(sorted(points), 2))))
            plane.index.join(*pair)
        if points and rng.random() < 0.1:
            plane.index.move(rng.choice(sorted(points)))
        if joined and rng.random() < 0.2:
            joined.remove(pair := rng.choice(sorted(joined)))
            plane.index.join(*pair, undo=True)
        results = plane.results(points)
        assert all(results[a].cluster_id == results[b].cluster_id for a, b in joined if {a, b} <= set(points))
        plane.assert_sound()


@pytest.mark.parametrize(
    "fields",
    [
        {"action": "merge-stories"},
        {"action": "join", "undoes": "move"},
        {"action": "join", "at": 10**18},
        {"action": "join", "ids": ["a", "a"]},
        {"action": "label", "ids": ["a"]},
        {"action": "move", "ids": ["a"], "new_story": "s\0"},
    ],
)
def test_a_journal_message_that_cannot_be_applied_is_refused(fields):
    with pytest.raises(msgspec.ValidationError):
        read_journal(msgspec.json.encode({"ids": ["a", "b"], "at": 1, "namespace": "live"} | fields))


def test_the_first_releases_journal_is_read_and_keeps_its_keys(plane):
    plane.send([point("a", 0), point("b", 0.5)])
    for at, (action, groups) in enumerate([("separate", {"a", "b"}), ("undo", {"a b"})], 1):
        _, correction = read_journal(b'{"action":"%b","ids":["b","a"],"at":%d,"namespace":"n"}' % (action.encode(), at))
        apply_corrections(plane.pipeline, [correction], plane.now)
        assert (plane.groups("ab"), journal_message(correction, "n")[0]) == (groups, b'["n","a","b"]')


def test_a_reprint_joins_the_separated_article_that_it_repeats_to_the_letter(redis_url):
    feed, a = Feed(redis_url), report("a")
    b = a | {"id": "b", "text": a["text"].upper()}
    feed.send([a, b])
    assert feed.results("b")["b"].is_duplicate
    feed.index.separate("a", "b")
    feed.send([b | {"id": "c"}, a | {"id": "d"}])
    assert [result.shown_id for result in feed.results("cd").values()] == ["b", "a"]
