import json

from kafka import KafkaProducer

from newsfold.state.layout import existing_layout
from tests.deployment import ids_of
from tests.news import feed, grouped, report
from tests.servers.process import wait_until


def test_a_rebuild_with_other_sketches_runs_beside_the_service_and_keeps_corrections(site):
    records = [*feed(200), *(report(id, "one") for id in ("x", "y", "z"))]
    site.service("--copies-only").start()
    site.send(records)
    site.settle(ids_of(records))
    site.command("delete", "z")
    site.command("separate", "x", "y")
    with site.neighbour() as rebuild, site.neighbour() as stranger:
        rebuild.service("--copies-only", "--bands", 24, "--corrections-from", site.name).start()
        stranger.service("--copies-only").start()
        site.send([report("live")])
        ids = [*ids_of(records), "live"]
        for deployment in (site, rebuild, stranger):
            deployment.settle(ids)
        assert existing_layout(rebuild.namespace).settings != existing_layout(site.namespace).settings
        assert grouped(rebuild.lookup(ids)) == grouped(site.lookup(ids))
        assert rebuild.lookup(["z"]) == {"z": None}
        assert frozenset("xyz") in grouped(stranger.lookup(ids))
        site.command("drop", "--yes", status=1)
        assert site.lookup(["live"])["live"]
        site.services[0].stop()
        site.command("drop", "--yes")
        assert not list(site.namespace.client.scan_iter(f"*{site.name}*"))
        rebuild.command("verify")


def test_a_rebuild_deletes_what_the_live_namespace_did_and_no_more(site):
    def send(**times):
        with KafkaProducer(bootstrap_servers=site.kafka.kafka) as producer:
            for id, time in times.items():
                producer.send(site.topic, json.dumps(report(id)).encode(), id.encode(), timestamp_ms=time)
        site.settle(times)

    ids = ["zero", "none", "timed", "timed_again", "untimed_again"]
    site.service("--copies-only").start()
    send(zero=0, none=-1, timed=None, timed_again=None, untimed_again=0)
    site.command("delete", *ids)
    send(timed_again=None, untimed_again=0)
    with site.neighbour() as rebuild:
        rebuild.service("--copies-only", "--corrections-from", site.name).start()
        for deployment in (site, rebuild):
            wait_until(deployment.is_drained, "the end")
            assert [id for id, cluster in deployment.lookup(ids).items() if cluster] == ids[-2:]


def test_an_emptied_redis_is_rebuilt_from_kafka_and_a_gap_is_named(fragile_site, own_redis):
    site, records = fragile_site, feed(100)
    service = site.service("--copies-only").start()
    site.send(records[:70])
    site.settle(ids_of(records[:70]))
    own_redis.client.flushall()
    site.settle(ids_of(records[:70]))
    assert service.get("/readyz") == (200, "ok\n")

    site.expire_input()
    site.send(records[70:])
    site.settle(ids_of(records))
    wait_until(lambda: site.broker.committed(site.kafka.group), "the group's offsets")
    own_redis.client.flushall()
    site.settle(ids_of(records[70:]))
    wait_until(lambda: service.metric("missing_messages") == 70, "the metric", 30)
    wait_until(lambda: "Kafka no longer holds 70" in service.get("/readyz")[1], "the probe", 30)
    assert "Kafka no longer holds 70" in service.log.read_text()
    site.command("verify")
