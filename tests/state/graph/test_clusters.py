import json

import pytest

from newsfold.consumers.corrections.copies import separate
from newsfold.consumers.corrections.making import undo
from newsfold.state.graph import commit as committing
from newsfold.state.graph.read import read_nodes
from newsfold.state.queries.articles import follow_redirects, member_ids
from newsfold.state.queries.paths import linking_path
from tests.harness import Subscriber
from tests.plane import Plane, point


@pytest.fixture
def plane(store_url):
    return Plane(store_url)


def line(prefix, start, count, step=0.75):
    return [point(f"{prefix}{n}", start + n * step) for n in range(count)]


def cluster_of(plane, id):
    return plane.results([id])[id].cluster_id


def test_the_larger_id_survives_a_merge_and_the_other_redirects(plane):
    subscriber = Subscriber(plane)
    plane.send([*line("small", 0, 2), *line("large", 2.5, 3), point("elsewhere", 50)])
    small, large, elsewhere = (cluster_of(plane, id) for id in ("small0", "large0", "elsewhere"))
    subscriber.read()
    plane.send([point("bridge", 1.6)])
    news = {(result.id, result.status, result.cluster_id) for result in subscriber.read()}
    # large0 stays where it is, but is no longer the one shown.
    assert news == {("bridge", "new", large), *((id, "moved", large) for id in ("small0", "small1", "large0"))}
    assert [(e.event, e.cluster_id, e.others, e.pair) for e in subscriber.events] == [
        ("merged", large, [small], ["bridge", "small1"])
    ]
    assert follow_redirects(plane.namespace, small) == large
    assert cluster_of(plane, "elsewhere") == elsewhere


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("side", [1, -1])
def test_the_older_id_survives_a_tie(plane, size, side):
    plane.send([*line("old", 0.9 * side, size, 0.75 * side), *line("young", -0.9 * side, size, -0.75 * side)])
    old = cluster_of(plane, "old0")
    plane.send([point("bridge", 0)])
    assert cluster_of(plane, "young0") == old


def test_the_largest_part_keeps_the_id_in_a_split(plane):
    subscriber = Subscriber(plane)
    plane.send(line("p", 0, 6))
    whole = cluster_of(plane, "p0")
    subscriber.read()
    plane.delete(["p2"])
    news = {(result.id, result.status) for result in subscriber.read()}
    assert news == {("p2", "deleted"), ("p0", "moved"), ("p1", "moved"), ("p3", "moved")}
    assert cluster_of(plane, "p3") == whole != cluster_of(plane, "p0")
    [event] = subscriber.events
    assert (event.event, event.cluster_id, event.others) == ("split", whole, [cluster_of(plane, "p0")])
    assert "p2" in event.pair


def test_the_public_lookup(plane):
    plane.send(
        [
            point("first", 0, source="a", published_at=2_000_000_000),
            point("a/b?c", 0.1, source="b", published_at=-500),
            point("third", 0.2, source="b"),
            point("alone", 9),
        ]
    )
    client, prefix = plane.namespace.client, f"newsfold:{{{plane.namespace.name}}}:"
    together, alone, missing = client.hmget(prefix + "cluster", ["third", "alone", "nobody"])
    info, none = client.hmget(prefix + "info", [together, alone])
    assert json.loads(info) == {"shown_id": "first", "original_id": "a/b?c", "size": 3, "source_count": 2}
    assert missing is none is None


def test_a_flash_gives_way_to_the_report_and_bridges_nothing(plane):
    plane.send([point("flash", 0, flash=True)])
    plane.send([point("report", 0.9), point("other", -0.9)])
    results = plane.results(["flash", "report", "other"])
    assert plane.groups(results) == {"flash report", "other"}
    assert (results["flash"].role, results["flash"].shown_id) == ("border", "report")
    plane.delete(["report"])
    assert plane.groups(results) == {"flash other"}


def test_an_id_is_not_given_to_other_news(plane):
    plane.send([point("a", 0), point("b", 0.5)])
    seen = cluster_of(plane, "a")
    plane.send([point("a", 9)])
    assert cluster_of(plane, "b") == seen != cluster_of(plane, "a")
    plane.send([point("b", 20), point("a", 0)])
    assert seen != cluster_of(plane, "b")


