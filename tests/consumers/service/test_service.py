import json
import time

from kafka import KafkaAdminClient

from newsfold.state.models.status import model_status
from tests.deployment import Deployment, json_lines, newsfold
from tests.news import feed, grouped, report
from tests.servers.process import free_port, wait_until


def ids_of(records):
    return [record["id"] for record in records]


def admin(site):
    return KafkaAdminClient(bootstrap_servers=site.kafka.kafka)


def test_two_workers_give_every_article_a_result_that_matches_the_lookup(site):
    records, service = feed(1500), site.service("--workers", 2).start()
    newsfold("produce", "-", "--kafka", site.kafka.kafka, "--input-topic", site.topic, input=json_lines(records))
    site.settle(ids_of(records))
    assert grouped(site.lookup(ids_of(records))) == grouped({record["id"]: record["original"] for record in records})
    assert all(site.latest[record["id"]]["story_id"] for record in records)
    site.command("verify")

    wait_until(lambda: model_status(site.namespace).examples == len(records), "every label to be learned")
    before, seen = site.command("lookup", *ids_of(records)), len(site.results)
    site.send(records)
    wait_until(lambda: site.read() and len(site.results) >= seen + len(records), "the second delivery")
    assert {result["status"] for result in site.results[seen:]} == {"unchanged"}
    assert site.command("lookup", *ids_of(records)) == before

    wait_until(lambda: model_status(site.namespace).topics, "topics")
    site.send([report("late")])
    site.settle(["late"])
    assert site.latest["late"]["label"] and site.latest["late"]["topic_id"]
    assert model_status(site.namespace).examples == len(records)
    assert service.get("/healthz")[0] == 200
    assert service.stop() == 0
    assert "Traceback" not in service.log.read_text()


def test_bad_messages_are_set_aside_and_the_partition_moves_on(site):
    site.service("--copies-only").start()
    bad = [(b"k", b"\xff{"), (b"k", b'{"id": "empty"}'), (None, None), (b"k", b"[" * 100_000)]
    site.send_raw([*bad, (b"k", json.dumps(report("good")).encode())])
    site.settle(["good"])
    wait_until(lambda: len(site.messages(site.kafka.dead_letter_topic)) >= len(bad), "the dead letters")
    letters = site.messages(site.kafka.dead_letter_topic)
    assert sorted(((m.key, m.value) for m in letters), key=str) == sorted(bad, key=str)
    headers = [dict(letter.headers) for letter in letters if letter.key]
    assert len({found["offset"] for found in headers}) == 3
    assert all(found["reason"] and found["partition"].isdigit() for found in headers)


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
    with admin(site) as client:
        client.create_topics({(topic := site.topic + ".small"): {"num_partitions": 1, "replication_factor": 1}})
    records = [report("large", length=550_000), report("small")]
    done = newsfold(
        "produce", "-", "--kafka", site.kafka.kafka, "--input-topic", topic, input=json_lines(records), status=3
    )
    assert all(words in done.stderr for words in ("large", "max.message.bytes", "sent 1 ", "Rejected 1 of 2"))


def test_with_nowhere_to_keep_the_kernels_one_line_names_the_remedy(site, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    assert "NUMBA_CACHE_DIR" in newsfold("cluster", "-", input=json_lines([report("a")]), status=1).stderr
    assert "NUMBA_CACHE_DIR" in newsfold(*site.service().command()[1:], status=1, timeout=60).stderr


def test_too_many_dead_letters_stop_the_service_with_nothing_skipped(site):
    service = site.service("--copies-only").start()
    site.send_raw([(b"k", b'{"id": "x", "story": "no text"}')] * 300 + [(b"k", json.dumps(report("good")).encode())])
    assert "--max-dead-letters" in service.exit_message()
    assert site.lookup(["good"]) == {"good": None}
    site.service("--copies-only", "--max-dead-letters", 1).start()
    site.settle(["good"])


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


def test_a_rebuild_with_other_sketches_runs_beside_the_service_and_keeps_corrections(site, tmp_path, redis_url):
    records = [*feed(200), *(report(id, "one") for id in ("x", "y", "z"))]
    site.service("--copies-only").start()
    site.send(records)
    site.settle(ids_of(records))
    site.command("delete", "z")
    site.command("separate", "x", "y")
    with (
        Deployment(tmp_path, site.kafka.kafka, redis_url, site.topic) as rebuild,
        Deployment(tmp_path, site.kafka.kafka, redis_url, site.topic) as stranger,
    ):
        rebuild.service("--copies-only", "--bands", 16, "--corrections-from", site.name).start()
        stranger.service("--copies-only").start()
        site.send([report("live")])
        ids = [*ids_of(records), "live"]
        for deployment in (site, rebuild, stranger):
            deployment.settle(ids)
        assert grouped(rebuild.lookup(ids)) == grouped(site.lookup(ids))
        assert rebuild.lookup(["z"]) == {"z": None}
        assert frozenset("xyz") in grouped(stranger.lookup(ids))
        site.services[0].stop()
        site.command("drop", "--yes")
        assert not list(site.namespace.client.scan_iter(f"*{site.name}*"))
        rebuild.command("verify")


def test_one_message_on_an_idle_topic_is_handled_and_committed(site):
    site.service("--copies-only").start()
    time.sleep(3)  # Many fetches and checks come back empty.
    site.send([report("lone")])
    site.settle(["lone"])
    client = admin(site)

    def committed():
        offsets = client.list_group_offsets(site.kafka.group)[site.kafka.group]
        return sum(found.offset for part, found in offsets.items() if part.topic == site.topic)

    wait_until(lambda: committed() == 1, "the commit")
    client.close()


def test_start_latest_applies_to_the_first_run_alone(site):
    site.send([report("old")])
    site.service("--copies-only", "--start", "latest").start().stop()
    site.send([report("while down")])
    site.service("--copies-only", "--start", "latest").start()
    site.settle(["while down"])
    assert site.lookup(["old"]) == {"old": None}


def test_a_topic_that_was_made_again_stops_the_service_until_reset(site):
    service = site.service("--copies-only").start()
    site.send(feed(20))
    site.settle(ids_of(feed(20)))
    client = admin(site)
    client.delete_topics([site.topic])
    client.close()
    wait_until(lambda: not site.broker.topic_ids([site.topic]), "the deletion")
    with Deployment(site.folder, site.kafka.kafka, site.store_flags[1], site.topic) as producer:
        producer.send(records := feed(40, prefix="b"))
    message = service.exit_message()
    assert "deleted and made again" in message
    newsfold(*message.partition("run: newsfold ")[2].split(), *site.store_flags[:2])
    site.service("--copies-only").start()
    site.settle(ids_of(records))


def test_an_offset_that_kafka_no_longer_has_stops_the_service(site):
    site.service("--copies-only").start().stop()
    site.send(feed(40))
    client = admin(site)
    client.delete_records(site.broker.end_offsets([site.topic]))
    client.close()
    assert "newsfold reset" in newsfold("run", "--port", free_port(), "--copies-only", *site.flags, status=1).stderr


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
