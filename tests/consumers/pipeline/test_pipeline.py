import pytest

from newsfold.consumers.corrections.apply import retract
from newsfold.consumers.pipeline import pipeline as pipelines
from newsfold.consumers.pipeline.batch import Special
from newsfold.consumers.pipeline.matcher import Matcher
from newsfold.state.index.buckets import Buckets
from newsfold.state.partitions import Fenced, Partitions
from newsfold.stream.articles.article import Article
from tests.harness import Feed, Subscriber, as_articles
from tests.news import report
from tests.plane import Plane, point


@pytest.fixture
def plane(store_url):
    return Plane(store_url)


class Crash(Exception):
    pass


def before(monkeypatch, owner, name, action):
    """Run `action` once, just ahead of the next call of that function."""

    def interrupted(*arguments):
        monkeypatch.undo()
        action()
        return getattr(owner, name)(*arguments)

    monkeypatch.setattr(owner, name, interrupted)


def before_commit(monkeypatch, action):
    before(monkeypatch, pipelines, "commit", action)


def crash():
    raise Crash


def claim(plane):
    partitions = Partitions(plane.namespace, plane.pipeline.shards)
    partitions.begin("news", "id", {0: 0})
    return partitions.claim(["news/0"])[0]


@pytest.mark.parametrize("batch_size", [1, 100])
def test_statuses(plane, batch_size):
    first = point("a", 0, updated_at=1000)
    records = [first, first, first | {"source": "x"}, point("a", 5, updated_at=999), point("a", 5, updated_at=1001)]
    assert plane.send(records, batch_size) == ["new", "unchanged", "updated", "stale", "updated"]
    assert plane.delete(["a"]) == ["deleted"]
    assert plane.send([first]) == ["new"]
    plane.assert_sound()


