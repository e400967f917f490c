import pytest

from newsfold.state.verify.verify import findings
from tests.harness import Feed
from tests.news import report

DAMAGE = {
    "the lookup gives": lambda client, key, shard: client.hset(key("cluster"), "a", "c123"),
    "info describes": lambda client, key, shard: client.delete(key("info")),
    "the same at both ends": lambda client, key, shard: client.hdel(key("nodes"), "b"),
    "every node is a stored article": lambda client, key, shard: client.hdel(key("articles"), "b"),
    "can be decoded": lambda client, key, shard: client.hset(key("articles"), "a", "rubbish"),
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
