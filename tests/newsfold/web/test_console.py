"""The console, in a real browser."""

import feedparser
import pytest

from newsfold.web import console
from newsfold.web.rendering import language
from tests.news import report
from tests.newsfold.web.browsing import PHONE, follow, search, texts, visit
from tests.newsfold.web.served import ODD_IDS, answer, served, with_models

PAGES = {endpoint.path for endpoint in console.ENDPOINTS}
HOSTILE = '"></title></a><script>document.title="run"</script><img id="planted" src="/planted"> {{ 7*7 }} &amp;'
NOT_WEB_ADDRESSES = ["javascript:document.title='run'", "JaVa\tScript:0//http://a", "data:text/html,x", "//a.example"]


def test_an_editor_goes_from_a_story_to_why_two_articles_matched(page, sample):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    visit(page, sample, "/")
    trending = answer(sample, "/v1/stories")["items"]
    assert texts(page, ".trend b") == [f"+{story['growth']} in 24 h" for story in trending] != []
    first_chart = page.locator(".bars").first.locator(".recent title").all_text_contents()
    assert sum(int(bar.split()[0]) for bar in first_chart) == trending[0]["growth"]

    follow(page, page.get_by_role("link", name="Largest"))
    follow(page, page.get_by_role("link", name="Barge strike closes Skarrow Bridge"))
    assert page.locator(".row").count() > 1
    follow(page, page.get_by_role("link", name="4 copies"))
    assert texts(page, ".moment b") == ["first", "+2.4 h", "+2.7 h", "+3.2 h", "+3.8 h"]
    assert "Shown" in page.locator(".timeline > li").nth(1).inner_text()
    follow(page, page.get_by_role("link", name="Why it matched"))
    assert (texts(page, "h1"), texts(page, ".step em")) == (["Why they matched"], ["is abridged by"])

    page.get_by_label("One article's id").fill("wire-115")
    page.get_by_label("The other's id").fill("wire-137")
    follow(page, page.get_by_role("button", name="Compare"))
    assert texts(page, "h1") == ["Why they are apart"]

    follow(page, page.get_by_role("link", name="Topics"))
    assert page.locator(".cards > li").count() == len(answer(sample, "/v1/topics")["items"])
    search(page, "跨海")
    follow(page, page.get_by_role("link", name="All "))
    assert page.locator("h3 [lang=zh-Hant]").all_text_contents() == ["瀾岬市首條跨海地鐵開通 進島只需十八分鐘"]
    search(page, answer(sample, "/v1/articles/wire-131")["cluster_id"])
    assert texts(page, "h1") == ["Glowing snail discovered in Harrowfen caves"]
    assert all(url.startswith(str(sample.base_url)) for url in requested)


def test_hostile_text_stays_text_on_every_page(page, redis_url):
    hostile = {"title": HOSTILE + "W" * 300, "source": HOSTILE, "label": HOSTILE, "content_type": "text/plain"}
    urls = [*NOT_WEB_ADDRESSES, 'https://paper.example/"onclick="x']
    records = [report(f"{HOSTILE}{n}", "one", url=url) | hostile for n, url in enumerate(urls)]
    records += [report(f"{HOSTILE}other{n}") | hostile for n in range(20)]
    with served(redis_url, with_models(redis_url, records).namespace.name, write_token="quill") as client:
        first = answer(client, "/v1/articles/-", id=records[0]["id"])
        queries = {
            "/story": {"id": first["story_id"]},
            "/article": {"id": records[1]["id"]},
            "/explain": {"a": records[0]["id"], "b": records[1]["id"]},
            "/search": {"q": HOSTILE},
            "/stories": {"label": HOSTILE, "q": HOSTILE},
        }
        for path in PAGES:
            visit(page, client, client.build_request("GET", path, params=queries.get(path)).url)
            assert HOSTILE in page.locator("main").text_content(), path
            assert page.locator("script, #planted, [onclick]").count() == 0
            assert page.title().endswith("· newsfold")
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
            links = page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
            outward = {link for link in links if not link.startswith("/") or link.startswith("//")}
            assert outward == {urls[-1]} if path == "/article" else outward <= {urls[-1]}
        atom = feedparser.parse(client.get("/v1/stories.atom", params={"q": HOSTILE + "\x01"}).content)
        assert not atom.bozo
        assert {(entry.title, entry.title_detail.type) for entry in atom.entries} == {(hostile["title"], "text/plain")}
        assert all(entry.link.startswith(("http://", "https://")) for entry in atom.entries)
        missing = client.get("/article", params={"id": HOSTILE})
        assert missing.status_code == 404
        assert "<script" not in missing.text
        assert "default-src 'none'" in missing.headers["content-security-policy"]


def test_links_carry_odd_ids_of_articles_with_no_title_or_date(page, feed, client):
    feed.send([report(id, "one", title=None) for id in ODD_IDS])
    visit(page, client, "/")
    follow(page, page.get_by_role("link", name=f"{len(ODD_IDS) - 1} copies"))
    links = page.eval_on_selector_all(".timeline .headline", "links => links.map(link => link.href)")
    for id, link in zip(ODD_IDS, links, strict=True):
        page.goto(link)
        assert texts(page, "h1") == [f"Untitled: {id}"]
    follow(page, page.get_by_role("link", name="Why it matched").nth(ODD_IDS.index("..")))
    assert texts(page, ".pair bdi") == [ODD_IDS[-1], ".."]


def test_a_long_timeline_is_paged(page, feed, client):
    feed.send([report(f"a/{n}", "one", title=None) for n in range(53)])
    visit(page, client, "/article?id=a/7")
    follow(page, page.get_by_role("link", name="Next page"))
    assert texts(page, ".timeline h3 bdi") == ["a/50", "a/51", "a/52"]
    assert texts(page, ".pager a") == ["Previous page"]


def test_an_empty_or_copies_only_namespace_says_so(redis_url, feed, client):
    with served(redis_url, "never-made") as empty:
        assert {empty.get(path).status_code for path in PAGES - {"/story", "/article"}} == {200}
        assert "Nothing is stored" in empty.get("/").text
    feed.send([report("alone")])
    assert "--copies-only" in client.get("/stories").text
    assert "It has no copy" in client.get("/article?id=alone").text


def test_a_browser_gives_the_token_as_a_password(browser, redis_url):
    with served(redis_url, token="open sesame") as client:
        page = browser.new_page(http_credentials={"username": "editor", "password": "open sesame"})
        visit(page, client, "/topics")
        assert page.evaluate("document.styleSheets[0].cssRules.length") > 10
        page.close()


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("Rain", "en"),
        ("G20 峰会", "zh-Hans"),
        ("G20 峰會", "zh-Hant"),
        ("東京の雨", "ja"),
        ("서울", "ko"),
        ("Дождь", ""),
    ],
)
def test_language_follows_the_script(text, tag):
    assert language(text) == tag
