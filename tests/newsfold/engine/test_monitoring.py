import random

import pytest

from newsfold import UsageError
from tests.consumers.copies.test_inquiries import NOTICE
from tests.harness import Feed
from tests.news import edited, report
from tests.newsfold.web.newsroom import events, filled, newsroom


def test_a_pickup_report_lists_all_of_a_cluster(store_url):
    feed, rng, own = Feed(store_url), random.Random(1), report("ours")
    copies = [
        edited(own, f"c{n}", rng) | {"url": f"https://paper{n}.example/1", "published_at": 1_700_000_000 - 60 * n}
        for n in range(70)
    ]
    feed.send([*copies, report("other")])
    *rows, ignored, rejected = feed.index.pickups([own, report("ignored"), {"colour": "red"}])
    assert [(row.id, row.pickup_id, row.source, row.url, row.pickups) for row in rows] == [
        ("ours", f"c{n}", f"paper{n}.example", f"https://paper{n}.example/1", 70) for n in reversed(range(70))
    ]
    assert [row.first for row in rows] == [True] + [False] * 69
    assert (ignored.id, ignored.pickups, ignored.pickup_id) == ("ignored", 0, None)
    assert "no title or text" in rejected.rejection
    assert len(feed.index.copies_of("c0").sources) == 70
    assert feed.index.lookup(["ours"]) == [None]


def test_a_deletion_among_the_records_takes_no_other_articles_pickups(redis_url):
    feed = Feed(redis_url)
    feed.send([report("copy", "one")])
    deletion, ours = feed.index.pickups([{"id": "gone", "__deleted": True}, report("ours", "one")])
    assert (deletion.pickup_id, ours.id, ours.pickup_id) == (None, "ours", "copy")
    assert "a deletion" in deletion.rejection


def test_no_list_takes_a_negative_limit_or_offset(redis_url):
    index = filled(redis_url, newsroom()).index
    [result] = index.lookup(["vote-1"])
    for ask in (
        lambda: index.copies_of(result.id, limit=-1),
        lambda: index.copies_in(result.cluster_id, offset=-1),
        lambda: index.most_copied(limit=-1),
        lambda: index.story(result.story_id, offset=-1),
        lambda: index.topics(-1),
        lambda: index.corrections(-1),
    ):
        with pytest.raises(UsageError, match="cannot be negative"):
            ask()


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (["2024-03-01T10:00Z", "2024-03-01T09:00Z", "2024-03-01T10:00Z"], "c1"),
        (["2024-03-01T10:00Z", "2024-03-01T10:00Z", "2024-03-01T11:00Z"], None),
        (["2024-03-01T10:00Z", "2024-03-01T11:00Z", None], None),
        ([None, None], None),
        (["2024-03-01", "2024-03-01T11:00Z"], None),
        (["2024-03-01T00:00:00+08:00", "2024-03-01T11:00+08:00"], None),
        (["2024-03-02", "2024-03-01"], "c1"),
    ],
    ids=str,
)
def test_nobody_is_called_first_unless_the_times_show_it(redis_url, times, first):
    feed = Feed(redis_url)
    feed.send([report(f"c{n}", "one", published_at=time) for n, time in enumerate(times)])
    for cluster in (feed.index.copies_of("c0"), *feed.index.most_copied().items):
        assert (cluster.first and cluster.first.id) == first
    rows = feed.index.pickups([report("one")])
    assert all(row.first is (first and row.pickup_id == first) for row in rows)


def test_a_date_alone_gets_no_time(redis_url):
    feed = Feed(redis_url)
    times = ["2024-03-01T00:00:00+08:00", "2024-03-02", "2024-03-03T00:00:00-05:00", "2024-03-04T16:00:00Z"]
    feed.send([report(f"c{n}", "one", published_at=time) for n, time in enumerate(times)])
    given = [row.published_at for row in feed.index.pickups([report("one")])]
    assert given == ["2024-03-01", "2024-03-02", "2024-03-03", "2024-03-04T16:00:00Z"]


def test_a_search_is_counted_and_grouped_by_story(redis_url):
    marked = {"flood-0", "flood-4", "strike-1", "strike-2", "strike-3", "strike-4", "memo-0"}
    feed = filled(redis_url, [r | {"title": r["title"] + " Erdoğan" * (r["id"] in marked)} for r in newsroom()])
    hits = feed.index.search("erdogan", limit=2)
    assert (hits.total, hits.story_count, hits.next_offset) == (7, 3, 2)
    assert [article.id for article in hits.items] == ["strike-4", "strike-3"]
    assert events(group.story for group in hits.stories) == ["strike", "flood"]
    assert [(group.total, len(group.newest)) for group in hits.stories] == [(4, 3), (2, 2)]
    assert feed.index.search("erdogan", offset=6).items[0].id == "memo-0"
    within = feed.index.search("erdogan", story=hits.stories[1].story.story_id)
    assert [article.id for article in within.items] == ["flood-4", "flood-0"]


def test_a_whole_id_or_a_url_names_its_thing_and_a_part_does_not(redis_url):
    feed = filled(redis_url, [*newsroom(), report("x-G7-x")])
    [result] = feed.index.lookup(["vote-1"])
    address = "HTTP://www.Paper1.example/vote/?utm_source=feed#top"
    for query in (" vote-1 ", result.cluster_id, "https://paper1.example/vote", address):
        hits = feed.index.search(query)
        assert (hits.named.kind, hits.named.id, [a.id for a in hits.items]) == ("article", "vote-1", ["vote-1"])
    hits = feed.index.search(result.story_id)
    assert (hits.named.kind, hits.named.id, hits.total) == ("story", result.story_id, 3)
    for query in ("G7", "https://paper1.example/vote?page=2", ""):
        assert (feed.index.search(query).total, feed.index.named(query)) == (0, None)


def test_a_recurring_notice_is_no_pickup_but_an_undated_paste_finds_an_old_archive(redis_url):
    feed, notice = Feed(redis_url), NOTICE | {"id": "notice"}
    feed.send([notice | {"published_at": "2020-03-01T10:00Z"}])
    later = notice | {"id": "later", "published_at": "2021-03-01T10:00Z"}
    assert [match.relation for match in feed.index.check(later).matches] == ["apart"]
    assert [row.pickup_id for row in feed.index.pickups([later, notice])] == [None, "notice"]
