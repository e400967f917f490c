"""Headlines, snippets, addresses and times, through the real pipeline."""

import random
import string

import pytest

from newsfold.consumers.pipeline.batch import Batch
from tests.harness import START, Feed, as_articles
from tests.stream.copies.reports import COOKIE_NOTICE, FERRY, MOST_READ, REPORTS

HEADLINE = "Rail operator brings back night trains between Oster and Lindhaven"
DAY = 86_400_000


@pytest.fixture
def clusters(redis_url):
    """Each record's cluster, numbered by first appearance."""

    def run(records, batch_size=500):
        feed, ids, numbers = Feed(redis_url), [str(n) for n in range(len(records))], {}
        feed.send([{"id": id} | record for id, record in zip(ids, records, strict=True)], batch_size)
        found = feed.results(ids)
        return [numbers.setdefault(found[id].cluster_id, len(numbers)) for id in ids]

    return run


def titles(*headlines):
    return [{"title": headline} for headline in headlines]


def names(count):
    chance = random.Random(1)
    return sorted({"".join(chance.choices(string.ascii_lowercase, k=8)).title() for _ in range(count)})


def test_a_headline_under_a_hundred_site_names_is_one_cluster(clusters):
    endings = [" - {} Post", " | {}", " - News - The {} Evening Herald - Marlow , OH", " – {} Radio 4", ""]
    sites = names(100)
    assert set(clusters(titles(*(HEADLINE + endings[n % 5].format(site) for n, site in enumerate(sites))))) == {0}


@pytest.mark.parametrize(
    "headlines",
    [
        (HEADLINE, f"BREAKING: {HEADLINE}", f"[Video] {HEADLINE}", HEADLINE.replace("back", "back the")),
        (
            "澜岬跨海地铁正式开通",
            "#澜岬跨海地铁正式开通#",
            "澜岬跨海地铁今日正式开通",
            "快讯：澜岬跨海地铁正式开通_澜岬网",
        ),
    ],
    ids=["English", "Chinese"],
)
def test_a_prefix_or_a_filler_word_splits_nothing(clusters, headlines):
    assert set(clusters(titles(*headlines))) == {0}


def test_a_snippet_that_repeats_the_headline_is_no_text(clusters):
    sites = ["Tarnwick Post", "Coast Wire", "The Marlow Evening Herald"]
    items = [{"title": f"{HEADLINE} - {site}", "text": f"{HEADLINE} {site}"} for site in sites]
    assert clusters([*items, {"title": "Bakery wins county prize for rye loaf - Coast Wire"}]) == [0, 0, 0, 1]


@pytest.mark.parametrize(
    "other",
    [HEADLINE.replace("brings", "never brings"), HEADLINE.replace("Oster", "Vellmouth")],
    ids=["denied", "place"],
)
def test_one_word_that_matters_splits_headlines(clusters, other):
    assert clusters(titles(HEADLINE, other)) == [0, 1]


@pytest.mark.parametrize("text", ["", "Hints, clues and the answer to today's puzzle, with a look at yesterday's."])
def test_a_serial_number_splits_instalments(clusters, text):
    days = [
        {"title": f"Word grid {840 + n} hints, clues and answers for March {n + 1}", "text": text} for n in range(12)
    ]
    assert clusters([day | {"published_at": START + n * DAY} for n, day in enumerate(days)]) == list(range(12))


