import time
import uuid
from datetime import timedelta

import pytest

from newsfold.consumers.jobs import models, trainer
from newsfold.consumers.jobs.models import ModelJob, recenter
from newsfold.state.connection import connect
from newsfold.state.models import snapshots
from newsfold.state.models.lessons import expire_models, lesson_backlog
from newsfold.state.models.snapshots import revoke_lease
from newsfold.state.models.status import ModelStatus, model_status, topic_summaries
from newsfold.state.namespace import Namespace
from newsfold.stream.errors import NewsfoldError
from newsfold.stream.models.labels import Learner
from newsfold.stream.models.settings import ModelSettings
from tests.servers.redis_server import RedisServer
from tests.themes import Feeder, articles, mixed, theme_of, theme_words

MINUTE = 60_000


@pytest.fixture
def feeder(namespace):
    return Feeder(namespace, topics=3)


@pytest.fixture
def job(feeder):
    return ModelJob(feeder.namespace, feeder.settings)


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


def examples(count, seed=0):
    return mixed(count, range(3), seed, labelled=True)


def once_before(monkeypatch, owner, name, event):
    """Let `event` happen just before the next call of `owner.name`."""
    real = getattr(owner, name)

    def interrupted(*arguments):
        monkeypatch.setattr(owner, name, real)
        event()
        return real(*arguments)

    monkeypatch.setattr(owner, name, interrupted)


def stray_chunks(namespace):
    status = model_status(namespace)
    used = " ".join([status.topic_model, status.summaries, status.classifier, status.checkpoint]).encode().split()
    used += [page.split()[-1] for page in namespace.client.lrange(namespace.key("models:sample"), 0, -1)]
    return set(namespace.client.hkeys(namespace.key("models:chunks"))) ^ set(used)


def test_every_worker_answers_from_what_one_publishes(store_url, monkeypatch):
    monkeypatch.setattr(snapshots, "CHUNK_BYTES", 4096)
    namespace = Namespace(connect(store_url), uuid.uuid4().hex)
    feeder = Feeder(namespace, topics=3)
    feeder.feed(examples(90))

    report = ModelJob(namespace, feeder.settings).step(5)
    answers = Feeder(namespace).feed(articles(range(3), seed=1))

    assert (report.labels_learned, report.topics, report.published_at) == (90, 3, 5)
    assert report.accuracy > 0.9
    summaries = {summary.id: summary for summary in topic_summaries(namespace)}
    for theme, answer in enumerate(answers):
        assert answer.label == f"L{theme}"
        assert len(summaries[answer.topic_id].terms) == 10
        assert set(summaries[answer.topic_id].terms) <= set(theme_words(theme))
        assert set(map(theme_of, summaries[answer.topic_id].article_ids)) == {theme}
    expire_models(namespace, 1)
    assert topic_summaries(namespace) == []


def test_another_worker_takes_over_without_learning_anything_twice(namespace, feeder, job):
    other = ModelJob(namespace, feeder.settings)
    feeder.feed(examples(60))
    job.step(1)
    ids = {summary.id for summary in topic_summaries(namespace)}
    feeder.feed(examples(60, seed=1))
    assert other.step(MINUTE) is None

    revoke_lease(namespace)
    report = other.step(MINUTE)

    assert (report.labels_learned, report.examples, report.drift) == (60, 120, 0)
    assert {summary.id for summary in topic_summaries(namespace)} == ids
    assert job.step(2 * MINUTE) is other.step(2 * MINUTE) is None
    assert lesson_backlog(namespace) == 0


@pytest.mark.parametrize("moment", ["before staging", "after staging"])
def test_a_worker_that_lost_its_lease_publishes_nothing(namespace, feeder, job, monkeypatch, moment):
    feeder.feed(examples(30))
    if moment == "before staging":
        once_before(monkeypatch, trainer, "publish", lambda: revoke_lease(namespace))
    else:
        script = snapshots.PUBLISH
        monkeypatch.setattr(snapshots, "PUBLISH", lambda *call: (revoke_lease(namespace), script(*call))[1])

    assert job.step(1) is None
    assert model_status(namespace) == ModelStatus()

    monkeypatch.undo()
    assert job.step(2).examples == 30
    assert not stray_chunks(namespace)


def test_a_stalled_worker_cannot_replace_newer_topics(namespace, feeder, job, monkeypatch):
    feeder.feed(examples(60))
    once_before(monkeypatch, trainer, "recenter", lambda: recenter(namespace, ModelSettings(topics=2)))
    assert job.step(1).topics is None
    assert len(topic_summaries(namespace)) == 2


