"""Strikes a service on three Kafka brokers with faults while a mixed feed flows, and audits it after each one.

    python -m benchmarks.faults [--store single cluster sentinel] [--seeds 1 2 3 4] [--faults 17] [--record FILE]

Each store and seed is one run, on fresh servers. With --record, runs that passed before are not repeated, and the
totals cover the whole file. Exits with 1 if anything went wrong, and keeps that run's logs.
"""

import argparse
import itertools
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.consumers.service import faults
from tests.consumers.service.storm import storm
from tests.servers import programs
from tests.servers.kafka_broker import KafkaCluster
from tests.servers.redis_cluster import RedisCluster
from tests.servers.redis_server import RedisServer
from tests.servers.sentinel import Sentinel

STORES = {"single": RedisServer, "cluster": RedisCluster, "sentinel": Sentinel}


def schedule(store, seed, count):
    """Every kind once, and the store's own twice, in a new order each time round."""
    kinds = [*faults.OF_WORKERS, *faults.OF_KAFKA, *faults.OF_ANY_STORE, *faults.OF_STORE[store] * 2]
    rng = random.Random(f"{store} {seed}")
    return [kind for _ in range(count) for kind in rng.sample(kinds, len(kinds))][:count]


def run(store, seed, count):
    def tell(line):
        print(f"{store}, seed {seed}: {line}", file=sys.stderr, flush=True)

    folder = Path(tempfile.mkdtemp(prefix=f"newsfold-faults-{store}-{seed}-"))
    binary = None if store == "single" else programs.oldest_redis()
    with KafkaCluster(folder / "kafka") as kafka, STORES[store](folder / "redis", binary) as servers:
        report = storm(folder, kafka, servers, schedule(store, seed, count), seed, hurried=False, tell=tell)
    if report["wrong"]:
        tell(f"the logs are in {folder}")
    else:
        shutil.rmtree(folder)
    return {"store": store, "seed": seed} | report


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--store", choices=STORES, nargs="+", default=list(STORES))
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3, 4])
    parser.add_argument("--faults", type=int, default=17, help="in each run")
    parser.add_argument("--record", type=Path, help="a JSON Lines file of runs, which several processes may share")
    arguments = parser.parse_args()
    with arguments.record.open("a+") if arguments.record else tempfile.TemporaryFile("a+") as record:

        def recorded():
            record.seek(0)
            return {(report["store"], report["seed"]): report for report in map(json.loads, record)}

        for seed, store in itertools.product(arguments.seeds, arguments.store):
            if (earlier := recorded().get((store, seed))) is None or earlier["wrong"]:
                print(json.dumps(run(store, seed, arguments.faults)), file=record, flush=True)
        reports = recorded().values()
    for store in STORES:
        ours = [report for report in reports if report["store"] == store]
        struck, sent = (sum((Counter(report[part]) for report in ours), Counter()) for part in ("faults", "sent"))
        print(f"{store}: {struck.total()} faults in {len(ours)} runs\n  {dict(struck)}\n  {dict(sent)}")
    failed = [report for report in reports if report["wrong"]]
    for report in failed:
        print(f"FAILED: {report['store']}, seed {report['seed']}: {report['wrong']}")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
