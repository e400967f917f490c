import random
from collections import Counter
from datetime import datetime, timedelta
from urllib.parse import quote

import msgspec
import pytest

from newsfold.state.layout import drop
from newsfold.state.queries import copies
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from tests.harness import Feed
from tests.news import edited, report
from tests.newsfold.web.served import ODD_IDS, answer, every_item, sample_records, served, with_models
from tests.plane import Plane, point

MAX_BODY_BYTES = InputSettings().max_article_bytes


def ids_of(items):
    return [item["id"] for item in items]


def test_an_article_has_its_result_and_what_is_kept_of_it(feed, client):
    first = report("first", url="https://wire.example/1", published_at="2026-03-01T10:00:00Z")
    feed.send([first, report("copy", "first", source="Post")])
    found = answer(client, "/v1/articles/first")
    assert msgspec.to_builtins(feed.results(["first"])["first"]).items() <= found.items()
    kept = {name: first[name] for name in ("title", "url", "published_at")} | {"source": "wire.example"}
    assert kept.items() <= found.items()
    assert ids_of(answer(client, "/v1/articles", id=["copy", "gone", "first"])["items"]) == ["copy", "first"]
    feed.delete(["first"])
    assert answer(client, "/v1/articles/first", 404) == {"error": "no article has the id 'first'"}


def test_odd_ids_come_back_exactly_through_every_route(feed, client):
    ids = [*ODD_IDS, "line\nbreak\0", "闻" * MAX_LENGTHS["id"]]
    feed.send([report("anchor"), *(report(int(id) if len(id) == 19 else id, "anchor") for id in ids)])
    for id in ids:
        escaped = quote(id, safe="").replace(".", "%2E")
        assert answer(client, f"/v1/articles/{escaped}")["id"] == id
        assert answer(client, "/v1/articles/-", id=id)["id"] == id
        assert ids_of(answer(client, "/v1/articles", id=id)["items"]) == [id]
        assert id in ids_of(answer(client, f"/v1/articles/{escaped}/cluster")["members"]["items"])
        assert answer(client, "/v1/search", q=id)["items"][0]["id"] == id
        assert answer(client, "/v1/explain", a=id, b="anchor")["path"][0]["first_id"] == id
        assert client.post("/v1/check", json=report(id)).json()["id"] == id


def test_a_cluster_pages_its_members_in_order_of_publication_on_every_store(store_url):
    feed = Feed(store_url)
    feed.send([report(f"c{n}", "one", source=f"paper{n % 3}", published_at=1_700_000_000 - n) for n in range(7)])
    cluster_id = feed.results(["c0"])["c0"].cluster_id
    with served(store_url, feed.namespace.name) as client:
        members = every_item(client, f"/v1/clusters/{cluster_id}", "members", limit=3)
        cluster = answer(client, "/v1/articles/c3/cluster", limit=1)
        assert [found["cluster_id"] for found in answer(client, "/v1/clusters")["items"]] == [cluster_id]
    assert ids_of(members) == [f"c{n}" for n in reversed(range(7))]
    assert (cluster["size"], cluster["shown"]["id"], cluster["original_id"]) == (7, "c0", "c6")
    assert [tuple(source.values()) for source in cluster["sources"]] == [("paper0", 3), ("paper2", 2), ("paper1", 2)]


def test_a_merged_cluster_id_leads_to_the_survivor_even_once_that_is_alone(redis_url):
    plane = Plane(redis_url)
    plane.send([point("small", 0), point("large", 1.5), point("larger", 2)])
    old, survivor = (result.cluster_id for result in plane.results(["small", "large"]).values())
    plane.send([point("bridge", 0.75)])
    with served(redis_url, plane.namespace.name) as client:
        cluster = answer(client, f"/v1/clusters/{old}")
        assert (cluster["cluster_id"], cluster["size"]) == (survivor, 4)
        plane.delete(["small", "bridge", "larger"])
        assert ids_of(answer(client, f"/v1/clusters/{old}")["members"]["items"]) == ["large"]


