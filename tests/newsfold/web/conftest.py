import pytest

from tests.harness import Feed
from tests.newsfold.web.served import sample_records, served, with_models


@pytest.fixture(scope="session")
def sample(redis_url):
    """A client of a server on the demo's sample."""
    with served(redis_url, with_models(redis_url, sample_records()).namespace.name) as client:
        yield client


@pytest.fixture
def feed(redis_url):
    return Feed(redis_url)


@pytest.fixture
def client(redis_url, feed):
    with served(redis_url, feed.namespace.name) as client:
        yield client
