import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import newsfold
from newsfold.consumers.stories import regrouping
from newsfold.consumers.stories.stories import Stories
from newsfold.state.graph.stories import surviving_stories
from newsfold.state.verify.verify import findings
from newsfold.stream.stories.settings import StorySettings
from newsfold.stream.text.settings import WordSettings
from tests.events import converging, partition, telling
from tests.harness import Feed, Subscriber, as_articles


@pytest.fixture
def feed(redis_url):
    return Feed(redis_url, copies_only=False, story_window=1000)


def job(feed):
    return Stories(feed.namespace, WordSettings(), StorySettings(story_window=1000))


def stories(feed, records):
    return [result.story_id for result in feed.results(record["id"] for record in records).values()]


def test_stories_that_became_one_event_merge_into_the_larger(store_url):
    feed, records = Feed(store_url, copies_only=False, story_window=1000), converging()
    subscriber = Subscriber(feed)
    feed.send([*records, telling("other", "x", "y")])
    larger, smaller = stories(feed, records[:2])
    assert partition(stories(feed, records)) == [0, 1, *[0] * 6, *[1] * 3]
    subscriber.read()

    assert job(feed).merge(feed.now) == 1
    assert set(stories(feed, records)) == {larger} != set(stories(feed, [{"id": "other"}]))
    assert surviving_stories(feed.namespace, [smaller]) == [larger]
    moved = {(result.id, result.status, result.story_id) for result in subscriber.read()}
    assert moved == {(id, "moved", larger) for id in ("second", "second0", "second1", "second2")}


def test_a_merged_story_takes_articles_under_the_survivors_id_after_its_redirect_has_gone(feed):
    feed.send(records := converging())
    job(feed).merge(feed.now)
    feed.send(later := [telling("later", *"def", run=3)])
    feed.namespace.client.delete(feed.namespace.key("redirects"))
    feed.send(last := [telling("last", *"def", run=3)])
    assert len(set(stories(feed, records + later + last))) == 1


def test_an_article_moves_to_the_story_that_it_plainly_belongs_to(feed):
    first = [telling(f"first{n}", "a", "b", "c") for n in range(3)]
    early = [telling("early", "c", "d", "e")]
    second = [telling(f"second{n}", "d", "e", "f") for n in range(3)]
    feed.send(first + early + second)
    assert partition(stories(feed, first + early + second)) == [0, 0, 0, 0, 4, 4, 4]
    job(feed).merge(feed.now)
    assert partition(stories(feed, first + early + second)) == [0, 0, 0, 3, 3, 3, 3]


def test_cluster_merges_before_it_answers():
    assert len({result.story_id for result in newsfold.cluster(converging())}) == 1


def test_one_worker_at_a_time_runs_the_pass_and_another_takes_over(feed):
    first, second = job(feed), job(feed)
    assert first.merge(feed.now) == 0
    feed.send(converging())
    assert second.merge(feed.now) == 0
    first.release()
    time.sleep(0.01)  # A released lease has a millisecond left.
    assert second.merge(feed.now) == 1


def test_a_pass_that_is_cut_off_is_made_good(feed, monkeypatch):
    def crash(*_, **__):
        raise ConnectionError

    feed.send(records := converging())
    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(regrouping, "regroup", crash)
        job(feed).finish(feed.now)
    assert job(feed).finish(feed.now) == 1
    assert len(set(stories(feed, records))) == 1


def test_a_merge_that_is_rolled_back_is_made_again(feed):
    client, worker = feed.namespace.client, job(feed)
    feed.send(records := converging())
    saved = {key: client.dump(key) for key in client.scan_iter(feed.namespace.prefix + "*")}
    assert [worker.merge(feed.now) for _ in range(3)] == [1, 0, 0]
    client.delete(*client.scan_iter(feed.namespace.prefix + "*"))
    for key, value in saved.items():
        client.restore(key, 0, value)
    assert worker.merge(feed.now) == 1
    assert len(set(stories(feed, records))) == 1


def test_a_batch_that_is_placed_but_not_yet_committed_is_looked_at_again(feed):
    worker, records = job(feed), converging()
    articles = as_articles(records)
    worker.assign(worker.read(articles), articles, np.ones(len(articles), bool), feed.now)
    assert worker.merge(feed.now) == 0
    feed.send(records)
    assert worker.merge(feed.now) == 1


def test_an_idle_pass_compares_nothing(feed, monkeypatch):
    feed.send(converging())
    worker = job(feed)
    assert [worker.merge(feed.now) for _ in range(2)] == [1, 0]
    monkeypatch.delattr(regrouping, "Centroids")
    assert worker.merge(feed.now) == job(feed).finish(feed.now) == 0


def test_passes_beside_racing_workers_leave_each_event_whole_and_the_graph_sound(feed, redis_url):
    events = [converging(f"event{number}") for number in range(20)]

    def send(some):
        own = Feed(redis_url, feed.namespace.name, copies_only=False, story_window=1000)
        regrouper, draw = job(own), random.Random(len(some))
        for records in some:
            own.send(records, batch_size=draw.randint(2, 6))
            regrouper.finish(own.now)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(send, [events[:5], events[5:11], events[11:]]))
    job(feed).merge(feed.now)
    found = [set(stories(feed, records)) for records in events]
    assert [len(one) for one in found] == [1] * 20
    assert len(set.union(*found)) == 20
    assert findings(feed.namespace) == []
