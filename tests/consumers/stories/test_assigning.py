import copy
import random
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis.exceptions import OutOfMemoryError

from newsfold.consumers.stories import assigning
from newsfold.state.connection import connect
from newsfold.state.namespace import Namespace
from newsfold.state.stories import log
from newsfold.state.stories.keeping import expire_stories, story_terms
from newsfold.stream.articles.article import Article
from newsfold.stream.stories.steps import DAY
from tests.events import NOW, Worker, partition, report
from tests.servers.redis_server import RedisServer

LAST_YEAR = NOW - 365 * DAY


@pytest.fixture
def store(store_url):
    return Namespace(connect(store_url), uuid.uuid4().hex)


def keys(namespace):
    return sorted(namespace.client.scan_iter(namespace.prefix + "*", count=1000))


def logged(namespace):
    return [namespace.client.xrange(namespace.key(f"stories:{lane}")) for lane in (0, 1)]


def others(count, first=1000, published_at=None):
    return [report(event, 0, published_at) for event in range(first, first + count)]


def expire(namespace, before):
    """How many steps it took."""
    return next(step for step in range(1, 1000) if not expire_stories(namespace, before))


class Interrupted(Namespace):
    """Runs `interruption` once, between placing a batch and appending it."""

    def __init__(self, namespace, interruption):
        super().__init__(copy.copy(namespace.client), namespace.name)
        interruptions = [interruption]

        def evalsha(sha, *arguments):
            if sha == log._APPEND._sha and interruptions:
                interruptions.pop()()
            return namespace.client.evalsha(sha, *arguments)

        self.client.evalsha = evalsha


@pytest.mark.parametrize("size", [1, 7, 2000])
def test_reports_of_one_event_share_a_story_whichever_worker_takes_them(store, size):
    events = random.Random(size).choices(range(30), k=120)
    articles, workers = [report(event, n) for n, event in enumerate(events)], [Worker(store), Worker(store)]
    batches = [articles[start : start + size] for start in range(0, len(articles), size)]
    found = [story for turn, batch in enumerate(batches) for story in workers[turn % 2].assign(*batch)]
    assert partition(found) == partition(events)


def test_workers_that_race_start_each_story_once(namespace):
    def work(number):
        worker = Worker(namespace)
        return [
            story for event in range(0, 200, 2) for story in worker.assign(*(report(event + n, number) for n in (0, 1)))
        ]

    with ThreadPoolExecutor(4) as pool:
        first, *rest = pool.map(work, range(4))
    assert len(set(first)) == 200
    assert rest == [first] * 3


def test_a_worker_that_overruns_its_turn_holds_nobody_up_and_places_its_batch_again(namespace, monkeypatch):
    monkeypatch.setattr(assigning, "TURN_MILLISECONDS", 20)
    rivals = []
    slow = Worker(Interrupted(namespace, lambda: rivals.extend(Worker(namespace).assign(report(1, 0)))))
    assert slow.assign(report(1, 1)) == rivals


def test_steps_that_never_reached_redis_are_forgotten(namespace):
    def fail():
        raise ConnectionError

    worker = Worker(Interrupted(namespace, fail))
    with pytest.raises(ConnectionError):
        worker.assign(report(1, 0))
    assert worker.assign(report(1, 1)) == Worker(namespace).assign(report(1, 2))


def test_a_repeated_batch_gets_the_same_stories_and_changes_nothing(namespace):
    batch, worker = [report(n % 20, n) for n in range(100)], Worker(namespace)
    first, log = worker.assign(*batch), logged(namespace)
    assert worker.assign(*batch) == Worker(namespace).assign(*batch) == first
    assert logged(namespace) == log


def test_a_copy_joins_without_moving_the_story_and_starts_one_if_it_must(namespace):
    worker = Worker(namespace)
    story, log = worker.assign(report(1, 0)), logged(namespace)
    assert worker.assign(report(1, 1), learn=False) == story
    assert logged(namespace) == log
    assert worker.assign(report(2, 0), learn=False) == worker.assign(report(2, 1)) != story


def test_ids_come_from_the_founding_article(namespace):
    elsewhere = Namespace(namespace.client, namespace.name + "-rebuilt")
    (story,) = Worker(namespace).assign(report(1))
    assert Worker(elsewhere).assign(report(2), report(1))[1] == story
    rewritten = Article(report(1).id, report(1).title, report(3).text)
    assert Worker(Namespace(namespace.client, namespace.name + "-other")).assign(rewritten) != [story]


def test_articles_without_words_get_a_story_each(namespace):
    found = Worker(namespace).assign(Article("a", "!"), Article("b", "!"), Article("c", "the"))
    assert len(set(found) - {None}) == 3


def test_a_restarted_worker_reads_a_long_log_in_parts(store):
    articles = others(6000)
    found = Worker(store, story_window=10_000).assign(*articles)
    later = Worker(store, story_window=10_000).assign(*(report(event, 1) for event in (1000, 4000, 6999)))
    assert later == [found[0], found[3000], found[5999]]


@pytest.mark.parametrize("written_since", [0, 1, 3])
def test_a_worker_follows_a_redis_that_rolled_back(namespace, written_since):
    client, worker = namespace.client, Worker(namespace)
    kept = worker.assign(report(1))
    saved = {key: client.dump(key) for key in keys(namespace)}
    lost = worker.assign(report(2))
    client.delete(*keys(namespace))
    for key, value in saved.items():
        client.restore(key, 0, value)
    rewritten = Worker(namespace).assign(*others(written_since))
    assert worker.assign(report(1, 1)) == kept
    assert worker.assign(*(report(1000 + n, 1) for n in range(written_since))) == rewritten
    assert worker.assign(report(2, 1)) == Worker(namespace).assign(report(2, 2)) != lost