@pytest.mark.parametrize("batch_size", [1, 500])
def test_an_alert_that_keeps_coming_is_not_hidden_behind_an_old_one(clusters, batch_size):
    alert = {"title": "Storm warning for the coast", "text": "Gales are expected tonight. Stay away from the shore."}
    times = [START + n * DAY // 4 for n in range(60)]
    found = clusters([alert | {"published_at": time, "source": "met.example"} for time in times], batch_size)
    assert found[:3] == [0, 0, 0]
    assert max(time - times[found.index(cluster)] for time, cluster in zip(times, found, strict=True)) < 7 * DAY


@pytest.mark.parametrize("title", ["Sign in", "Log in to your account | Coast Wire", "Just a moment...", "Weather"])
def test_a_generic_title_joins_nothing(clusters, title):
    assert clusters([{"title": title, "url": f"https://a.example/{n}"} for n in range(3)]) == [0, 1, 2]


def test_a_login_page_joins_nothing_but_a_report_under_its_title_does(clusters):
    pages = [{"title": "Sign in", "text": text} for text in (COOKIE_NOTICE, COOKIE_NOTICE, FERRY[1], FERRY[1])]
    assert clusters(pages) == [0, 1, 2, 2]


def test_a_page_is_one_article_however_it_is_retitled(clusters):
    first = {"title": "Ferry runs aground off Carrow Point", "text": "Coastguards are at the scene."}
    second = {"title": "All 140 passengers safe after ferry grounding", "text": "It was refloated at high tide."}
    urls = ["https://a.example/1?utm_source=rss", "http://www.a.example/1/", "https://a.example/1?page=2"]
    assert clusters([record | {"url": url} for record, url in zip((first, second, second), urls, strict=True)][:2]) == [
        0,
        0,
    ]
    assert clusters([first | {"url": urls[0]}, second | {"url": urls[2]}]) == [0, 1]


@pytest.mark.parametrize("batch_size", [1, 500])
def test_an_address_that_unrelated_items_carry_joins_none(clusters, batch_size):
    items = [{"title": title, "text": text[:120], "url": "https://a.example/latest"} for title, text in REPORTS]
    assert clusters(items, batch_size) == [0, 1, 2, 3]


@pytest.mark.parametrize("batch_size", [1, 500])
def test_a_notice_is_not_hidden_behind_another_days_article_that_it_shares_nothing_with(clusters, batch_size):
    notice = " ".join(names(70))  # Long enough for the samples alone to rule a pair out.
    first = {"title": "Ferry runs aground off Carrow Point", "text": FERRY[1]}
    second = {"title": "All 140 passengers safe after ferry grounding", "text": notice}
    records = [
        first | {"url": "https://a.example/1", "published_at": START},
        second | {"url": "https://a.example/1", "published_at": START + DAY // 2},
        second | {"url": "https://b.example/7", "published_at": START + DAY},
    ]
    assert clusters(records, batch_size) == [0, 0, 1]


def test_a_page_that_is_written_anew_each_day_is_new_news(clusters):
    days = [{"title": "Morning briefing for the coast", "text": text} for _, text in REPORTS]
    dated = [day | {"url": "https://a.example/briefing", "published_at": START + n * DAY} for n, day in enumerate(days)]
    assert clusters(dated) == [0, 1, 2, 3]


def on_two_days(first, second, slugs):
    return [
        item | {"url": f"https://a.example/2026/03/1{n}/{slug}", "source": "a.example", "published_at": START + n * DAY}
        for n, item, slug in zip((0, 2), (first, second), slugs, strict=True)
    ]


@pytest.mark.parametrize(
    ("slugs", "expected"),
    [
        (["night-trains-timetable-fares"] * 2, [0, 0]),
        (["night-trains-timetable-fares-17", "night-trains-timetable-fares-52"], [0, 1]),
        (["index.html"] * 2, [0, 1]),
    ],
)
def test_a_headline_that_comes_again_days_later_is_a_copy_if_it_keeps_its_slug(clusters, slugs, expected):
    assert clusters(on_two_days(*titles(HEADLINE, HEADLINE), slugs)) == expected


def test_the_days_of_a_show_that_keeps_its_slug_and_blurb_are_apart(clusters):
    blurb = "The day's news from the north coast in ten minutes, every weekday morning, wherever you get your podcasts."
    episodes = ({"title": title, "text": blurb} for title in (HEADLINE, "Bakery wins county prize for its rye loaf"))
    assert clusters(on_two_days(*episodes, ["coast-wire-morning-podcast"] * 2)) == [0, 1]


def test_a_backlog_keeps_apart_what_live_traffic_would(redis_url):
    feed = Feed(redis_url)
    notices = as_articles([{"id": id, "title": FERRY[0], "text": FERRY[1][:150]} for id in "abc"])
    feed.pipeline.apply(
        feed.pipeline.prepare(Batch(notices, [START, START + 60_000, START + 14 * DAY], START + 15 * DAY))
    )
    a, b, c = (result.cluster_id for result in feed.results("abc").values())
    assert a == b != c


@pytest.mark.parametrize("text", ["Yes", "Rates rise", "地震"])
def test_identical_texts_of_a_word_or_two_are_together(clusters, text):
    assert clusters([{"text": text}] * 3, batch_size=1) == [0, 0, 0]


def test_no_notice_of_a_template_is_hidden_behind_another_company_s(clusters):
    # Among this many names some share their 16-bit cells. The first are sent again, long after their buckets filled.
    form = "{} said its board declared a quarterly dividend of 12 cents a share, payable on April 15 to its holders."
    notices = [{"title": f"{name} declares quarterly dividend", "text": form.format(name)} for name in names(12_000)]
    assert clusters([*notices, *notices[100:110]]) == [*range(len(notices)), *range(100, 110)]


def test_a_footer_changes_nothing(clusters):
    price = "Sun Oil said it {} the price that it pays for crude by 50 cents a barrel, from today, to {} dollars."
    records = [
        *({"title": title, "text": text[:length]} for length in (300, 900) for title, text in REPORTS),
        {"title": "Sun cuts crude price", "text": price.format("cut", 17)},
        {"title": "Sun raises crude price", "text": price.format("raised", 18)},
    ]
    plain = clusters(records)
    assert clusters([record | {"text": f"{record['text']}\n{MOST_READ}"} for record in records]) == plain
    assert plain == [0, 1, 2, 3, 0, 1, 2, 3, 4, 5]


def test_episodes_under_one_blurb_are_apart(clusters):
    blurb = (
        "Tide Tables is the weekly podcast from Coast Wire about life and work on the north coast. Each episode, "
        "host Una Pell talks to the people who fish, farm, teach and build here, and asks what the next ten years "
        "will bring for their towns. New episodes come out on Mondays and are free on every podcast app. Members "
        "can listen a day early and without advertising, and their support pays for our reporting. Send questions "
        "and story ideas to the newsroom, and please leave a rating if you enjoy the show. "
    )
    episodes = ["the last mussel farm", "who will teach here next", "how to build on sand"]
    items = [{"title": f"Tide Tables podcast: {episode}", "text": blurb} for episode in episodes]
    assert clusters([item | {"published_at": START + 7 * n * DAY} for n, item in enumerate(items)]) == [0, 1, 2]


def test_one_word_of_two_long_headlines_does_not_make_one_page(clusters):
    headlines = [
        "Council approves harbour budget after long night debate over parking charges",
        "Teenage goalkeeper saves three penalties after injury scare during county final",
    ]
    assert clusters([{"title": title, "url": "https://a.example/live/1"} for title in headlines]) == [0, 1]
