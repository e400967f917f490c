"""What an aggregator, a media monitor and an editor come to do, in a real browser."""

import csv
import io
from pathlib import Path

from tests.deployment import Deployment
from tests.news import report
from tests.newsfold.web.browsing import WRITE_TOKEN, follow, search, texts, visit
from tests.newsfold.web.newsroom import events, write_up
from tests.newsfold.web.served import ODD_IDS, answer, client_of, served
from tests.servers.process import wait_until


def listed(page):
    return events({"headline": headline} for headline in texts(page, ".story h2"))


def press(page, name):
    follow(page, page.get_by_role("button", name=name))


def test_a_front_page_is_ranked_and_filtered(page, desk):
    visit(page, desk, "/")
    assert listed(page) == ["vote", "strike"]
    follow(page, page.get_by_role("link", name="Most covered"))
    assert listed(page) == ["strike", "vote", "flood", "memo"]
    assert page.locator(".source").first.bounding_box()["height"] >= 44
    follow(page, page.get_by_role("link", name="labour"))
    assert listed(page) == ["strike", "memo"]
    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("Fewest sources").fill("2")
    press(page, "Apply")
    assert listed(page) == ["strike"]
    feed = page.get_by_role("link", name="Follow this list").get_attribute("href")
    assert desk.get(feed).text.count("<entry>") == 1
    page.get_by_label("Since").fill("lately")
    page.get_by_role("button", name="Apply").click()
    assert "Since must be a time" in page.get_by_role("alert").inner_text()
    assert page.get_by_label("Fewest sources").input_value() == "2"


def test_a_topic_opens_onto_its_stories_which_lead_back_to_it(page, sample):
    visit(page, sample, "/topics")
    follow(page, page.locator(".cards h2 a"))
    topic, address = answer(sample, "/v1/topics")["items"][0]["topic_id"], page.url
    stories = answer(sample, "/v1/stories", topic=topic, sort="sources")["items"]
    assert texts(page, ".story h2") == [story["headline"] for story in stories] != []
    assert {story["topic_id"] for story in stories} == {topic}
    follow(page, page.locator(".story h2 a"))
    follow(page, page.locator("header a[href*='topic=']"))
    assert page.url == address


def test_a_monitor_pastes_an_article_or_a_url_and_downloads_a_report(page, feed, client):
    own = report("ours")
    dated = {"published_at": "2024-03-01"}
    feed.send([own | dated | {"id": f"c{n}", "url": f"https://paper{n}.example/=1"} for n in range(25)])
    feed.send([report("formula", source="=SUM(A1)")])

    def paste(text):
        visit(page, client, "/pickups")
        page.get_by_label("Paste an article").fill(text)

    paste(f"{own['title']}\n{own['text']}")
    press(page, "Show who ran it")
    assert texts(page, "td .source") == [f"paper{n}.example" for n in range(25)]
    assert set(texts(page, "td time")) == {"2024-03-01"}
    assert "Who was first is unknown" in page.inner_text("main")

    paste("https://www.paper7.example/=1?utm_medium=mail")
    press(page, "Show who ran it")
    assert (texts(page, ".kicker code"), len(texts(page, ".sources > span"))) == (["c7"], 25)
    assert "The order is unknown" in page.inner_text("main")
    assert ("00:00" in page.inner_text("main"), texts(page, ".moment b")) == (False, [])

    paste("https://nowhere.example/1")
    page.get_by_role("button", name="Show who ran it").click()
    assert "fetches no pages" in page.get_by_role("alert").inner_text()

    rows = [
        ("id", "headline", "body"),
        *((r["id"], r["title"], r["text"]) for r in (own, report("formula"), report(3))),
    ]
    table = "".join(",".join(map(str, row)) + "\n" for row in rows).encode()
    page.get_by_label("Or choose a file").set_input_files({"name": "ours.csv", "mimeType": "text/csv", "buffer": table})
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    found = list(csv.DictReader(io.StringIO(Path(download.value.path()).read_text("utf-8-sig"))))
    assert [(row["id"], row["source"]) for row in found[24:]] == [
        ("ours", "paper24.example"),
        ("formula", "'=SUM(A1)"),
        ("3", ""),
    ]


