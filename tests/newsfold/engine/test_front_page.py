from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest

import newsfold
from newsfold.state.catalog import trends
from tests.harness import START
from tests.newsfold.web.newsroom import END, events, filled, newsroom, send, write_up
from tests.state.formats.snapshot import FOLDER, load

TODAY = datetime.fromtimestamp(START / 1000, UTC)


@pytest.fixture(scope="module")
def index(redis_url):
    return filled(redis_url, newsroom()).index


def trending(index):
    stories = index.stories("growth")
    return list(zip(events(stories), (story.growth for story in stories), strict=True))


def test_a_story_is_ready_to_render(index):
    flood, *_, memo = index.stories()
    central = next(record for record in newsroom() if record["id"] == flood.article_id)
    assert (flood.headline, flood.url, flood.source) == (central["title"], central["url"], central["source"])
    assert (flood.size, flood.source_count, flood.label, flood.language) == (6, 2, "weather", "en")
    assert (flood.first_published, flood.last_published) == ("2020-05-05T08:30:00Z", "2020-05-05T13:30:00Z")
    assert [article.id for article in flood.newest] == ["flood-5", "flood-4", "flood-3"]
    assert (memo.first_published, memo.last_published) == (None, None)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({}, "flood strike vote memo"),
        ({"sort": "sources"}, "strike vote flood memo"),
        ({"sort": "growth"}, "vote strike"),
        ({"sort": "latest"}, "vote strike flood memo"),
        ({"sort": "growth", "language": "EN"}, "strike flood memo"),
        ({"limit": 2, "offset": 1}, "strike vote"),
        ({"limit": 0}, ""),
        ({"q": "Floods"}, "flood"),
        ({"q": "flood strike"}, ""),
        ({"label": "labour"}, "strike memo"),
        ({"label": "absent"}, ""),
        ({"source": "PAPER2"}, "strike vote"),
        ({"min_sources": 3}, "strike vote"),
        ({"since": "2020-05-08"}, "strike vote"),
        ({"since": END}, "vote"),
        ({"until": date(2020, 5, 8)}, "flood strike"),
        ({"since": "2020-05-08T20:00 08:00", "until": "2020-05-09T00:00Z"}, "strike"),
        ({"since": "24h"}, ""),
        ({"label": "labour", "min_sources": 2, "q": "strike"}, "strike"),
    ],
    ids=str,
)
def test_stories_are_ranked_and_filtered(index, asked, expected):
    assert events(index.stories(**asked)) == expected.split()


@pytest.mark.parametrize("asked", [{"sort": "loudness"}, {"since": "soon"}, {"offset": -1}], ids=str)
def test_a_wrong_filter_is_refused(index, asked):
    with pytest.raises(newsfold.UsageError, match=next(iter(asked))):
        index.stories(**asked)


def test_the_headline_is_the_most_central_and_not_the_earliest_or_most_copied(redis_url):
    titles = [
        "Mayor comes out swinging ahead of a big week",
        "Harbour bridge closed after barge crash",
        "Barge crash closes harbour bridge for a week",
        "Engineers inspect bridge struck by barge",
        "Commuters stranded as harbour crossing shuts",
    ]
    records = [
        write_up("bridge", number, 9 - number, title=title, language="en") for number, title in enumerate(titles)
    ]
    [story] = filled(redis_url, [*records, records[0] | {"id": "bridge-copy"}]).index.stories()
    assert story.headline == story.headlines[0] in titles[1:3]


@pytest.mark.parametrize("when", [None, TODAY, TODAY + timedelta(hours=5), TODAY + timedelta(days=900)], ids=str)
@pytest.mark.parametrize("event", ["flood", "vote", "other"])
def test_one_odd_date_changes_no_trend_and_neither_does_deleting_it(redis_url, event, when):
    feed = filled(redis_url, newsroom())
    assert trending(feed.index) == [("vote", 3), ("strike", 2)]
    send(feed, [odd := write_up(event, 9, published_at=when and when.isoformat())])
    assert trending(feed.index) == [("vote", 3), ("strike", 2)]
    feed.delete([odd["id"]])
    assert trending(feed.index) == [("vote", 3), ("strike", 2)]


def test_deleting_the_latest_news_moves_the_period_back(redis_url):
    feed = filled(redis_url, newsroom())
    feed.delete([f"vote-{number}" for number in range(3)])
    assert trending(feed.index) == [("strike", 5)]


def test_in_a_live_or_undated_feed_an_article_is_news_when_it_arrives(redis_url):
    undated = [write_up("memo", number) for number in range(3)]
    live = [write_up("vote", n, published_at=(TODAY - timedelta(hours=n + 1)).isoformat()) for n in range(2)]
    assert trending(filled(redis_url, undated + live).index) == [("memo", 3), ("vote", 2)]
    assert trending(filled(redis_url, [*undated, write_up("memo", 9, 0)]).index) == [("memo", 3)]


def test_a_storys_reports_are_in_order_of_first_publication_and_a_merged_id_leads_on(redis_url):
    late, early = write_up("vote", 0, 1), write_up("vote", 1, 5)
    original = late | {"id": "vote-original", "published_at": "2020-05-09T01:00:00Z"}
    index = filled(redis_url, [write_up("vote", 2), late, early, original, write_up("memo", 0, 3)]).index
    vote, memo = (story.story_id for story in index.stories())
    index.merge_stories(vote, memo)
    story = index.story(memo)
    assert (story.story_id, story.size) == (vote, 5)
    assert [(report.shown.id, report.earliest.id) for report in story.clusters.items] == [
        ("vote-0", "vote-original"),
        *((id, id) for id in ("vote-1", "memo-0", "vote-2")),
    ]


def test_what_format_1_stored_is_listed_and_searched_beside_what_follows(tmp_path):
    kept = load(FOLDER / "format-1.msgpack.xz")
    with newsfold.open(state=tmp_path / "state", namespace="kept") as index:
        with index.connected() as namespace:
            for command in kept.commands:
                namespace.client.execute_command(*command)
        sizes = Counter(result["story_id"] for result in kept.results.values())
        assert {story.story_id: story.size for story in index.stories() if story.headline} == sizes
        record = kept.records[0]
        before = {article.id for article in index.search(record["title"]).items}
        index.add([record | {"id": "later"}])
        assert {article.id for article in index.search(record["title"]).items} == before | {record["id"], "later"}
        assert record["id"] in before


def test_in_a_large_archive_not_even_a_slightly_later_article_moves_the_period(redis_url, monkeypatch):
    monkeypatch.setattr(trends, "ARTICLES_PER_SUPPORT", 4)
    feed = filled(redis_url, newsroom())
    send(feed, [write_up("flood", 9, -20)])
    assert {"vote", "strike"} <= set(events(feed.index.stories("growth")))
