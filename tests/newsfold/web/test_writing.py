"""Posting articles and corrections, and who may."""

import os

import feedparser
import pytest

from newsfold.stream.errors import UsageError
from newsfold.web import bodies, forms, writing
from newsfold.web.settings import HttpSettings
from tests.deployment import newsfold
from tests.news import report
from tests.newsfold.web.browsing import WRITE_TOKEN
from tests.newsfold.web.newsroom import events, write_up
from tests.newsfold.web.served import answer, served

WRITER = {"Authorization": f"Bearer {WRITE_TOKEN}"}
WRITING = [endpoint.path for endpoint in (*writing.ENDPOINTS, *forms.ENDPOINTS) if endpoint.work == "writing"]


def post(client, path, body, status=200):
    response = client.post(path, json=body, headers=WRITER)
    assert response.status_code == status, response.text
    return response.json()


def statuses(client, **options):
    return {client.post(path, json=report("a"), **options).status_code for path in WRITING}


def test_only_the_write_token_writes_and_never_from_another_site(redis_url, feed):
    assert len(WRITING) == 3
    with served(redis_url, feed.namespace.name, token="read") as client:
        assert statuses(client, auth=("", "read")) == {403}
    with served(redis_url, feed.namespace.name, write_token=WRITE_TOKEN) as client:
        assert statuses(client) == statuses(client, auth=("", "")) == {401}
    with served(redis_url, feed.namespace.name, token="read", write_token=WRITE_TOKEN) as client:
        assert statuses(client) == statuses(client, auth=("", "read")) == {401}
        for foreign in ({"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
            assert statuses(client, headers=WRITER | foreign) == {403}
        assert client.get("/v1/articles/a", headers=WRITER).status_code == 404
        own = {"Origin": str(client.base_url).rstrip("/")}
        assert client.post("/v1/articles", json=report("a"), headers=WRITER | own).status_code == 200
        assert client.get("/v1/articles/a", auth=("", "read")).status_code == 200


def test_a_token_loses_its_line_break(redis_url, feed):
    with served(redis_url, feed.namespace.name, token="read\n", write_token=f"{WRITE_TOKEN}\r\n") as client:
        assert [client.get("/", auth=("", token)).status_code for token in ("read", "")] == [200, 401]
        post(client, "/v1/articles", report("a"))


@pytest.mark.parametrize("given", [{"token": " \n"}, {"write_token": "a\nb"}, {"token": "a", "write_token": "a\n"}])
def test_a_token_that_cannot_guard_is_refused(given):
    with pytest.raises(UsageError, match="token"):
        HttpSettings(**given)


@pytest.mark.parametrize("name", ["TOKEN", "WRITE_TOKEN"])
def test_an_empty_variable_does_not_mean_no_token(redis_url, name):
    env = os.environ | {f"NEWSFOLD_{name}": ""}
    done = newsfold("serve", "--redis", redis_url, "--port", 0, status=2, env=env, timeout=60)
    assert f"unset NEWSFOLD_{name}" in done.stderr


def test_one_article_or_a_list_is_stored_and_answered(redis_url, monkeypatch):
    with served(redis_url, "posted", write_token=WRITE_TOKEN, inputs={"field": ["source=by"]}) as client:
        [first] = post(client, "/v1/articles", report("first", by="Wire"))["items"]
        results = post(client, "/v1/articles", [report("copy", "first"), {"id": "bad"}, report("first", by="Wire")])
        assert [result["status"] for result in (first, *results["items"])] == ["new", "new", "rejected", "unchanged"]
        assert results["items"][0]["shown_id"] == "first"
        assert answer(client, "/v1/articles/first")["source"] == "Wire"
        unnamed = {post(client, "/v1/articles", {"title": title})["items"][0]["id"] for title in ("Rain", "Snow")}
        assert len(unnamed) == 2
        assert "no title or text" in post(client, "/v1/articles", {"id": "bad"}, 400)["error"]
        assert post(client, "/v1/articles", [])["items"] == []
        for body in (b"", b"{", b"[{", b"\xff\xfe\0"):
            assert client.post("/v1/articles", content=body, headers=WRITER).status_code == 400, body
        monkeypatch.setattr(bodies, "MOST_ARTICLES", 2)
        assert "takes 2" in post(client, "/v1/articles", [report(n) for n in range(3)], 400)["error"]


def test_a_feed_tells_when_a_story_passes_five_sources(desk):
    def entries():
        response = desk.get("/v1/stories.atom?q=vote&min_sources=5")
        assert response.headers["content-type"].startswith("application/atom+xml")
        return feedparser.parse(response.content).entries

    assert entries() == []
    post(desk, "/v1/articles", [write_up("vote", 0, 0, id=f"copy{n}", source=f"copier{n}") for n in range(2)])
    [entry], [story] = entries(), answer(desk, "/v1/stories", q="vote")["items"]
    assert (entry.title, entry.link, entry.updated) == (story["headline"], story["url"], story["last_published"])
    assert entry.id.endswith(story["story_id"])
    assert "5 articles from 5 sources" in entry.summary


def test_each_correction_is_made_listed_and_undone(desk):
    def state():
        articles = answer(desk, "/v1/articles", id=["vote-0", "vote-1", "copy", "memo-0"])["items"]
        stories = answer(desk, "/v1/stories", sort="size")["items"]
        return [(a["cluster_size"], a["label"]) for a in articles], sorted(story["size"] for story in stories)

    post(desk, "/v1/articles", write_up("vote", 0, 0, id="copy", label="politics"))
    stories = answer(desk, "/v1/stories", sort="size")["items"]
    ids, before = dict(zip(events(stories), (story["story_id"] for story in stories), strict=True)), state()
    for asked in (
        {"action": "join", "ids": ["vote-0", "vote-1"]},
        {"action": "separate", "ids": ["vote-0", "copy"]},
        {"action": "merge-stories", "stories": [ids["vote"], ids["memo"]]},
        {"action": "move", "ids": ["memo-0"], "stories": [ids["flood"]]},
        {"action": "label", "ids": ["memo-0"], "label": "gossip"},
    ):
        post(desk, "/v1/corrections", asked)
        assert state() != before
        assert [made["action"] for made in answer(desk, "/v1/corrections")["items"]] == [asked["action"]]
        post(desk, "/v1/corrections", asked | {"undo": True})
        assert (state(), answer(desk, "/v1/corrections")["items"]) == (before, [])
    assert "two ids" in post(desk, "/v1/corrections", {"action": "join", "ids": ["copy"]}, 400)["error"]
    assert "action" in post(desk, "/v1/corrections", {"action": "burn"}, 400)["error"]
    post(desk, "/v1/corrections", {"action": "join", "ids": ["copy", "nobody"]}, 404)
