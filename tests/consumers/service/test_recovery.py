import os
import signal
import subprocess
import sys
import time

import pytest

from tests.deployment import Deployment
from tests.news import feed, report
from tests.servers.kafka_broker import KafkaBroker
from tests.servers.process import wait_until
from tests.servers.redis_cluster import RedisCluster


def test_a_rollback_under_an_idle_worker_is_refilled_and_keeps_corrections(fragile_site, own_redis):
    site, records = fragile_site, [*feed(300), *(report(id, "one") for id in "xyz")]
    ids = [record["id"] for record in records]
    service = site.service("--copies-only").start()
    site.send(records[:100])
    site.settle(ids[:100])
    own_redis.save()
    site.send(records[100:])
    site.settle(ids)
    site.command("delete", "z")
    site.command("separate", "x", "y")
    site.settle(ids)
    versions = {id: site.latest[id]["version"] for id in ids[100:]}
    own_redis.restart(kill=True)
    wait_until(lambda: all(site.read()[id]["version"] > version for id, version in versions.items()), "the replay")
    site.settle(ids)
    x, y, z = site.lookup(["x", "y", "z"]).values()
    assert x != y
    assert z is None
    assert service.metric('recoveries_total{cause="rollback"}') + service.metric(
        'recoveries_total{cause="redis_unavailable"}'
    )
    site.command("verify")


def test_a_published_result_that_the_replay_does_not_repeat_is_outranked(fragile_site, own_redis):
    site, whole = fragile_site, report("whole", length=200)
    [worker] = site.service("--copies-only").start().workers()
    site.send([whole])
    site.settle(["whole"])
    site.send([copy := whole | {"id": "copy"}])
    site.settle(["copy"])
    own_redis.save()
    # Not in any topic, so nothing will do it again.
    path = site.folder / "update.jsonl"
    path.write_text('{"id": "copy", "text": "Something else altogether."}')
    site.command("cluster", path, "--copies-only")
    wait_until(lambda: not site.read()["copy"]["is_duplicate"], "the update")
    wait_until(site.is_drained, "an empty outbox")
    # So quick that the worker never finds Redis away, and with no offset lost.
    os.kill(worker, signal.SIGSTOP)
    own_redis.restart(kill=True)
    os.kill(worker, signal.SIGCONT)
    wait_until(lambda: site.read()[copy["id"]]["is_duplicate"], "the correction", 30)


@pytest.mark.parametrize("limit", ["maxmemory", "--max-memory"])
def test_a_full_redis_pauses_the_service_until_there_is_room(fragile_site, own_redis, limit):
    site, client = fragile_site, own_redis.client
    service = site.service("--copies-only", *([limit, 20] if limit == "--max-memory" else [])).start()
    client.set("ballast", bytes(25 << 20))
    if limit == "maxmemory":
        client.config_set("maxmemory", "20mb")
    site.send(records := feed(100))
    wait_until(lambda: limit in service.get("/readyz")[1], "the pause")
    assert service.get("/readyz")[0] == 503
    assert service.get("/healthz")[0] == 200
    assert service.metric('paused{cause="redis_full"}') == 1
    client.delete("ballast")
    site.settle(record["id"] for record in records)
    wait_until(service.is_ready, "readiness")


def test_a_rebalance_during_a_slow_batch_loses_nothing(fragile_site, own_redis):
    site, records = fragile_site, feed(3000)
    first = site.service("--copies-only").start()
    second = site.service("--copies-only").start()
    own_redis.client.client_pause(4000)
    site.send(records)
    second.stop()
    second.start()
    site.settle(record["id"] for record in records)
    wait_until(lambda: first.is_ready() and second.is_ready(), "the group to settle")
    assert len(set(site.namespace.client.hvals(site.namespace.key("owners")))) == 2
    site.command("verify")


def thread_count(pid):
    listing = ["ps", "-M" if sys.platform == "darwin" else "-L", "-p", str(pid)]
    return len(subprocess.check_output(listing).splitlines())


def test_a_worker_that_restarts_while_kafka_is_down_says_so_and_leaks_nothing(tmp_path, redis_url):
    def fewest_threads():
        """Over two tries, each of which has a thread while it lasts."""
        return min(time.sleep(0.1) or thread_count(service.workers()[0]) for _ in range(70))

    with KafkaBroker(tmp_path / "kafka") as kafka, Deployment(tmp_path, kafka.address, redis_url) as site:
        service = site.service("--copies-only").start()
        kafka.kill()
        os.kill(service.workers()[0], signal.SIGKILL)
        wait_until(lambda: "cannot reach Kafka" in service.get("/readyz")[1], "the pause")
        earlier = fewest_threads()
        assert fewest_threads() <= earlier + 1  # The samples may all have fallen within a try.
        kafka.start()
        site.send([report("later")])
        site.settle(["later"])


def test_a_new_worker_does_without_the_cluster_node_that_the_service_was_given(tmp_path, kafka):
    with RedisCluster(tmp_path / "redis") as cluster, Deployment(tmp_path, kafka.address, cluster.url_of_all) as site:
        service = site.service("--copies-only", "--redis", cluster.primary_of("key").url).start()
        cluster.kill_primary("key")
        os.kill(service.workers()[0], signal.SIGKILL)
        site.send(records := feed(50))
        wait_until(lambda: len(site.read()) == len(records), "the results")


def test_a_worker_that_redis_keeps_waiting_says_so(fragile_site, own_redis):
    service = fragile_site.service("--copies-only").start()
    own_redis.freeze()
    wait_until(lambda: "Redis" in service.get("/readyz")[1], "the reason", 30)
    own_redis.thaw()
    wait_until(service.is_ready, "readiness")
