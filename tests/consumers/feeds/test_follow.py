import gzip
import json
import ssl
import threading
import time
from datetime import timedelta
from email.utils import formatdate

import pytest
import trustme

from newsfold.consumers.feeds import addresses, fetch
from newsfold.consumers.feeds import follow as following
from newsfold.consumers.feeds.listing import listed_feeds
from newsfold.consumers.feeds.settings import FollowSettings
from newsfold.consumers.feeds.subscription import LEAST_PUBLIC_SECONDS, Subscription
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import Unavailable, UsageError
from tests.consumers.feeds.site import rss, serving

RAIN, SUN = {"guid": "tag:rain", "title": "Rain"}, {"guid": "tag:sun", "title": "Sun"}


@pytest.fixture
def site():
    with serving() as site:
        yield site


def subscribe(url, **settings):
    return Subscription(url, FollowSettings(**settings), InputSettings())


def titles(feed):
    return [article.title for article in feed.poll()]


def test_only_what_is_new_or_changed_is_given_and_no_link_is_fetched(site):
    feed = subscribe(f"{site.url}/rss")
    site.pages["/rss"] = rss(RAIN | {"link": "/rain"})
    assert [(a.id, a.url) for a in feed.poll()] == [("tag:rain", f"{site.url}/rain")]
    site.pages["/rss"] = rss(SUN, RAIN | {"link": "/rain"})
    assert titles(feed) == ["Sun"]
    site.pages["/rss"] = rss(SUN | {"title": "Hot sun"}, RAIN | {"link": "/rain"})
    assert titles(feed) == ["Hot sun"]
    assert {path for path, _ in site.requests} == {"/rss"}


def test_two_feeds_that_number_their_items_alike_keep_both(site):
    site.pages = {"/a?key=secret": rss({"guid": "1", "title": "Rain"}), "/b": rss({"guid": "1", "title": "Sun"})}
    ids = [article.id for path in site.pages for article in subscribe(site.url + path).poll()]
    assert ids == [f"127.0.0.1:{site.server_port}/{name}#1" for name in "ab"]


def test_json_feeds_packed_replies_and_the_headers_charset(site, caplog):
    items = [{"id": "tag:1", "title": "Rain", "content_text": "Wet."}, {"id": "tag:2", "__deleted": True}]
    site.pages["/json"] = 200, {"Content-Encoding": "gzip"}, gzip.compress(json.dumps({"items": items}).encode())
    latin = rss({"title": "Café"}).decode().encode("cp1252")
    site.pages["/latin"] = 200, {"Content-Type": "text/xml; charset=iso-8859-1"}, latin
    assert titles(subscribe(f"{site.url}/json")) == ["Rain"]
    assert "may not delete" in caplog.text
    assert titles(subscribe(f"{site.url}/latin")) == ["Café"]


def test_requests_are_conditional(site):
    stamps = {"ETag": '"v1"', "Last-Modified": "Mon, 09 Mar 2026 14:30:00 GMT"}
    site.pages["/rss"] = lambda request: (
        (304, {}, b"") if request.headers["If-None-Match"] else (200, stamps, rss(RAIN))
    )
    feed = subscribe(f"{site.url}/rss")
    assert [titles(feed), titles(feed), titles(feed), feed.failures] == [["Rain"], [], [], 0]
    last = site.asked("/rss")[-1]
    assert [last["If-None-Match"], last["If-Modified-Since"]] == list(stamps.values())


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(site, as_date):
    site.pages["/rss"] = 429, {"Retry-After": formatdate(time.time() + 7200, usegmt=True) if as_date else 7200}, b""
    feed = subscribe(f"{site.url}/rss")
    feed.poll()
    assert 7000 < feed.rest <= 7200


def test_a_failing_feed_is_asked_less_often_until_it_recovers(site):
    feed, rests = subscribe(f"{site.url}/rss", interval=timedelta(seconds=10)), []
    for page in [(500, {"Retry-After": "soon"}, b"")] * 3 + [rss(RAIN)]:
        site.pages["/rss"] = page
        feed.poll()
        rests.append(feed.rest)
    assert rests == [10, 20, 40, 10]


def drip(start):
    def page(request):
        request.wfile.write(start)
        while not request.server.closing.wait(0.02):
            request.wfile.write(b" ")

    return page


