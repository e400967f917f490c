"""A two-worker service, on TLS and with logins, among the tools that operators put around it."""

import json
import math
import subprocess

import pytest

from tests.deploy.test_files import queries
from tests.deployment import Deployment
from tests.news import feed, report
from tests.servers import programs
from tests.servers.process import wait_until
from tests.servers.prometheus import Prometheus
from tests.servers.redis_server import RedisServer

CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]
REDIS_PASSWORD = "under-the-mat"


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    users = {"newsfold": (REDIS_PASSWORD, "~newsfold:* +@all -@dangerous +info")}
    with RedisServer(tmp_path_factory.mktemp("redis"), tls=True, users=users) as server:
        yield server


@pytest.fixture(scope="module")
def site(tmp_path_factory, kafka, redis):
    with Deployment(tmp_path_factory.mktemp("site"), kafka.address, redis.url) as site:
        tls = ["--kafka", kafka.addresses["SASL_SSL"], "--kafka-ca", kafka.certificates.authority]
        login = ["--kafka-user", kafka.USER, "--kafka-password", kafka.PASSWORD]
        site.service("--workers", 2, "--recenter-every", "1s", "--log-level", "debug", *tls, *login).start()
        yield site


def test_prometheus_counts_what_was_produced_and_fills_the_dashboard(site, tmp_path):
    [service] = site.services
    with Prometheus(tmp_path, service.address) as prometheus:
        # A rate needs a sample from before the articles.
        wait_until(lambda: prometheus.query("sum(newsfold_articles_total)") == [0], "the first scrape", seconds=30)
        records = feed(1200)
        site.send([records[0] | {"published_at": "some day"}, *records[1:]])
        site.send_raw([(b"broken", b"{")] * 3)
        site.settle(record["id"] for record in records)
        site.send(records[1:51])
        site.settle(record["id"] for record in records)

        expected = {
            'newsfold_articles_total{status="new"}': 1200,
            'newsfold_articles_total{status="unchanged"}': 50,
            'newsfold_rejects_total{reason="malformed"}': 3,
            "newsfold_unreadable_dates_total": 1,
            "newsfold_latency_seconds_count": 1250,
            "newsfold_stored_articles": 1200,
            "newsfold_labels_learned_total": sum("label" in record for record in records),
            "newsfold_consumer_lag": 0,
        }

        def wrong_counts():
            results = site.read() and site.results
            published = {
                "newsfold_results_published_total": len(results),
                "newsfold_duplicates_total": sum(r["status"] == "new" and r["is_duplicate"] for r in results),
            }
            found = {query: (prometheus.query(query), [count]) for query, count in (expected | published).items()}
            return {query: pair for query, pair in found.items() if pair[0] != pair[1]}

        def empty_panels():
            filled_in = [query.replace("$job", "newsfold").replace("$__rate_interval", "5m") for query in queries()]
            return [query for query in filled_in if not any(map(math.isfinite, prometheus.query(query)))]

        assert_clears(wrong_counts)
        assert_clears(empty_panels)
    assert len(service.workers()) == 2


def assert_clears(faults):
    try:
        wait_until(lambda: not faults(), faults.__name__, seconds=30, pause=0.5)
    except TimeoutError:
        assert not faults()


def test_kcat_feeds_it_with_each_codec_and_redis_cli_finds_the_result(site, kafka, redis):
    for codec in CODECS:
        # The padding compresses well: librdkafka sends a batch as it is unless compressing makes it smaller.
        line = f"{codec}\t{json.dumps(report(codec, seed='kcat', padding='.' * 2000))}\n"
        command = [programs.kcat(), "-P", "-b", kafka.address, "-t", site.topic, "-K", "\t", "-z", codec]
        subprocess.run(command, input=line, text=True, check=True)
    site.settle(CODECS)

    def redis_cli(key, *fields):
        server = ["-u", redis.url.partition("?")[0], "--tls", "--cacert", redis.certificates.authority]
        command = [programs.redis_cli(), *server, "HMGET", f"newsfold:{{{site.name}}}:{key}", *fields]
        return subprocess.check_output(command, text=True).splitlines()

    [cluster_id] = set(redis_cli("cluster", *CODECS))
    [info] = map(json.loads, redis_cli("info", cluster_id))
    assert info["size"] == len(CODECS)
    assert info["shown_id"] in CODECS


def test_no_password_is_logged_or_exported(site, kafka):
    [service] = site.services
    shown = service.log.read_text() + service.get("/metrics")[1] + service.get("/readyz")[1]
    assert "worker 1" in shown and "newsfold_paused" in shown
    assert kafka.PASSWORD not in shown and REDIS_PASSWORD not in shown