@pytest.mark.parametrize("dropped", [["stories:0"], ["stories:log"], ["stories:0", "stories:log"]])
def test_a_worker_follows_a_redis_that_was_emptied(namespace, dropped):
    worker = Worker(namespace)
    lost = worker.assign(report(1), *others(5))[:1]
    namespace.client.delete(*map(namespace.key, dropped))
    assert worker.assign(report(1, 1)) == Worker(namespace).assign(report(1, 2)) != lost


def test_the_window_bounds_redis_and_closes_only_quiet_stories(namespace):
    worker, sleeper = Worker(namespace, story_window=1000), Worker(namespace, story_window=1000)
    quiet, busy = sleeper.assign(report(1), report(2))
    for turn in range(1, 11):
        assert worker.assign(report(2, turn), *others(299, 1000 * turn))[0] == busy
    assert len(logged(namespace)[0]) == 4
    later = sleeper.assign(report(1, 1), report(2, 20))
    assert later[0] != quiet
    assert later[1] == busy


def test_a_backfill_closes_no_live_story(namespace):
    worker = Worker(namespace, story_window=1000)
    live = worker.assign(report(1, 0, NOW))
    worker.assign(*others(3000, published_at=LAST_YEAR))
    assert worker.assign(report(1, 1, NOW)) == live


def test_a_late_article_joins_a_story_that_was_live(namespace):
    worker = Worker(namespace)
    assert worker.assign(report(1, 0, NOW)) == worker.assign(report(1, 1, NOW), now=NOW + 10 * DAY)


def test_news_that_recurs_is_a_story_each_time_in_any_order_of_arrival(namespace):
    years = [year for year in range(20) for _ in range(3)]
    random.Random(0).shuffle(years)
    worker, found = Worker(namespace, story_window=50_000), []
    for number, year in enumerate(years):
        found += worker.assign(report(1, number, LAST_YEAR - 360 * year * DAY))
        worker.assign(*others(250, 1000 * (number + 1), LAST_YEAR))
    assert partition(found) == partition(years)


def test_days_count_for_little_in_a_quiet_feed(namespace):
    worker = Worker(namespace)
    assert worker.assign(report(1, 0, NOW - 20 * DAY)) == worker.assign(report(1, 1, NOW - 6 * DAY))


def test_short_reports_from_one_template_are_different_stories(namespace):
    template = "{0} Corp sets quarterly dividend. {0} qtly div {1} cts vs {1} cts prior, payable April, record March"
    notices = [Article(str(n), text=template.format(f"firm{n}", n + 10)) for n in range(300)]
    found = Worker(namespace).assign(*notices, *others(700))[:300]
    assert max(map(found.count, found)) <= 3


def test_a_stream_of_one_event_is_one_story(namespace):
    found = Worker(namespace).assign(*(report(1, n) for n in range(40)))
    assert found.count(found[0]) >= 38


def test_a_story_of_several_articles_is_named_by_their_shared_words(store):
    worker = Worker(store)
    reports = ["甘肃积石山发生地震，救援队伍赶赴灾区", "积石山地震：甘肃启动救援"]
    story, same, alone = worker.assign(*(Article(text, text) for text in reports), report(1))
    named, unnamed = story_terms(store, [story, alone])
    assert story == same
    assert set(named[:4]) == {"甘肃", "积石山", "地震", "救援"}
    assert unnamed == story_terms(store, []) == []


def test_expiry_goes_by_last_arrival_and_leaves_nothing(store):
    worker = Worker(store)
    old, _, kept, _ = worker.assign(report(1, 0), report(1, 1), report(2, 0), report(2, 1), now=NOW)
    worker.assign(report(2, 2), report(3, 0, LAST_YEAR), now=NOW + 10)
    expire(store, NOW + 10)
    assert [bool(terms) for terms in story_terms(store, [old, kept])] == [False, True]
    again = worker.assign(report(1, 2), report(2, 3), now=NOW + 20)
    assert again[0] != old
    assert again[1] == kept
    expire(store, NOW + 21)
    assert keys(store) == []
    assert worker.assign(report(2, 4), now=NOW + 30) != [kept]


def test_expiry_spares_the_frequencies_of_a_first_batch_in_flight(namespace):
    def expire_meanwhile():
        expire(namespace, 1)

    Worker(Interrupted(namespace, expire_meanwhile)).assign(*others(20))
    assert namespace.client.exists(namespace.key("frequencies:languages"))


def test_a_full_redis_refuses_stories_and_expires_them_in_bounded_steps(tmp_path):
    with RedisServer(tmp_path) as server:
        namespace = Namespace(connect(server.url))
        worker = Worker(namespace)
        worker.assign(*(report(n // 2, n) for n in range(2400)))
        namespace.client.config_set("maxmemory", 1)
        with pytest.raises(OutOfMemoryError):
            worker.assign(report(1, 9), learn=False)
        assert expire(namespace, NOW + 1) > 1
        assert keys(namespace) == []


def test_listing_and_expiry_load_no_array_library():
    check = "import sys, newsfold.state.stories.keeping; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