def test_search_groups_by_story_and_a_mistyped_id_keeps_the_compare_form(page, desk):
    visit(page, desk, "/explain?a=vote-0")
    page.get_by_label("The other's id").fill("vote-77")
    page.get_by_role("button", name="Compare").click()
    assert "'vote-77'" in page.get_by_role("alert").inner_text()
    assert page.get_by_label("One article's id").input_value() == "vote-0"
    search(page, "FLOODS")
    assert "6 articles in 1 story" in page.inner_text("main")
    follow(page, page.get_by_role("link", name="All 6 articles"))
    assert page.locator(".row").count() == 6
    search(page, story_id := answer(desk, "/v1/articles/vote-0")["story_id"])
    assert texts(page, ".kicker code") == [story_id]


def test_an_editor_corrects_where_the_mistake_is_seen_and_undoes_it(page, desk):
    def article(id):
        return answer(desk, f"/v1/articles/{id}")

    def sizes():
        return [story["size"] for story in answer(desk, "/v1/stories", sort="size")["items"]]

    visit(page, desk, "/stories?sort=size")
    for place in (1, 2, 3):
        page.get_by_label("Merge").nth(place).check()
    press(page, "Merge the ticked stories")
    assert (sizes(), page.locator("#made").is_visible()) == ([10, 6], True)

    follow(page, page.locator(".story h2 a"))
    press(page, "Not this story")
    assert sizes() == [9, 6, 1]

    visit(page, desk, "/explain?a=flood-0&b=flood-1")
    press(page, "join them")
    assert (article("flood-0")["cluster_size"], texts(page, "h1")) == (2, ["Why they matched"])

    visit(page, desk, "/article?id=flood-2")
    page.get_by_text("Correct this article").click()
    page.get_by_label("Its right label").fill("climate")
    press(page, "Set the label")
    assert article("flood-2")["label"] == "climate"

    follow(page, page.get_by_role("link", name="See or undo it"))
    assert page.locator(".row").count() == 5
    for _ in range(5):
        press(page, "Undo")
    assert (sizes(), article("flood-0")["cluster_size"], article("flood-2")["label"]) == ([6, 5, 3, 2], 1, "weather")


def test_a_form_carries_any_id_and_another_sites_form_changes_nothing(page, redis_url, feed):
    ids = ["line\nbreak", *ODD_IDS[:4]]
    feed.send([report(id, "one") for id in ("anchor", *ids)])
    with served(redis_url, feed.namespace.name, write_token=WRITE_TOKEN) as client:
        visit(page, client, "/article?id=anchor")
        press(page, "Not a copy")
        assert [made.ids for made in feed.index.corrections()] == [sorted(["anchor", ids[0]])]

        # The browser holds the password by now.
        fields = '<input name="action" value="label"><input name="ids" value="anchor"><input name="label" value="x">'
        page.goto("about:blank")
        page.set_content(f'<form method="post" action="{client.base_url.join("/corrections")}">{fields}<button></form>')
        with page.expect_navigation() as navigation:
            page.click("button")
        assert (navigation.value.status, len(feed.index.corrections())) == (403, 1)


def test_under_run_posted_articles_and_corrections_go_through_kafka(page, tmp_path, kafka, redis_url):
    dated = [write_up("vote", 0, hours, id=f"dated{hours}", source=f"paper{hours}") for hours in (1, 2)]
    with Deployment(tmp_path, kafka.address, redis_url) as site, site.service("--write-token", WRITE_TOKEN) as service:
        site.send([*dated, write_up("memo", 0)])
        site.settle(["dated1", "dated2", "memo-0"])
        with client_of(f"http://{service.address}") as client:
            visit(page, client, "/")
            assert texts(page, ".trend b") == ["+2 in 24 h"]

            posted = write_up("vote", 0, id="undated")
            [result] = client.post("/v1/articles", json=posted, auth=("", WRITE_TOKEN)).json()["items"]
            assert (result["status"], result["cluster_size"], result["shown_id"][:5]) == ("new", 3, "dated")
            wait_until(lambda: b"undated" in [message.key for message in site.messages(site.topic)], "the input", 60)

            visit(page, client, "/article?id=undated")
            assert "The order is unknown" in page.inner_text("main")
            press(page, "Not a copy")
            site.settle(pair := ["undated", "dated2"])
            assert len({site.latest[id]["cluster_id"] for id in pair}) == 2
            wait_until(lambda: site.messages(site.kafka.corrections_topic), "the journal", 60)
            visit(page, client, "/corrections")
            assert texts(page, ".facts b") == ["Separated, as they are not copies"]