def test_the_whole_input_again_changes_nothing(plane):
    records = [point(f"p{n}", n * 0.7 + n // 3) for n in range(30)]
    plane.send(records)
    before = plane.results(record["id"] for record in records)
    assert set(plane.send(records, 7)) == {"unchanged"}
    assert plane.results(before) == before


def test_a_second_process_sees_the_same_clusters_and_another_namespace_none(plane, store_url):
    plane.send([point("a", 0)])
    Plane(store_url, plane.namespace.name).send([point("b", 0.5)])
    elsewhere = Plane(store_url)
    elsewhere.send([point("c", 0.2)])
    assert plane.groups("abc") == {"a b"}
    assert elsewhere.groups("abc") == {"c"}


def test_a_crash_between_index_and_commit_loses_no_copy(store_url, monkeypatch):
    plane = Plane(store_url, depth=3)
    plane.send([point("a", 0)])
    batch = [point(id, 0.5) for id in "bcdef"]
    before_commit(monkeypatch, crash)
    with pytest.raises(Crash):
        plane.send(batch)
    assert set(plane.send(batch)) == {"new"}
    assert plane.groups("abcdef") == {"a b c d e f"}


def test_an_edge_waits_for_an_article_that_is_indexed_but_not_committed(plane, monkeypatch):
    subscriber = Subscriber(plane)
    before_commit(monkeypatch, lambda: plane.send([point("b", 0.5)]))
    plane.send([point("a", 0)])
    assert plane.groups("ab") == {"a b"}
    subscriber.read()
    assert subscriber.latest["a"].cluster_id == subscriber.latest["b"].cluster_id
    plane.assert_sound()


@pytest.mark.parametrize("superseding", [lambda plane: plane.delete(["a"]), lambda plane: plane.send([point("a", 9)])])
def test_an_edge_to_a_superseded_text_is_dropped(plane, monkeypatch, superseding):
    plane.send([point("a", 0)])
    before_commit(monkeypatch, lambda: superseding(plane))
    plane.send([point("b", 0.5)])
    assert plane.results("b")["b"].cluster_size == 1
    plane.delete(["b"])
    assert not plane.namespace.client.exists(plane.namespace.key("waiting"))
    plane.assert_sound()


def test_an_article_sent_again_while_it_is_being_removed_can_be_found(plane, monkeypatch):
    plane.send([point("a", 0)])
    before(monkeypatch, Matcher, "unindex", lambda: plane.send([point("a", 0)]))
    plane.delete(["a"])
    plane.send([point("b", 0)])
    assert plane.groups("ab") == {"a b"}


def test_two_copies_deleted_at_once_both_leave_their_buckets(plane, monkeypatch):
    plane.send([point("a", 0), point("b", 0)])
    before(monkeypatch, Buckets, "meet", lambda: plane.delete(["b"]))
    plane.delete(["a"])
    assert not plane.namespace.client.exists(plane.pipeline.shards[0] + "buckets")


def test_a_batch_repeated_with_other_keywords_leaves_its_first_buckets(store_url, monkeypatch):
    first, records = Feed(store_url, similarity="keywords"), [report(id, length=300) for id in "ab"]
    first.send([{"id": f"part{n}", "text": records[0]["text"][: 100 * n]} for n in range(1, 15)])
    before_commit(monkeypatch, crash)
    with pytest.raises(Crash):
        first.send(records)
    second = Feed(store_url, first.namespace.name, similarity="keywords")
    second.send(records)
    second.expire(first.now)
    assert not second.namespace.client.exists(second.pipeline.shards[0] + "buckets")


def test_two_workers_with_one_id_do_not_both_call_it_new(plane, monkeypatch):
    before_commit(monkeypatch, lambda: plane.send([point("a", 5)]))
    assert plane.send([point("a", 0)]) == ["updated"]
    plane.assert_sound()


def test_a_worker_that_lost_its_partition_writes_nothing(plane):
    lost = claim(plane)
    plane.apply(as_articles([point("a", 0), point("b", 0.5)]), spans=[claim(plane).following(2)])
    with pytest.raises(Fenced):
        plane.apply([Article("a")], Special.TOMBSTONE, spans=[lost.following(1)])
    plane.send([point("c", -0.9)])
    assert plane.groups("abc") == {"a b c"}
    plane.assert_sound()


def test_a_batch_is_not_committed_twice(plane):
    span = claim(plane).following(1)
    plane.apply(as_articles([point("a", 0)]), spans=[span])
    with pytest.raises(Fenced):
        plane.apply(as_articles([point("a", 0)]), spans=[span])
    assert claim(plane).start == 1


def test_a_shard_that_rolled_back_alone_is_refilled(plane):
    articles = as_articles([point("a", 0), point("b", 5)])
    span = claim(plane).following(2)
    plane.apply(articles, spans=[span])
    for shard in plane.pipeline.shards:
        plane.namespace.client.delete(*plane.namespace.client.scan_iter(shard + "*"))
    with pytest.raises(Fenced):
        plane.apply([], spans=[span.following(2)])
    resumed = claim(plane)
    assert (resumed.start, resumed.linked) == (0, 2)
    assert plane.apply(articles, Special.REPLAY, spans=[resumed.following(2)]) == [None, None]
    plane.send([point("c", 0.5)])
    assert plane.groups("abc") == {"a c", "b"}
    plane.assert_sound()


def test_a_deletion_covers_earlier_messages_but_not_later_ones(plane):
    plane.send([point("a", 0)])
    assert retract(plane.pipeline, ["a", "unknown"], plane.now + 5) == ["a"]
    assert plane.send([point("a", 0)]) == ["deleted"]
    plane.now += 5
    assert plane.send([point("a", 0)]) == ["new"]


def test_a_deletion_that_overtakes_its_article_in_a_rebuild_holds(plane, monkeypatch):
    before_commit(monkeypatch, lambda: plane.delete(["a"], Special.RETRACTION))
    assert plane.send([point("a", 0)]) == ["deleted"]
    assert plane.groups("a") == set()
