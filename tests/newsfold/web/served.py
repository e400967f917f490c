"""The production server on a free port, and what the tests fill it with."""

import json
from contextlib import contextmanager

import httpx

from newsfold.cli.demo import SAMPLE
from newsfold.consumers.files.cluster import FileRun
from newsfold.stream.copies.settings import CopySettings
from newsfold.web.server import listen, serving
from newsfold.web.settings import HttpSettings
from tests.harness import Feed, as_articles

ODD_IDS = ["007", "a/b?c", "{x}", "新闻 1", "..", ".", "-", "1234567890123456789", "a/cluster", "50%25+#&=", " pad "]


@contextmanager
def served(redis_url, name="default", service=None, **settings):
    """Yields a client, which connects to 127.0.0.1 wherever the server listens."""
    http = HttpSettings(port=0, **settings)
    with (
        listen(http) as listener,
        serving(listener, http, redis_url, name, CopySettings(), service),
        httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", trust_env=False, timeout=120) as client,
    ):
        yield client


def sample_records():
    return [json.loads(line) for line in SAMPLE.read_text("utf-8").splitlines()]


def with_models(redis_url, records):
    """A feed that has stories, topics and labels, as `newsfold cluster` leaves them."""
    feed = Feed(redis_url, copies_only=False)
    run = FileRun(feed.pipeline, feed.now)
    run.consume([as_articles(records)])
    run.keep_final_answers()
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
