import asyncio
import datetime
import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

import msgspec
import pandas
import polars
import pytest

import newsfold
from newsfold.state.verify.verify import findings
from tests import deployment
from tests.news import feed, grouped, report
from tests.servers.process import wait_until
from tests.themes import mixed, theme_of


def originals(records):
    return grouped({record["id"]: record["original"] for record in records})


def test_cluster_gives_what_the_command_prints():
    records = feed(1500)
    printed = deployment.newsfold("cluster", "-", input=deployment.json_lines(records)).lines
    assert msgspec.to_builtins(newsfold.cluster(iter(records))) == printed


def test_a_rejected_record_keeps_its_place_and_costs_no_other():
    records = [{"id": 1}, report("a"), None, report("b", "a"), {"id": "x", "text": {"a": 1}}]
    results = newsfold.cluster(records, copies_only=True)
    assert [(result.id, result.status) for result in results] == [
        ("1", "rejected"),
        ("a", "new"),
        ("", "rejected"),
        ("b", "new"),
        ("x", "rejected"),
    ]
    assert results[3].is_duplicate and "no title or text" in results[0].rejection


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_frame_comes_back_as_its_own_kind_with_result_columns(library):
    day = datetime.datetime(2026, 3, 2, tzinfo=datetime.UTC)
    records = [report("a", published_at=day), report("b", "a", published_at=day - datetime.timedelta(hours=1))]
    given = library.DataFrame([*records, {"id": "c", "title": None, "text": None, "published_at": None}])

    frame = newsfold.cluster(given, copies_only=True)

    assert type(frame) is type(given) and list(given.columns) == ["id", "title", "text", "published_at"]
    assert list(frame["status"]) == ["new", "new", "rejected"]
    assert list(frame["is_duplicate"]) == [False, True, False]
    assert list(frame["original_id"])[:2] == ["b", "b"]
    assert list(frame["newsfold_id"]) == ["a", "b", "c"]
    assert len(newsfold.cluster(given[:0], copies_only=True)) == 0


def test_a_pandas_index_is_kept_and_a_lazy_frame_is_collected():
    records = [report("a"), report("b", "a"), report("c")]
    with newsfold.open(copies_only=True) as index:
        frame = index.add(pandas.DataFrame(records, index=[7, 7, 3]))
        assert list(zip(frame.index, frame.is_duplicate, strict=True)) == [(7, False), (7, True), (3, False)]
        assert index.add(polars.LazyFrame(records))["status"].to_list() == ["unchanged"] * 3


def test_records_without_ids_are_different_articles_in_different_calls():
    with newsfold.open(copies_only=True) as index:
        [first], [second] = (index.add([{"text": report("a")["text"]}]) for _ in range(2))
    assert (second.status, second.shown_id) == ("new", first.id)


def test_an_empty_index_answers_and_stores_nothing(redis_url, namespace):
    with newsfold.open(redis=redis_url, namespace=namespace.name) as index:
        assert index.lookup(["a", 7]) == [None, None]
        assert index.check(report("a")).matches == []
        with pytest.raises(newsfold.NotFound):
            index.explain("a", "b")
        with pytest.raises(newsfold.Rejected):
            index.check({"id": "a"})
    assert not namespace.client.keys(f"*{namespace.name}*")


def test_add_learns_from_a_batch_before_it_returns_and_from_single_articles_meanwhile():
    with newsfold.open(topics=3) as index:
        taught = index.add(msgspec.to_builtins(mixed(90, range(3), labelled=True)))
        [guessed] = index.add(msgspec.to_builtins(mixed(1, [2], seed=1)))
    assert len({(theme_of(result.id), result.topic_id) for result in taught}) == 3
    assert guessed.label == "L2" and guessed.topic_id and guessed.story_id

    with newsfold.open() as index:
        ids = [index.add(record)[0].id for record in msgspec.to_builtins(mixed(30, range(3)))]
        wait_until(lambda: all(result.topic_id for result in index.lookup(ids)), "topics")


@pytest.mark.parametrize("copies_only", [True, False])
def test_threads_share_an_index(copies_only):
    records = feed(240)
    with newsfold.open(copies_only=copies_only) as index, ThreadPoolExecutor(8) as pool:

        def work(record):
            index.add([record])
            return index.lookup([record["id"]])[0] and record["id"] in [m.id for m in index.check(record).matches]

        assert all(pool.map(work, records))
        results = index.lookup(record["id"] for record in records)
        assert grouped({result.id: result.cluster_id for result in results}) == originals(records)
        with index.connected() as namespace:
            assert findings(namespace) == []


@pytest.mark.parametrize("closed", [True, False])
def test_an_index_that_is_closed_or_dropped_leaves_no_server_and_no_thread(closed):
    before, index = set(threading.enumerate()), newsfold.open()
    index.add(feed(20))
    socket = Path(unquote(index.url.removeprefix("unix://")))
    assert socket.exists()
    if closed:
        index.close()
        with pytest.raises(newsfold.UsageError, match="closed"):
            index.lookup(["a0"])
    del index
    gc.collect()
    assert not socket.parent.exists()
    wait_until(lambda: set(threading.enumerate()) <= before, "its threads to end")


def test_the_host_keeps_its_global_state():
    code = """
import gc, logging, os, random, signal, sys, warnings
def state():
    root, handlers = logging.getLogger(), [signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)]
    interpreter = gc.get_threshold(), gc.isenabled(), gc.get_freeze_count(), sys.getswitchinterval(), random.getstate()
    return root.handlers[:], root.level, handlers, interpreter, dict(os.environ), sys.path[:]
before = state()
import newsfold
records = [{"text": f"Harbour bridge {n}", "published_at": "2026-03-02", "label": "ab"[n % 2]} for n in range(20)]
newsfold.cluster(records)
with newsfold.open() as index:
    index.add(records)
assert state() == before
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_it_works_inside_an_event_loop_as_in_a_notebook():
    async def cell():
        return newsfold.cluster([report("a")], copies_only=True)

    assert asyncio.run(cell())[0].status == "new"


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"strictnes": "loose"}, "did you mean strictness"),
        ({"strictness": "lax"}, "--strictness"),
        ({"retention": 30}, "not a duration"),
        ({"min_pts": 1}, "--min-pts"),
        ({"state": 7}, "--state"),
        ({"state": "kept", "redis": "redis://localhost"}, "either"),
    ],
)
def test_a_wrong_setting_is_named(settings, said):
    with pytest.raises(newsfold.UsageError, match=said):
        newsfold.open(**settings)


def test_a_path_in_place_of_records_is_refused():
    with pytest.raises(newsfold.UsageError, match="mappings"):
        newsfold.cluster("articles.jsonl")


def test_a_server_that_is_not_there_is_unavailable(tmp_path):
    with pytest.raises(newsfold.Unavailable):
        newsfold.open(redis=f"unix://{tmp_path}/absent")


def test_dates_that_cannot_be_read_are_told_once(caplog):
    with newsfold.open(copies_only=True) as index:
        for id in "ab":
            index.add([report(id, published_at="the other day")])
    assert caplog.text.count("unreadable dates") == 1
