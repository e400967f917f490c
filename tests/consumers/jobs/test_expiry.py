import itertools
import random
import threading
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest

from newsfold.consumers.corrections.apply import retract
from newsfold.consumers.corrections.copies import separate
from newsfold.consumers.jobs import background
from newsfold.consumers.jobs.models import ModelJob
from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.consumers.pipeline import pipeline as pipelines
from newsfold.consumers.registry.settings import RegistrySettings
from newsfold.consumers.service.settings import Plan, ServiceSettings
from newsfold.state.connection import primaries
from newsfold.state.retention.retention import ArrivalList, retention
from newsfold.state.verify.verify import findings
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.models.settings import ModelSettings
from tests.harness import Feed, Subscriber, recipe
from tests.news import edited, feed, report
from tests.plane import Plane, point
from tests.servers.process import wait_until
from tests.servers.redis_server import RedisServer


def key_names(store):
    found = (
        key for server in primaries(store.namespace.client) for key in server.scan_iter(f"*{store.namespace.name}*")
    )
    return {key.decode().partition("}:")[2] for key in found}


def test_no_trace_is_left_once_all_has_expired(store_url, monkeypatch):
    store = Feed(store_url, copies_only=False, shards=2)
    store.send([{name: value for name, value in record.items() if name != "label"} for record in feed(300)])
    store.send([report("x"), report("y", "x"), report("z"), report("changed")])
    store.send([report("changed", "x")])
    job = ModelJob(store.namespace, ModelSettings())
    assert job.step(store.now).topics
    job.release()
    separate(store.namespace, "x", "y", store.now)
    retract(store.pipeline, ["z"], store.now)
    with monkeypatch.context() as crash:
        crash.setattr(pipelines, "commit", lambda *arguments: None)
        store.send([report("never linked", "x")])
    store.send([report("waits for it", "x")])
    assert store.expire(store.now + 1) == 304
    assert key_names(store) <= {"meta", "lessons", "models:state", "lease:models"}


def test_a_feed_that_never_rests_does_not_keep_expiry_from_the_index(redis_url, monkeypatch):
    plane, numbers = Plane(redis_url, retention=timedelta(seconds=1)), itertools.count()
    plane.send([point("first", -5)])
    first, done = plane.now, threading.Event()

    def now_with_another_batch_due():
        plane.send([point(f"p{(number := next(numbers))}", 5 * number)])
        return plane.now + 1000

    monkeypatch.setattr(background, "now", now_with_another_batch_due)
    settings = KafkaSettings(), InputSettings(), RegistrySettings(), ServiceSettings()
    plan = Plan(redis_url, plane.namespace.name, *settings, recipe(), timedelta(seconds=1))
    with closing(background.Background(plan, None, lambda: plane.pipeline, done.is_set)), ExitStack() as stack:
        stack.callback(done.set)
        wait_until(
            lambda: not ArrivalList(plane.namespace, plane.pipeline.shards[0]).due(first), "the shard's sweep", 10
        )


def test_a_changed_text_is_kept_from_its_own_arrival(store_url):
    plane = Plane(store_url)
    plane.send([point("rewritten", 0), point("relabelled", 5)])
    first = plane.now
    plane.send([point("rewritten", 9), point("relabelled", 5, label="x")])
    plane.expire(first)
    assert plane.groups(["rewritten", "relabelled"]) == {"rewritten"}
    plane.assert_sound()


def test_a_separation_lasts_as_long_as_its_articles(store_url):
    plane = Plane(store_url)
    plane.send([point("a", 0), point("b", 0.5)])
    separate(plane.namespace, "a", "b", separated_at := plane.now)
    plane.send([point("a", 0.1), point("b", 0.4)])
    plane.expire(separated_at)
    plane.send([point("c", 0.3)])
    assert len(plane.groups("abc")) == 2


def test_leaving_the_retention_out_keeps_the_last_one_given(store_url):
    store = Feed(store_url, retention=timedelta(days=365))
    assert retention(Feed(store_url, store.namespace.name).namespace) == timedelta(days=365)
    assert retention(Feed(store_url).namespace) is None


def test_ten_thousand_copies_stay_one_cluster_as_some_expire_and_others_are_deleted(redis_url):
    store, rng, original = Feed(redis_url), random.Random(0), report("original", length=300)
    copies = [edited(original, f"copy{n}", rng) for n in range(10_001)]
    store.send(copies[:100])
    oldest = store.now
    store.send(copies[100:-1])
    subscriber, whole = Subscriber(store), store.results(["copy0"])["copy0"].cluster_id
    assert store.expire(oldest) == 100
    assert subscriber.read() == []
    store.delete([f"copy{n}" for n in (*range(5000, 5050), *range(9950, 10_000))])
    store.send(copies[-1:])
    [late] = store.results(["copy10000"]).values()
    assert (late.cluster_id, late.cluster_size, late.shown_id) == (whole, 9801, "copy100")
    assert findings(store.namespace) == []


def test_deleting_a_thousand_articles_takes_a_few_round_trips(redis_url, monkeypatch):
    store, records, commands = Feed(redis_url), feed(1000), []
    store.send(records)
    execute = store.namespace.client.execute_command
    monkeypatch.setattr(
        store.namespace.client, "execute_command", lambda *a, **k: commands.append(a) or execute(*a, **k)
    )
    assert len(retract(store.pipeline, [record["id"] for record in records], store.now)) == 1000
    assert len(commands) < 60


@pytest.mark.parametrize("full", [False, True])
def test_memory_levels_off_and_expiry_works_on_a_full_redis(tmp_path, full):
    with RedisServer(tmp_path) as server:
        store, used = Feed(server.url, copies_only=False), []
        for period in range(5):
            start = store.now
            store.send([record | {"label": None} for record in feed(600, period, f"{period}-")], batch_size=200)
            ModelJob(store.namespace, ModelSettings()).run_now(store.now)
            server.client.config_set("maxmemory", int(full))
            assert store.expire(start) == (600 if period else 0)
            server.client.config_set("maxmemory", 0)
            used.append(sum(server.client.memory_usage(key, samples=0) for key in server.client.scan_iter()))
        assert used[-1] < 1.1 * used[1]