ENTITIES = b'<!DOCTYPE rss [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><rss version="2.0"><channel/></rss>'
BROKEN = {
    "slow-headers": (drip(b"HTTP/1.1 200 OK\r\nServer: "), "in time"),
    "slow-body": (drip(b"HTTP/1.1 200 OK\r\n\r\n" + rss(RAIN)), "in time"),
    "large": (rss(*[RAIN] * 1000), "larger than"),
    "expanding": (gzip.compress(bytes(5_000_000)), "larger than"),
    "cut": ((200, {"Content-Length": 9999}, rss(RAIN)), "cut short"),
    "page": (b"<html><p>Moved</p></html>", "neither RSS nor Atom"),
    "error": (b'{"error": "quota"}', "no array of articles"),
    "entities": (ENTITIES, "entities"),
    "loop": ((302, {"Location": "/rss"}, b""), "redirects more than"),
    "file": ((302, {"Location": "file:///nowhere"}, b""), "other than a web address"),
    "gone": ((410, {}, b""), "status 410"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_feed_gives_its_cause(site, caplog, name):
    site.pages["/rss"], cause = BROKEN[name]
    timeout = timedelta(seconds=0.3 if name.startswith("slow") else 30)
    feed = subscribe(f"{site.url}/rss", feed_timeout=timeout, max_feed_bytes=10_000)
    assert (feed.poll(), feed.failures) == ([], 1)
    assert cause in caplog.text


@pytest.fixture
def outside(monkeypatch):
    """Every name leads to loopback. Only that of the first request is taken to be public."""
    hosts = []
    monkeypatch.setattr(addresses, "resolve", lambda host, port: hosts.append(host) or ["127.0.0.1"])
    monkeypatch.setattr(addresses, "is_public", lambda address: hosts[-1].startswith("public"))


@pytest.mark.usefixtures("outside")
@pytest.mark.parametrize(
    ("hosts", "allowed"),
    [("public private", False), ("private public private", False), ("public public", True), ("private private", True)],
)
def test_a_redirect_may_not_lead_from_a_public_address_to_a_private_one(site, caplog, hosts, allowed):
    urls = [f"http://{host}.test:{site.server_port}/{number}" for number, host in enumerate(hosts.split())]
    site.pages = {f"/{number}": (301, {"Location": url}, b"") for number, url in enumerate(urls[1:])}
    site.pages[last := f"/{len(urls) - 1}"] = rss(RAIN)
    assert titles(subscribe(urls[0])) == ["Rain"] * allowed
    assert len(site.asked(last)) == allowed
    assert ("to a private one" in caplog.text) != allowed


@pytest.mark.usefixtures("outside")
def test_a_public_site_is_spared_and_a_login_stays_with_its_host(site):
    site.pages = {"/a": (302, {"Location": f"http://public2.test:{site.server_port}/b"}, b""), "/b": rss(RAIN)}
    feed = subscribe(f"http://ann:pw@public.test:{site.server_port}/a", interval=timedelta(seconds=1))
    assert (titles(feed), feed.rest) == (["Rain"], LEAST_PUBLIC_SECONDS)
    assert [headers["Authorization"] for _, headers in site.requests] == ["Basic YW5uOnB3", None]
    assert "pw" not in feed.name


def test_https_needs_a_trusted_certificate(monkeypatch, caplog):
    authority, server, client = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").configure_cert(server)
    authority.configure_trust(client)
    with serving(server) as site:
        site.pages["/n%C3%BC"] = rss(RAIN)
        feed = subscribe(site.url.replace("http", "https") + "/nü")
        assert (titles(feed), "certificate" in caplog.text) == ([], True)
        monkeypatch.setattr(fetch, "_tls", lambda: client)
        assert titles(feed) == ["Rain"]


def test_neither_a_stalled_feed_nor_an_absent_store_loses_the_others_news(site, monkeypatch):
    monkeypatch.setattr(following, "RETRY_SECONDS", 0)
    monkeypatch.setattr(following, "SAME_HOST_SECONDS", 0)
    versions = iter([rss(RAIN), rss(SUN, RAIN)])
    site.pages = {"/stalled": drip(b"HTTP/1.1 200 OK\r\n\r\n"), "/rss": lambda _: next(versions)}
    feeds = [subscribe(site.url + path, interval=timedelta(0), feed_timeout=timedelta(hours=1)) for path in site.pages]
    stop, outages, taken = threading.Event(), [Unavailable("away")], []

    def deliver(articles):
        if outages:
            raise outages.pop()
        taken.extend(article.title for article in articles)
        if len(taken) == 2:
            stop.set()

    following.follow(feeds, deliver, stop, once=False)
    assert taken == ["Rain", "Sun"]


def test_lists_and_opml(tmp_path, caplog):
    (tmp_path / "feeds.txt").write_text("\ufeff# News\r\nhttps://a.test/rss  Wire\r\n\r\nftp://b.test/\r\n", "utf-8")
    (tmp_path / "feeds.opml").write_text(
        '<?xml version="1.0"?><opml><head><title>Mine</title></head><body><outline text="R&D">'
        '<outline xmlUrl="https://a.test/rss"/><outline htmlUrl="https://c.test" xmlUrl="https://c.test/?a=1&amp;b=2"/>'
        "</outline></body></opml>"
    )
    urls = listed_feeds([str(tmp_path / "feeds.txt"), str(tmp_path / "feeds.opml"), "http://d.test"])
    assert urls == ["https://a.test/rss", "https://c.test/?a=1&b=2", "http://d.test"]
    assert "ftp://b.test/" in caplog.text
    with pytest.raises(UsageError, match="no feed"):
        listed_feeds(["file:///feeds"])
