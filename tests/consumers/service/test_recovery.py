import os
import signal

import pytest

from tests.news import feed, report
from tests.servers.process import wait_until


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


def test_an_emptied_redis_is_rebuilt_from_kafka(fragile_site, own_redis):
    site, records = fragile_site, feed(100)
    ids = [record["id"] for record in records]
    site.service().start()
    site.send(records)
    site.settle(ids)
    own_redis.client.flushall()
    site.settle(ids)
    site.command("verify")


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
