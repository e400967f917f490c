import random

import pytest

from newsfold.state.catalog import keeper
from newsfold.state.catalog.keeper import CatalogKeeper
from newsfold.state.layout import drop
from newsfold.state.queries.filters import StoryFilter
from newsfold.state.queries.stories import describe_stories
from newsfold.state.queries.story_lists import list_stories
from tests.harness import Feed
from tests.news import feed as made_up_feed
from tests.news import report


def seen(reader, namespace):
    with reader.current(namespace) as catalog:
        found = catalog.ids(catalog.with_words("harbour"))
        return catalog, (
            set(catalog.articles.rows),
            sorted(found),
            list_stories(catalog, StoryFilter(), "size", None, 0),
        )


def assert_current(reader, namespace):
    catalog, view = seen(reader, namespace)
    assert view == seen(CatalogKeeper(), namespace)[1]
    return catalog


def test_following_changes_gives_what_reading_afresh_does(store_url):
    rng, feed, reader = random.Random(5), Feed(store_url, copies_only=False), CatalogKeeper()
    records = made_up_feed(60)
    feed.send(records[:20])
    first = assert_current(reader, feed.namespace)
    for _ in range(12):
        varied = [{"title": f"Harbour {rng.random()}"}, {"source": "Post"}, {"published_at": 1_700_000_000}, {}]
        feed.send([record | rng.choice(varied) for record in rng.sample(records, 8)])
        feed.delete([record["id"] for record in rng.sample(records, 2)])
        a, b, c = rng.sample(stored(feed, records), 3)
        feed.index.label(a, "edited")
        feed.index.move(b)
        feed.index.join(a, c)
        assert assert_current(reader, feed.namespace) is first


def stored(feed, records):
    return [result.id for result in feed.index.lookup([record["id"] for record in records]) if result]


def test_a_story_is_the_same_from_its_own_articles_alone(redis_url):
    feed = Feed(redis_url, copies_only=False)
    feed.send(made_up_feed(40))
    listed = feed.index.stories()
    assert describe_stories(feed.namespace, [*(story.story_id for story in listed), "s0"]) == listed != []
    assert describe_stories(feed.namespace, []) == []


@pytest.mark.parametrize("mishap", ["rollback", "drop", "falling behind", "no stream"])
def test_a_keeper_that_has_missed_changes_reads_afresh(redis_url, mishap):
    feed, reader = Feed(redis_url), CatalogKeeper()
    redis = feed.namespace.client
    feed.send([report("a", title="Harbour")])
    earlier = {key: redis.dump(key) for key in redis.scan_iter(f"*{feed.namespace.name}*")}
    feed.send([report("b", title="Harbour")])
    if mishap == "no stream":  # As format 1 left it.
        redis.delete(feed.namespace.key("changes"))
    assert seen(reader, feed.namespace)[1][1] == ["a", "b"]

    if mishap in ("rollback", "drop"):
        drop(feed.namespace)
    for key, value in earlier.items() if mishap == "rollback" else ():
        redis.restore(key, 0, value)
    feed = Feed(redis_url, feed.namespace.name)
    feed.send([report("c", title="Harbour")])
    if mishap == "falling behind":
        feed.send([report(f"n{number}", length=12) for number in range(3500)])
    expected = {"rollback": ["a", "c"], "drop": ["c"]}.get(mishap, ["a", "b", "c"])
    assert seen(reader, feed.namespace)[1][1] == expected


def test_the_rows_of_deleted_articles_are_shed(redis_url, monkeypatch):
    monkeypatch.setattr(keeper, "SPARE_ROWS", 0)
    feed, reader = Feed(redis_url), CatalogKeeper()
    feed.send([report("kept")])
    for number in range(10):
        feed.send([report(f"n{number}")])
        seen(reader, feed.namespace)
        feed.delete([f"n{number}"])
    assert assert_current(reader, feed.namespace).articles.length <= 3
