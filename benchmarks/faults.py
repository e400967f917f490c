"""Streams articles through a real broker and two workers under faults, and compares with an undisturbed run.

    python -m benchmarks.faults CORPUS... [--store single|cluster|sentinel] [--rounds 3]

Exits with 1 if anything was lost, repeated or left inconsistent.
"""

import argparse
import os
import signal
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.runs import corpus
from newsfold.state.connection import primaries
from newsfold.state.layout import existing_layout
from newsfold.state.models.lessons import lesson_backlog
from newsfold.state.models.status import model_status
from newsfold.state.queries.usage import MEGABYTE, article_count, memory
from newsfold.state.verify.verify import findings
from tests.deployment import Deployment
from tests.news import grouped
from tests.servers import programs
from tests.servers.kafka_broker import KafkaBroker
from tests.servers.process import wait_until
from tests.servers.redis_cluster import RedisCluster
from tests.servers.redis_server import RedisServer
from tests.servers.sentinel import Sentinel

STORES = {"single": RedisServer, "cluster": RedisCluster, "sentinel": Sentinel}
LEAST_SAME_MATES = 0.97
PAST_SESSION_SECONDS = 12  # Long enough for the group to give a stopped worker's partitions away.
PATIENCE_SECONDS = 240


class Faults:
    """Each fault takes `under_way`, which sends the next articles and returns while they are being worked on."""

    def __init__(self, site, service, broker, store, max_memory):
        self.site, self.service, self.broker, self.store, self.max_memory = site, service, broker, store, max_memory
        self.turns = 0

    def killed_worker(self, under_way):
        under_way()
        os.kill(self._worker(), signal.SIGKILL)

    def stopped_worker(self, under_way):
        under_way()
        os.kill(worker := self._worker(), signal.SIGSTOP)
        time.sleep(PAST_SESSION_SECONDS)
        os.kill(worker, signal.SIGCONT)

    def rebalance(self, under_way):
        third = self.site.service().start()
        under_way()
        third.stop()

    def broker_restart(self, under_way):
        under_way()
        self.broker.restart(kill=True)

    def redis_rollback(self, under_way):
        self.store.save()
        under_way()
        self.store.restart(kill=True)

    def redis_full(self, under_way):
        servers = primaries(self.site.namespace.client)
        under_way()
        for server in servers:
            server.config_set("maxmemory", 1)
        wait_until(lambda: "is full" in self.service.get("/readyz")[1], "the pause")
        for server in servers:
            server.config_set("maxmemory", 0)

    def past_max_memory(self, under_way):
        client = self.site.namespace.client
        under_way()
        client.setrange("ballast", self.max_memory * MEGABYTE - memory(self.site.namespace).used // 2, b"x")
        wait_until(lambda: "--max-memory" in self.service.get("/readyz")[1], "the pause")
        client.delete("ballast")

    def planned_failover(self, under_way):
        under_way()
        self.store.failover(self.site.namespace.prefix)

    def graph_failover(self, under_way):
        self._lossy_failover(self.site.namespace.prefix, under_way)

    def shard_failover(self, under_way):
        self._lossy_failover(self._shard(), under_way)

    def graph_migration(self, under_way):
        under_way()
        self.store.migrate(self.site.namespace.prefix, midway=lambda: time.sleep(1))

    def shard_migration(self, under_way):
        under_way()
        self.store.migrate(self._shard(), midway=lambda: time.sleep(1))

    def sentinel_failover(self, under_way):
        self.store.stop_replicating()
        under_way()
        self.store.failover()

    def _lossy_failover(self, key, under_way):
        self.store.stop_replicating(key)
        under_way()
        self.store.failover(key, kill=True)

    def _worker(self):
        self.turns += 1
        return self.service.workers()[self.turns % 2]

    def _shard(self):
        self.turns += 1
        shards = existing_layout(self.site.namespace).shards
        return shards[self.turns % len(shards)]


ANYWHERE = ["killed_worker", "stopped_worker", "rebalance", "broker_restart", "redis_full", "past_max_memory"]
KINDS = {
    "single": [*ANYWHERE, "redis_rollback"],
    "cluster": [
        *ANYWHERE,
        "planned_failover",
        "graph_failover",
        "shard_failover",
        "graph_migration",
        "shard_migration",
    ],
    "sentinel": [*ANYWHERE, "sentinel_failover"],
}


@contextmanager
def running(folder, broker, store, *flags):
    with Deployment(folder, broker.address, store.url) as site:
        yield site, site.service("--workers", 2, *flags).start()


def finish(site, service, ids):
    """Waits for the end, and returns each article's cluster-mates."""

    def done():
        return service.is_ready() and site.is_drained() and not site.disagreements(ids)

    try:
        wait_until(lambda: done() and not lesson_backlog(site.namespace), "the end", PATIENCE_SECONDS, pause=0.2)
    except TimeoutError:
        print(service.log.read_text()[-3000:], file=sys.stderr)
    return {id: group for group in grouped(site.lookup(ids)) for id in group}


def run(folder, broker, store, records, kinds):
    ids = [record["id"] for record in records]
    with running(folder, broker, store) as (site, service):
        site.send(records)
        calm = finish(site, service, ids)
        service.stop()
        site.command("drop", "--yes")

    max_memory, share, in_flight = 60 + len(records) // 200, -(-len(records) // len(kinds)), 0
    with running(folder, broker, store, "--max-memory", max_memory) as (site, service):
        faults = Faults(site, service, broker, store, max_memory)
        for number, kind in enumerate(kinds):

            def under_way(some=records[number * share : (number + 1) * share]):
                nonlocal in_flight
                before = article_count(site.namespace)
                site.send(some[: len(some) // 2])
                wait_until(lambda: article_count(site.namespace) > before, "work to begin", pause=0.002)
                site.send(some[len(some) // 2 :])
                in_flight += article_count(site.namespace) < before + len(some)

            print(f"fault {number + 1}: {kind}", file=sys.stderr)
            getattr(faults, kind)(under_way)
            site.reconnect()
            wait_until(lambda: service.is_ready() and site.is_drained(), f"recovery from {kind}", PATIENCE_SECONDS)
        stormy = finish(site, service, ids)
        with_copies = [id for id in ids if len(calm[id]) > 1 or len(stormy[id]) > 1]
        return {
            "articles": len(ids),
            "faults": len(kinds),
            "faults with articles in flight": in_flight,
            "without a result": len(set(ids) - set(site.read())),
            "result differs from lookup": len(site.disagreements(ids)),
            "labels sent": sum(record.get("label") is not None for record in records),
            "labels learned": model_status(site.namespace).examples,
            "verify findings": len(findings(site.namespace)),
            "tracebacks": sum(s.log.read_text().count("Traceback") for s in site.services),
            "with a copy in either run": len(with_copies),
            "share with the same cluster-mates": sum(calm[id] == stormy[id] for id in with_copies) / len(with_copies),
        }


def passes(report):
    faultless = ("without a result", "result differs from lookup", "verify findings", "tracebacks")
    return (
        not any(report[name] for name in faultless)
        and report["labels learned"] == report["labels sent"]
        and report["share with the same cluster-mates"] >= LEAST_SAME_MATES
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--store", choices=STORES, default="single")
    parser.add_argument("--rounds", type=int, default=3, help="how often each kind of fault strikes")
    arguments = parser.parse_args()
    records = list({record["id"]: record for path in arguments.corpora for record in corpus(path)}.values())
    binary = None if arguments.store == "single" else programs.oldest_redis()
    with (
        tempfile.TemporaryDirectory() as folder,
        KafkaBroker(Path(folder, "kafka")) as broker,
        STORES[arguments.store](Path(folder, "redis"), binary) as store,
    ):
        report = run(folder, broker, store, records, KINDS[arguments.store] * arguments.rounds)
    for name, value in report.items():
        print(f"{name:<36}{value:>10,.{4 if isinstance(value, float) else 0}f}")
    sys.exit(not passes(report))


if __name__ == "__main__":
    main()
