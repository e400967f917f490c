import pytest

from newsfold.consumers.pipeline.batch import Special
from newsfold.state.graph import read
from newsfold.state.graph.read import read_records
from tests.harness import as_articles
from tests.plane import Plane, point

FIRST = point("a", 0, title="Dam opens", url="https://wire.example/1", source="wire")
MOVED = FIRST | {"url": "https://wire.example/2"}
RETITLED = FIRST | {"title": "Dam shuts"}


@pytest.fixture
def plane(store_url):
    return Plane(store_url, shards=2)


def shown(plane):
    content = read_records(plane.namespace, ["a"])["a"].content
    return content.title, content.url


def lose_shards(plane):
    for shard in plane.pipeline.shards:
        for key in ("sketches", "buckets"):
            plane.namespace.client.delete(shard + key)


def test_titles_and_urls_are_kept_outside_the_own_slot_and_follow_updates(plane):
    plane.send([FIRST])
    assert b"Dam" not in plane.namespace.client.hget(plane.namespace.key("articles"), "a")
    for record, status in [(FIRST, "unchanged"), (MOVED, "updated"), (MOVED, "unchanged"), (RETITLED, "updated")]:
        assert plane.send([record]) == [status]
        assert shown(plane) == (record["title"], record["url"])


@pytest.mark.parametrize("later", [MOVED | {"updated_at": 10**9}, MOVED | {"updated_at": 2 * 10**9}, RETITLED])
def test_the_refill_of_a_shard_brings_back_the_ones_that_held(plane, later):
    messages = [FIRST | {"updated_at": 10**9 + 1}, later]
    plane.send(messages, batch_size=1)
    before = shown(plane)
    lose_shards(plane)
    plane.apply(as_articles(messages), Special.REPLAY)
    assert shown(plane) == before


def test_an_article_that_a_shard_lost_is_whole_once_it_is_sent_again(plane):
    plane.send([FIRST])
    lose_shards(plane)
    assert plane.send([FIRST]) == ["unchanged"]
    assert shown(plane) == (FIRST["title"], FIRST["url"])
    plane.assert_sound()


def test_a_reader_that_an_update_overtakes_gets_the_new_title(plane, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.undo()
        plane.send([RETITLED])
        return read.read_sketches(*arguments)

    plane.send([FIRST])
    monkeypatch.setattr(read, "read_sketches", overtaken)
    assert shown(plane)[0] == RETITLED["title"]