def test_the_most_copied_are_recent_and_any_cluster_of_one_is_found(feed, client, monkeypatch):
    monkeypatch.setattr(copies, "RECENT_ARTICLES", 6)
    feed.send([report("alone", source="wire"), *(report(f"old{n}", "old") for n in range(5))])
    feed.send([report(f"{seed}{n}", seed) for seed, size in (("two", 2), ("three", 3)) for n in range(size)])
    assert [found["shown"]["id"] for found in every_item(client, "/v1/clusters", limit=1)] == ["three0", "two0"]
    alone = feed.results(["alone"])["alone"].cluster_id
    assert answer(client, f"/v1/clusters/{alone}")["sources"] == [{"name": "wire", "articles": 1}]
    assert "no cluster has" in answer(client, "/v1/clusters/c0123456789", 404)["error"]


def test_stories_and_topics_agree_with_the_articles(sample):
    articles = answer(sample, "/v1/articles", id=ids_of(sample_records()))["items"]
    stories = every_item(sample, "/v1/stories", sort="size", limit=3)
    assert {story["story_id"]: story["size"] for story in stories} == Counter(a["story_id"] for a in articles)
    assert [story["size"] for story in stories] == sorted((story["size"] for story in stories), reverse=True)

    largest = stories[0]["story_id"]
    clusters = every_item(sample, f"/v1/stories/{largest}", "clusters", limit=1)
    assert len(clusters) > 1
    expected = Counter(article["cluster_id"] for article in articles if article["story_id"] == largest)
    assert [(cluster["cluster_id"], cluster["size"]) for cluster in clusters] == list(expected.items())

    topics = every_item(sample, "/v1/topics", limit=2)
    assert {t["topic_id"]: t["size"] for t in topics if t["size"]} == Counter(a["topic_id"] for a in articles)
    titles = {article["id"]: article["title"] for article in articles}
    assert topics[0]["headlines"] == [titles[id] for id in topics[0]["article_ids"]] != []


def test_growth_counts_the_last_day_of_news(redis_url):
    def copies(seed, hours_ago):
        times = (datetime(2001, 5, 9) - timedelta(hours=hours) for hours in hours_ago)
        return [report(f"{seed}{n}", seed, 400, published_at=at.isoformat()) for n, at in enumerate(times)]

    feed = with_models(redis_url, [*copies("over", [40, 39]), *copies("big", [27, 26, 25, 5]), *copies("new", [2, 0])])
    with served(redis_url, feed.namespace.name) as client:
        assert [(s["size"], s["growth"]) for s in every_item(client, "/v1/stories", limit=1)] == [(2, 2), (4, 1)]


def test_explain_gives_the_link_or_the_objection(sample):
    together = answer(sample, "/v1/explain", a="wire-102", b="courier-311")
    assert together["same_cluster"]
    assert together["path"][0]["evidence"]["containment"] > 0.8
    apart = answer(sample, "/v1/explain", a="wire-115", b="wire-137")
    assert (apart["same_cluster"], apart["comparison"]["relation"]) == (False, "apart")
    assert "'nobody'" in answer(sample, "/v1/explain", 404, a="wire-115", b="nobody")["error"]


def test_check_finds_matches_and_stores_nothing(feed, client):
    def everything():
        redis = feed.namespace.client
        return {key: redis.dump(key) for key in redis.scan_iter(f"*{feed.namespace.name}*")}

    feed.send([report("stored"), report("other")])
    before = everything()
    found = client.post("/v1/check", json=edited(report("stored"), "new", random.Random(1))).json()
    assert [(match["id"], match["relation"]) for match in found["matches"]] == [("stored", "copy")]
    assert client.post("/v1/check", json=report("unrelated")).json()["matches"] == []
    assert everything() == before != {}


