"""Real servers, each started by the first test that needs it."""

import uuid

import pytest

from newsfold.state.connection import connect
from newsfold.state.namespace import Namespace
from tests.servers import programs
from tests.servers.kafka_broker import KafkaBroker
from tests.servers.redis_cluster import RedisCluster
from tests.servers.redis_server import RedisServer


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """The Valkey that newsfold embeds."""
    with RedisServer(tmp_path_factory.mktemp("valkey")) as server:
        yield server.url


@pytest.fixture(scope="session")
def oldest_redis_url(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis"), programs.oldest_redis()) as server:
        yield server.url


@pytest.fixture(scope="session")
def cluster_url(tmp_path_factory):
    with RedisCluster(tmp_path_factory.mktemp("cluster"), programs.oldest_redis()) as cluster:
        yield cluster.url


STORES = {"redis-7.0": "oldest_redis_url", "valkey": "redis_url", "cluster": "cluster_url"}


@pytest.fixture(scope="module", params=STORES)
def store_url(request):
    """Each kind of store in turn."""
    return request.getfixturevalue(STORES[request.param])


@pytest.fixture
def namespace(redis_url):
    return Namespace(connect(redis_url), uuid.uuid4().hex)


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with KafkaBroker(tmp_path_factory.mktemp("kafka"), secure=True) as broker:
        yield broker