def test_a_corrected_article_keeps_its_cluster_and_its_place(plane):
    plane.send([point("a", 0), point("b", 0.5)])
    before = plane.results(["a"])["a"]
    assert plane.send([point("a", 0.1)]) == ["updated"]
    after = plane.results(["a"])["a"]
    assert (after.cluster_id, after.shown_id) == (before.cluster_id, "a")
    assert after.version > before.version


def test_a_separation_cuts_the_weakest_link_and_outlasts_later_ones(plane):
    plane.send([point("a", 0), point("b", 0.3), point("c", 1.25), point("d", 1.5)])
    assert [step.second_id for step in linking_path(plane.namespace, "a", "d")] == ["b", "c", "d"]
    separate(plane.namespace, "a", "d", plane.now)
    assert plane.groups("abcd") == {"a b", "c d"}
    plane.send([point("e", 0.7), point("d", 1.0)], batch_size=1)
    assert plane.groups("abcde") == {"a b e", "c d"}
    undo(plane.namespace, "separate", ["a", "d"], plane.now)
    assert plane.groups("abcde") == {"a b c d e"}
    plane.assert_sound()


@pytest.mark.parametrize("size", [101, 102, 1500])
def test_large_merges_and_splits_are_resumed_by_whoever_comes_next(plane, monkeypatch, size):
    plane.send([*line("left", -0.9, size, -0.75), *line("right", 0.9, size + 1)])
    right = cluster_of(plane, "right0")
    with monkeypatch.context() as crash:
        crash.setattr(committing, "finish_work", lambda namespace: None)
        plane.send([point("bridge", 0)])
    assert plane.namespace.client.hexists(plane.namespace.key("meta"), "job") == (size > 1000)
    plane.send([point("next", 0.1)])
    assert len(member_ids(plane.namespace, right)) == 2 * size + 3
    plane.delete(["bridge", "next"])
    assert len(member_ids(plane.namespace, right)) == size + 1
    assert plane.results(["left0"])["left0"].cluster_size == size
    plane.assert_sound()


@pytest.mark.parametrize("gone", [range(100), range(250, 350), range(500, 600), range(0, 600, 6)])
def test_a_viral_report_stays_whole_and_findable_when_members_leave(store_url, gone):
    plane = Plane(store_url, depth=3)
    ids = [f"copy{n}" for n in range(600)]
    plane.send([point(id, 0.5) for id in ids])
    whole = cluster_of(plane, "copy0")
    assert len(plane.copy_edges(ids)) < 10 * len(ids)
    plane.delete([ids[0], *(ids[n] for n in gone)])
    plane.send([point("late", 0.5)])
    late = plane.results(["late"])["late"]
    assert (late.cluster_id, late.cluster_size) == (whole, 600 - len({0, *gone}) + 1)
    plane.assert_sound()


def test_a_report_takes_few_edges_from_a_viral_flash(store_url):
    plane = Plane(store_url, depth=3)
    plane.send([point("report", 0), *(point(f"flash{n}", 0, flash=True) for n in range(300))])
    assert len(read_nodes(plane.namespace, ["report"])["report"].edges()) < 50
    plane.assert_sound()


def test_articles_whose_copies_all_leave_at_once_become_noise(plane):
    plane.send([point(f"{side}{n}", 5 * n) for side in "ab" for n in range(500)])
    plane.delete([f"a{n}" for n in range(500)])
    assert {result.role for result in plane.results(f"b{n}" for n in range(500)).values()} == {"noise"}


def test_the_spellings_of_a_source_count_as_one(plane):
    sources = ["BBC", "bbc", "ТАСС", "Тасс", "www.wire.example", "wire.example"]
    plane.send([point(source, 0, source=source) for source in sources])
    assert plane.results(["BBC"])["BBC"].source_count == 3
    plane.send([point("bbc", 0, source="Другой")])
    plane.delete(["ТАСС", "Тасс"])
    assert plane.results(["BBC"])["BBC"].source_count == 3
    plane.assert_sound()