def test_check_reads_the_feeds_field_names_and_the_usual_ones(redis_url, feed):
    feed.send([stored := report("stored")])
    with served(redis_url, feed.namespace.name, inputs={"field": ["text=page.words"]}) as client:
        for posted in ({"page": {"words": stored["text"]}}, stored | {"title": "Retitled"}):
            assert ids_of(client.post("/v1/check", json=posted).json()["matches"]) == ["stored"]


def test_check_follows_a_namespace_that_is_made_again_with_other_settings(redis_url, feed, client):
    assert client.post("/v1/check", json=report("a")).json()["matches"] == []
    drop(feed.namespace)
    assert client.post("/v1/check", json=report("a")).json()["matches"] == []
    Feed(redis_url, feed.namespace.name, bands=4, rows=3).send([report("a")])
    assert ids_of(client.post("/v1/check", json=report("a")).json()["matches"]) == ["a"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "JSON"),
        (b'{"colour": "red"}', 400, "no title or text"),
        (b'{"id": "a", "__deleted": true}', 400, "a deletion"),
        (b" " * (MAX_BODY_BYTES + 1), 413, "larger than"),
        ([b" " * MAX_BODY_BYTES, b" "], 413, "larger than"),
    ],
    ids=["malformed", "no text", "deletion", "too large", "too large, of no stated length"],
)
def test_check_refuses_a_bad_article(sample, body, status, cause):
    response = sample.post("/v1/check", content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/v1/stories?limit=0", 400, "limit"),
        ("/v1/stories?limit=201", 400, "a whole number from 1 to 200"),
        ("/v1/stories?offset=-1", 400, "offset"),
        ("/v1/stories?offset=" + "9" * 30, 400, "offset"),
        ("/v1/stories?sort=loudness", 400, "sort must be one of growth, latest"),
        ("/v1/stories?lable=sport", 400, "did you mean label?"),
        ("/v1/stories?since=last+week", 400, "since must be a time"),
        ("/v1/stories.atom?min_sources=many", 400, "min_sources must be a whole number"),
        ("/v1/explain?a=&b=x", 400, "a is empty"),
        ("/v1/explain?a=wire-101", 400, "b is missing"),
        ("/v1/articles?" + "id=a&" * 201, 400, "200"),
        ("/v1/articles/%ff%00", 404, "no article"),
        ("/v1/clusters/wire-101", 404, "not a cluster id"),
        ("/v1/stories/s0", 404, "no story"),
        ("/v1/nothing", 404, "Not Found"),
        ("/v1/check", 405, "Not Allowed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_request_is_told_why(sample, path, status, cause):
    assert cause in answer(sample, path, status)["error"]


def test_the_openapi_description_fits_the_answers(sample):
    described = answer(sample, "/v1/openapi.json")

    def assert_fits(value, schema):
        if "$ref" in schema:
            schema = described["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        if "anyOf" in schema:
            assert value is not None or {"type": "null"} in schema["anyOf"]
        elif schema.get("type") == "object":
            assert set(schema["required"]) <= value.keys() <= schema["properties"].keys()
            for name, part in value.items():
                assert_fits(part, schema["properties"][name])
        elif schema.get("type") == "array":
            for item in value:
                assert_fits(item, schema["items"])
        elif "enum" in schema:
            assert value in schema["enum"]
        else:
            assert type(value) is {"string": str, "integer": int, "number": float, "boolean": bool}[schema["type"]]

    values = answer(sample, "/v1/articles/wire-102") | {"a": "wire-101", "b": "post-77", "q": "bridge"}
    assert {"/v1/check", "/v1/clusters/{cluster_id}"} < described["paths"].keys()
    for path, operations in described["paths"].items():
        method, operation = next(iter(operations.items()))
        if path.endswith(".atom"):
            continue
        query = {p["name"]: values[p["name"]] for p in operation["parameters"] if p["required"] and p["in"] == "query"}
        body = sample_records()[0] if "requestBody" in operation else None
        response = sample.request(method, path.format(**values), params=query, json=body)
        assert_fits(response.json(), operation["responses"]["200"]["content"]["application/json"]["schema"])
