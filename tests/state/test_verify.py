import msgspec
import pytest
from msgspec.structs import replace

from newsfold.state.graph.records import decode_record
from newsfold.state.verify.verify import findings
from tests.harness import Feed
from tests.news import report
from tests.state.graph.storied import Storied, apart


def without_cluster(client, key):
    return msgspec.msgpack.encode(replace(decode_record(client.hget(key("articles"), "a")), stored_cluster=None))


DAMAGE = {
    "the lookup gives": lambda client, key, shard: client.hset(key("cluster"), "a", "c123"),
    "info describes": lambda client, key, shard: client.delete(key("info")),
    "the same at both ends": lambda client, key, shard: client.hdel(key("nodes"), "b"),
    "every node is a stored article": lambda client, key, shard: client.hdel(key("articles"), "b"),
    "can be decoded": lambda client, key, shard: client.hset(key("articles"), "a", "rubbish"),
    "store its id": lambda client, key, shard: client.hset(key("articles"), "a", without_cluster(client, key)),
    "members lists": lambda client, key, shard: client.zpopmin(key("members")),
    "listed for expiry": lambda client, key, shard: client.delete(key("arrivals")),
    "every article has its sketch": lambda client, key, shard: client.delete(shard + "sketches"),
    "every member of a bucket": lambda client, key, shard: client.hset(shard + "buckets", "sixsix", "8 bytes."),
}


@pytest.mark.parametrize("invariant", DAMAGE)
def test_damage_is_found(redis_url, invariant):
    feed = Feed(redis_url)
    feed.send([report("a"), report("b", "a"), report("c")])
    assert findings(feed.namespace) == []
    DAMAGE[invariant](feed.namespace.client, feed.namespace.key, feed.pipeline.shards[0])
    assert any(invariant in finding.invariant for finding in findings(feed.namespace))


CORRECTED = {
    "that an editor joined": lambda client, key: client.hdel(key("standing"), b"a1\xffb1"),
    "that an editor labelled": lambda client, key: client.hdel(key("standing"), b"\xfelabel\xffa1"),
    "are watched": lambda client, key: client.hdel(key("corrected"), "c1"),
    "the story that an editor chose": lambda client, key: client.hset(key("redirects"), story_of(client, key), "s1"),
    "story-members lists": lambda client, key: client.zpopmin(key("story-members")),
    "story that has members": lambda client, key: client.hset(key("redirects"), story_of(client, key), "s1"),
}


def story_of(client, key):
    return decode_record(client.hget(key("articles"), "c1")).story


@pytest.mark.parametrize("invariant", CORRECTED)
def test_a_correction_that_does_not_hold_is_found(redis_url, invariant):
    plane = Storied(redis_url)
    plane.send(apart("a1 b1 c1"))
    plane.index.join("a1", "b1")
    plane.index.label("a1", "desk")
    plane.index.move("c1")
    assert findings(plane.namespace) == []
    CORRECTED[invariant](plane.namespace.client, plane.namespace.key)
    assert any(invariant in finding.invariant for finding in findings(plane.namespace))
