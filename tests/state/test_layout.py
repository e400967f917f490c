import uuid
from collections import Counter

import pytest

from newsfold.state.connection import connect, primaries
from newsfold.state.layout import drop, ensure_layout, stored_layout
from newsfold.state.namespace import Namespace
from newsfold.stream.errors import NewsfoldError, UsageError
from tests.harness import Feed
from tests.news import feed, grouped
from tests.servers.redis_server import RedisServer


def keys_of(namespace):
    return [key for server in primaries(namespace.client) for key in server.scan_iter(f"*{namespace.name}*")]


@pytest.mark.parametrize(("setting", "value"), [("bands", 20), ("min_pts", 3), ("shards", 5)])
def test_settings_that_differ_from_the_stored_ones_are_refused_by_name(store_url, setting, value):
    name = Feed(store_url).namespace.name
    with pytest.raises(UsageError, match="made with --" + setting.replace("_", "-")):
        Feed(store_url, name, **{setting: value})


def test_a_newer_format_is_refused(namespace):
    namespace.client.hset(namespace.key("meta"), "layout", '{"format": 99, "shards": "of another shape"}')
    with pytest.raises(NewsfoldError, match="format 99"):
        stored_layout(namespace)


def test_a_redis_that_evicts_is_refused(tmp_path):
    with (
        RedisServer(tmp_path, maxmemory_policy="allkeys-lru") as server,
        pytest.raises(NewsfoldError, match="set maxmemory-policy noeviction"),
    ):
        ensure_layout(Namespace(connect(server.url)), {})


def test_drop_removes_one_namespace_and_not_its_namesakes(store_url):
    name = uuid.uuid4().hex
    dropped, kept = Feed(store_url, name, shards=3), Feed(store_url, name + "2", shards=3)
    kept.send(feed(30))
    before = keys_of(kept.namespace)
    dropped.send(feed(30))
    drop(dropped.namespace)
    assert sorted(keys_of(dropped.namespace)) == sorted(before)


def test_a_cluster_gives_the_clusters_of_one_server_and_spreads_the_shards(cluster_url, redis_url):
    records, one, many = feed(600), Feed(redis_url), Feed(cluster_url)
    ids = [record["id"] for record in records]
    for store in (one, many):
        store.send(records)
    assert len({frozenset(grouped({id: r.cluster_id for id, r in s.results(ids).items()})) for s in (one, many)}) == 1
    holder = many.namespace.client.get_node_from_key
    shards = Counter(holder(shard).name for shard in many.pipeline.shards)
    assert list(shards.values()) == [4, 4]
    assert holder(many.namespace.prefix).name not in shards
