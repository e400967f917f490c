"""Articles that came before the first model get their answers once there is one."""

import msgspec

from newsfold.consumers.enrich import backfill
from newsfold.consumers.enrich.needs import Need
from newsfold.state.models import waiting
from newsfold.state.models.waiting import Waiting
from tests.harness import Feed, Subscriber
from tests.themes import mixed, theme_of


def send(feed, made):
    feed.send(msgspec.to_builtins(made))
    return [article.id for article in made]


def train(feed):
    feed.now += 1_000_000
    feed.pipeline.enricher.train(feed.now)


def test_early_articles_get_a_topic_and_then_a_label_and_readers_hear_of_it(store_url):
    feed = Feed(store_url, copies_only=False, topics=3)
    reader, early = Subscriber(feed), send(feed, mixed(60, range(3)))
    assert {(result.topic_id, result.label) for result in reader.read()} == {(None, None)}

    train(feed)
    assert {result.status for result in reader.read()} == {"moved"}
    assert len({(theme_of(id), reader.latest[id].topic_id) for id in early}) == 3
    assert Waiting(feed.namespace, "topics").count() == 0

    topics = {id: reader.latest[id].topic_id for id in early}
    send(feed, mixed(90, range(3), seed=1, labelled=True))
    train(feed)
    reader.read()
    assert all(reader.latest[id].label == f"L{theme_of(id)}" for id in early)
    assert {id: reader.latest[id].topic_id for id in early} == topics


def test_the_answers_of_a_model_that_knew_one_example_are_revised(redis_url, monkeypatch):
    monkeypatch.setattr(backfill, "GROWN_EXAMPLES", 50)
    feed = Feed(redis_url, copies_only=False)
    early = send(feed, mixed(30, range(3)))
    send(feed, mixed(1, [0], seed=1, labelled=True))
    train(feed)
    assert {result.label for result in feed.results(early).values()} == {"L0"}

    send(feed, mixed(90, range(3), seed=2, labelled=True))
    train(feed)

    assert all(result.label == f"L{theme_of(id)}" for id, result in feed.results(early).items())
    assert Waiting(feed.namespace, "labels").count() == 0


def test_a_batch_that_is_not_committed_yet_goes_on_waiting(redis_url):
    feed = Feed(redis_url, copies_only=False)
    send(feed, mixed(30, range(3)))
    slow, enricher = mixed(1, [0], seed=1), feed.pipeline.enricher
    enricher.answer(enricher.read(slow), slow, [Need(0, "00", None, True, False, False)], feed.now)

    enricher.train(feed.now)
    assert Waiting(feed.namespace, "topics").count() == 1
    train(feed)
    assert Waiting(feed.namespace, "topics").count() == 0


def test_a_feed_that_never_has_labels_keeps_only_its_latest_batches(namespace, monkeypatch):
    monkeypatch.setitem(waiting.MOST_BYTES, "labels", 25)
    labels = Waiting(namespace, "labels")
    for number in (1, 2, 3, 3):
        labels.add(bytes([number] * 10), number)
    assert [labels.batch(name)[0] for name in labels.arrivals()] == [2, 3]

    labels.expire(3)
    assert not namespace.client.keys(namespace.key("*"))
