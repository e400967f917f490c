import numpy as np

from newsfold.stream.articles.article import Article
from newsfold.stream.stories.steps import DAY, STEP, UNIT
from newsfold.stream.text.counting import FEATURE_BITS
from tests.events import NOW, SEGMENTER, Worker, partition, report, telling

YEAR = 365 * DAY


def archive(first=1000):
    return [report(event, 0, NOW - 5 * YEAR + event * DAY // 10) for event in range(first, first + 20)]


def loosely_alike(published_at=None):
    """Near enough if they are news of one day."""
    return [
        Article(
            part,
            text=telling(part, *"abc", *(part * n for n in range(1, 4)))["text"],
            published_at=published_at,
            language="en",
        )
        for part in "xy"
    ]


def test_undated_articles_of_an_archive_are_not_news_of_one_day(namespace):
    Worker(namespace).assign(*archive())
    assert partition(Worker(namespace).assign(*loosely_alike())) == [0, 1]


def test_undated_articles_of_a_live_feed_are_todays_whatever_odd_dates_it_has(namespace):
    worker = Worker(namespace)
    worker.assign(*archive(), *(report(event, 0, NOW) for event in range(5)), report(6, 0, NOW + 50 * YEAR))
    assert partition(worker.assign(*loosely_alike())) == [0, 0]


def test_one_odd_date_makes_no_archive_of_an_undated_feed(namespace):
    assert partition(Worker(namespace).assign(*loosely_alike(), report(1, 0, 0))) == [0, 0, 2]


def test_an_undated_or_future_dated_article_joins_its_event_in_an_archive_and_leaves_its_date(namespace):
    worker, then = Worker(namespace), NOW - 4 * YEAR
    worker.assign(*archive())
    dates = [then, None, NOW + 50 * YEAR, then + DAY, then + 2 * YEAR]
    articles = [
        Article(id, text=telling(id, *"abc")["text"], published_at=date)
        for id, date in zip("vwxyz", dates, strict=True)
    ]
    found = [story for article in articles for story in worker.assign(article)]
    assert partition(found) == [0, 0, 0, 0, 4]


def test_a_story_of_format_1_goes_on_taking_articles(namespace):
    """Its centroid has whole words where there are stems now, and its step has no traits."""
    headline = "Earthquake flattens mountain villages, rescuers searching rubble overnight"
    features = SEGMENTER.read([Article("", headline)]).counts.indices
    step = np.zeros(1, STEP.descr[:7])
    step["story"], step["article"], step["day"], step["size"] = 0xABC, 1, NOW / DAY, 1
    step["keywords"][0, : len(features)] = int(UNIT / len(features) ** 0.5) << FEATURE_BITS | features.astype("u4")
    namespace.client.xadd(
        namespace.key("stories:0"), {"follows": "0-0", "arrived_at": NOW, "steps": step.tobytes()}, "1-7"
    )
    namespace.client.hset(namespace.key("stories:log"), "last0", "1-7")
    for text in ("Rescuers searching mountain villages after earthquake", "Earthquake: rubble in mountain villages"):
        assert Worker(namespace).assign(Article(text, text, published_at=NOW)) == ["s0000000000000abc"]
