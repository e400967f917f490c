import pytest

from tests.deployment import Deployment
from tests.servers.redis_server import RedisServer


@pytest.fixture
def site(tmp_path, kafka, redis_url):
    with Deployment(tmp_path, kafka.address, redis_url) as deployment:
        yield deployment


@pytest.fixture
def own_redis(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture
def fragile_site(tmp_path, kafka, own_redis):
    """On a Redis that the test may restart or fill."""
    with Deployment(tmp_path, kafka.address, own_redis.url) as deployment:
        yield deployment
