"""The production server on a free port, and what the tests fill it with."""

import json
from contextlib import contextmanager

import httpx

from newsfold.cli.demo import SAMPLE
from newsfold.engine.index import Index
from newsfold.stream.settings import Config
from newsfold.web.server import listen, serving
from newsfold.web.settings import HttpSettings
from tests.harness import Feed, as_articles

ODD_IDS = ["007", "a/b?c", "{x}", "新闻 1", "..", ".", "-", "1234567890123456789", "a/cluster", "50%25+#&=", " pad "]


def client_of(address):
    return httpx.Client(base_url=address, trust_env=False, timeout=120)


@contextmanager
def served(redis_url, name="default", service=None, inputs=None, **settings):
    """Yields a client, which connects to 127.0.0.1 wherever the server listens."""
    http = HttpSettings(port=0, **settings)
    with (
        listen(http) as listener,
        Index(Config({"redis": redis_url, "namespace": name, **(inputs or {})})) as index,
        serving(listener, http, index, service),
        client_of(f"http://127.0.0.1:{listener.getsockname()[1]}") as client,
    ):
        yield client


def sample_records():
    return [json.loads(line) for line in SAMPLE.read_text("utf-8").splitlines()]


def with_models(redis_url, records):
    """A feed that has stories, topics and labels, as `newsfold cluster` leaves them."""
    feed = Feed(redis_url, copies_only=False)
    feed.index.cluster_batches([as_articles(records)])
    return feed


def answer(client, path, status=200, **parameters):
    response = client.get(path, params=parameters or None)
    assert response.status_code == status, response.text
    return response.json()


def every_item(client, path, part=None, **parameters):
    """Follows `next_offset` to the end of a list."""
    items, offset = [], 0
    while offset is not None:
        page = answer(client, path, offset=offset, **parameters)
        page = page[part] if part else page
        items, offset = items + page["items"], page["next_offset"]
    return items
