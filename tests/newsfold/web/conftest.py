import re

import pytest
from playwright.sync_api import sync_playwright

from tests.harness import Feed
from tests.newsfold.web.browsing import PHONE, WRITE_TOKEN
from tests.newsfold.web.newsroom import filled, newsroom
from tests.newsfold.web.served import sample_records, served, with_models
from tests.servers.programs import chromium

# A browser fetches a tab's icon when it likes, which may be after the test has stopped its server.
HARMLESS = re.compile(
    r"responded with a status of 4|net::ERR_(CONNECTION|EMPTY|SOCKET)\w+ \S+/(icon\.svg|favicon\.ico)$"
)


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


@pytest.fixture
def desk(redis_url):
    """A client of a server that holds the newsroom's feed, and has a write token."""
    with served(redis_url, filled(redis_url, newsroom()).namespace.name, write_token=WRITE_TOKEN) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())


@pytest.fixture
def page(browser):
    """On a phone. A test fails if the browser complains, as it does of anything that the content policy blocks."""
    editor, complaints = {"username": "editor", "password": WRITE_TOKEN}, []
    page = browser.new_page(viewport=PHONE, http_credentials=editor)
    page.on("console", lambda message: complaints.append(f"{message.text} {message.location['url']}"))
    yield page
    page.close()
    assert [complaint for complaint in complaints if not HARMLESS.search(complaint)] == []