def test_long_work_keeps_the_lease(namespace, feeder, monkeypatch):
    monkeypatch.setattr(models, "RENEW_SECONDS", 0.01)
    key, job = namespace.key("lease:models"), ModelJob(namespace, feeder.settings)

    def await_renewal():
        namespace.client.persist(key)
        while namespace.client.pttl(key) < 0:
            time.sleep(0.01)

    feeder.feed(examples(30))
    once_before(monkeypatch, trainer, "recenter", await_renewal)
    assert job.step(1).topics == 3


@pytest.mark.parametrize("midway", [False, True])
def test_a_redis_that_rolls_back_is_followed(server, monkeypatch, midway):
    namespace = Namespace(connect(server.url))
    feeder, job = Feeder(namespace), ModelJob(namespace, ModelSettings())
    feeder.feed(examples(30))
    job.step(0)
    server.save()
    lost = articles([7] * 20, labelled=True)
    feeder.feed(lost)

    def roll_back():
        server.restart(kill=True)
        namespace.client.connection_pool.disconnect()

    if midway:
        once_before(monkeypatch, Learner, "learn", roll_back)
        assert job.step(MINUTE) is None
    else:
        job.step(MINUTE)
        assert feeder.feed(articles([7], seed=1))[0].label == "L7"
        roll_back()

    assert feeder.feed(articles([7], seed=1))[0].label in ("L0", "L1", "L2")
    feeder.feed(lost)
    assert job.step(2 * MINUTE).examples == 50


def test_an_emptied_redis_has_no_models(server):
    namespace = Namespace(connect(server.url))
    feeder, job = Feeder(namespace), ModelJob(namespace, ModelSettings())
    feeder.feed(examples(30))
    job.step(0)
    assert feeder.feed(articles([0]))[0].label == "L0"

    server.client.flushall()

    (answer,) = feeder.feed(articles([0], seed=1))
    assert answer.label is answer.topic_id is None
    feeder.feed(examples(10))
    assert job.step(MINUTE).examples == 10


def test_topics_come_early_and_then_on_schedule(feeder, job):
    def recenters(count, now):
        feeder.feed(mixed(count, range(3), seed=now))
        report = job.step(now)
        return bool(report and report.topics)

    assert [recenters(9, 1), recenters(1, 2), recenters(90, MINUTE)] == [False, True, True]
    assert [recenters(5, 10 * MINUTE), recenters(0, 11 * MINUTE), recenters(0, 99 * MINUTE)] == [False, True, False]


def test_the_sample_stays_bounded_and_topics_follow_the_news(namespace):
    feeder = Feeder(namespace, topics=2, topic_window=100, recenter_every=timedelta(seconds=1))
    job = ModelJob(namespace, feeder.settings)
    for minute in range(12):
        feeder.feed(mixed(40, [0, 1] if minute < 6 else [1, 2], seed=minute))
        job.step(minute * MINUTE)
        assert model_status(namespace).sampled < 140

    assert {theme_of(summary.article_ids[0]) for summary in topic_summaries(namespace)} == {1, 2}
    assert not stray_chunks(namespace)


def test_expiry_drops_old_articles_and_at_last_every_key(namespace, feeder, job):
    feeder.feed(mixed(30, range(3), seed=0), now=100)
    feeder.feed(mixed(30, range(3), seed=1), now=200)
    job.step(200)

    expire_models(namespace, 150)
    job.step(20 * MINUTE)
    assert {name.split("-")[1] for summary in topic_summaries(namespace) for name in summary.article_ids} == {"1"}

    expire_models(namespace, 200)
    assert namespace.client.keys(namespace.key("models:*")) == namespace.client.keys(namespace.key("lessons")) == []


def test_recenter_works_beside_a_service_and_keeps_its_settings(namespace, feeder, job):
    feeder.feed(examples(60))
    job.step(1)
    feeder.feed(examples(10, seed=1))

    report = recenter(namespace, ModelSettings())

    assert (report.topics, report.examples, report.drift) == (3, 70, 0)
    assert recenter(namespace, ModelSettings(t1=2, t2=1.9)).topics == 1
    feeder.feed(examples(10, seed=2))
    revoke_lease(namespace)
    assert job.step(MINUTE).examples == 80


def test_recenter_says_when_there_is_nothing_to_cluster(namespace):
    with pytest.raises(NewsfoldError, match="no articles"):
        recenter(namespace, ModelSettings())
