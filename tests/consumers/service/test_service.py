import json
import time
from collections import Counter

import httpx

from newsfold.state.models.status import model_status
from newsfold.state.models.waiting import Waiting
from tests.deployment import ids_of, json_lines, newsfold
from tests.news import feed, grouped, report
from tests.servers.process import free_port, wait_until


def test_two_workers_give_every_article_a_result_that_matches_the_lookup(site):
    records, service = feed(1500), site.service("--workers", 2).start()
    newsfold("produce", "-", "--kafka", site.kafka.kafka, "--input-topic", site.topic, input=json_lines(records))
    site.settle(ids_of(records))
    assert grouped(site.lookup(ids_of(records))) == grouped({record["id"]: record["original"] for record in records})
    assert all(site.latest[record["id"]]["story_id"] for record in records)
    site.command("verify")

    wait_until(lambda: model_status(site.namespace).examples == len(records), "every label to be learned")
    # An article with none of an early model's words rightly stays without a topic, and these words are random.
    waiting = Waiting(site.namespace, "topics")
    wait_until(lambda: model_status(site.namespace).topics and not waiting.count(), "the first articles' topics")
    topics = {line["id"]: line["topic_id"] for line in site.command("lookup", *ids_of(records))}
    assert any(topics.values())
    wait_until(lambda: {id: result["topic_id"] for id, result in site.read().items()} == topics, "their results")

    def places():  # Stories may still merge.
        return [
            (line["cluster_id"], line["topic_id"], line["label"]) for line in site.command("lookup", *ids_of(records))
        ]

    def statuses():
        return site.read() and Counter(result["status"] for result in site.results)

    before = places()
    site.send(records)
    wait_until(lambda: statuses()["unchanged"] >= len(records), "the second delivery")
    assert statuses().keys() <= {"new", "moved", "unchanged"}
    assert places() == before

    site.send([report("late", length=500)])
    site.settle(["late"])
    assert site.latest["late"]["label"] and site.latest["late"]["topic_id"]
    assert model_status(site.namespace).examples == len(records)
    assert service.get("/healthz")[0] == 200
    assert service.stop() == 0
    assert "Traceback" not in service.log.read_text()


def test_one_mapping_serves_produce_and_run_and_odd_ids_come_back_exactly(site):
    mapping = ["--field", "text=content.body", "--field", "id=slug"]
    ids = ["007", "a/b?c", "{x}", "新闻 1", 1234567890123456789]
    records = [{"slug": id, "content": {"body": report(id)["text"]}} for id in ids]
    site.service("--copies-only", *mapping).start()
    target = ["--kafka", site.kafka.kafka, "--input-topic", site.topic]
    newsfold("produce", "-", *target, *mapping, input=json_lines(records))
    site.send_raw([(None, json.dumps(records[0] | {"slug": "direct"}).encode())])
    site.settle([*map(str, ids), "direct"])
    assert {m.key.decode() for m in site.messages(site.kafka.results_topic)} == {*map(str, ids), "direct"}


def test_the_largest_article_gets_through_a_topic_that_newsfold_made(site):
    site.service("--copies-only").start()
    target = ["--kafka", site.kafka.kafka, "--input-topic", site.topic]
    newsfold("produce", "-", *target, input=json_lines([report("large", length=550_000)]))
    site.settle(["large"])


def test_an_article_too_large_for_the_operators_topic_is_rejected_alone(site):
    with site.admin() as client:
        client.create_topics({(topic := site.topic + ".small"): {"num_partitions": 1, "replication_factor": 1}})
    records = [report("large", length=550_000), report("small")]
    done = newsfold(
        "produce", "-", "--kafka", site.kafka.kafka, "--input-topic", topic, input=json_lines(records), status=3
    )
    assert all(words in done.stderr for words in ("large", "max.message.bytes", "sent 1 ", "Rejected 1 of 2"))


def test_with_nowhere_to_keep_the_kernels_one_line_names_the_remedy(site, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "/dev/null/kernels")
    assert "NUMBA_CACHE_DIR" in newsfold("cluster", "-", input=json_lines([report("a")]), status=1).stderr
    assert "NUMBA_CACHE_DIR" in newsfold(*site.service().command()[1:], status=1, timeout=60).stderr


def test_tombstones_and_commands_reach_the_topics(site):
    site.service("--copies-only").start()
    site.send([report(id, "one") for id in ("a", "b", "c", "007")])
    site.settle(["a", "b", "c", "007"])
    site.send_raw([(b"a", None)])
    site.settle(["a"])
    site.command("delete", "007")
    site.command("separate", "b", "c")
    site.settle(["a", "b", "c", "007"])
    assert site.latest["a"]["status"] == site.latest["007"]["status"] == "deleted"
    wait_until(lambda: not site.read()["b"]["is_duplicate"] and not site.latest["c"]["is_duplicate"], "both to show")
    assert site.latest["b"]["cluster_id"] != site.latest["c"]["cluster_id"]
    wait_until(lambda: any(b'"split"' in m.value for m in site.messages(site.kafka.events_topic)), "the split event")


def test_one_message_on_an_idle_topic_is_handled_and_committed(site):
    site.service("--copies-only").start()
    time.sleep(3)  # Many fetches and checks come back empty.
    site.send([report("lone")])
    site.settle(["lone"])
    wait_until(lambda: sum(site.broker.committed(site.kafka.group).values()) == 1, "the commit")


def test_posted_articles_go_through_the_input_topic(site):
    service = site.service("--copies-only", "--write-token", "pen").start()
    records = [report("a", "one"), report("b", "one"), report("a", "one")]
    headers = {"Authorization": "Bearer pen"}
    reply = httpx.post(
        f"http://{service.address}/v1/articles", json=records, headers=headers, timeout=60, trust_env=False
    )
    assert [(result["id"], result["status"]) for result in reply.json()["items"]] == [
        ("a", "new"),
        ("b", "new"),
        ("a", "unchanged"),
    ]
    assert sum(site.broker.end_offsets([site.topic]).values()) == len(records)


def test_each_changed_story_is_published_and_an_emptied_one_withdrawn(site):
    def stories():
        return {m.key.decode(): m.value and json.loads(m.value) for m in site.messages(f"stories.{site.name}")}

    site.service("--stories-topic", "stories").start()
    site.send([report("a", "one"), report("b", "one"), report("other")])
    site.settle(["a", "b", "other"])
    kept, emptied = (site.latest[id]["story_id"] for id in ("a", "other"))
    wait_until(lambda: stories().keys() >= {kept, emptied}, "both stories")
    site.send_raw([(b"other", None)])
    wait_until(lambda: stories()[emptied] is None, "the tombstone")
    assert stories()[kept]["story_id"] == kept


def test_an_unreachable_server_is_one_line(kafka, redis_url):
    nowhere = f"127.0.0.1:{free_port()}"
    for kafka_address, redis, named in (
        (nowhere, redis_url, "Kafka"),
        (kafka.address, f"redis://:pw@{nowhere}", "Redis"),
    ):
        flags = ["--kafka", kafka_address, "--redis", redis, "--namespace", "unreachable", "--port", free_port()]
        [line] = newsfold("run", *flags, status=1).stderr.splitlines()
        assert f"cannot reach {named} at {nowhere}" in line
        assert "pw" not in line
