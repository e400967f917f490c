"""`newsfold run` through a real broker: throughput beside `cluster`, latency, and worker memory.

python -m benchmarks.speed.service CORPUS... [--articles 60000] [--workers 1] [--copies-only]
"""

import gc
import itertools
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import msgspec

from benchmarks.baselines import print_row
from benchmarks.runs import NEWSFOLD, corpus
from benchmarks.speed.timing import cost, endless, grown, parser
from newsfold.state.queries.usage import article_count
from tests.deployment import Deployment
from tests.servers.kafka_broker import KafkaBroker
from tests.servers.process import wait_until
from tests.servers.redis_server import RedisServer

LOAD_SECONDS = 15
TICK_SECONDS = 0.02
LONE_ARTICLES = 100


def megabytes(service):
    """Resident memory of the largest worker."""
    sizes = subprocess.run(["ps", "-o", "rss=", "-p", ",".join(map(str, service.workers()))], capture_output=True)
    return max(map(int, sizes.stdout.split())) / 1024


def backlog(site, records, flags):
    """Starts the service on a full topic. Seconds from its start, and from its being ready, to the last result."""
    site.send(records)
    started, service, memory = time.perf_counter(), site.service(*flags).start(), []
    ready = time.perf_counter()
    for part in (0.5, 1):
        wait_until(lambda part=part: article_count(site.namespace) >= part * len(records), "progress", 900, pause=0.05)
        memory.append(megabytes(service))
    wait_until(site.is_drained, "the last result")
    return time.perf_counter() - started, time.perf_counter() - ready, memory


def latencies(site, groups, interval):
    """Milliseconds from handing each article to the producer until its result is handed to Kafka."""
    gc.freeze()  # Or this process's own pauses would count.
    sent, due = {}, time.perf_counter()
    for group in groups:
        time.sleep(max(0, due - time.perf_counter()))
        due += interval
        sent |= dict.fromkeys((key for key, _ in group), time.time() * 1000)
        site.send_raw(group)
    wait_until(site.is_drained, "the last result")
    ends = sum(site.broker.end_offsets([site.kafka.results_topic]).values())
    wait_until(lambda: len(site.messages(site.kafka.results_topic)) >= ends, "the results")
    first = {message.key: message.timestamp for message in reversed(site.messages(site.kafka.results_topic))}
    cuts = statistics.quantiles([first[key] - at for key, at in sent.items()], n=100, method="inclusive")
    return f"{cuts[49]:.0f} / {cuts[98]:.0f}"


def main():
    options = parser(__doc__)
    options.add_argument("--articles", type=int, help="grow or cut each corpus to this many")
    options.add_argument("--workers", type=int, default=1)
    options.add_argument("--copies-only", action="store_true")
    arguments = options.parse_args()
    mode = ["--copies-only"] * arguments.copies_only
    print_row(
        "Corpus",
        [
            *("`cluster`, a second", "`run`, a second", "Ratio", "Ratio once ready"),
            *("ms at half load, median / p99", "ms alone, median / p99", "Worker MB, halfway / end"),
        ],
    )
    with tempfile.TemporaryDirectory() as folder, KafkaBroker(Path(folder, "kafka")) as broker:
        for source in arguments.corpora:
            records = corpus(path := grown(source, arguments.articles, folder))
            alone = min(cost(NEWSFOLD, "cluster", path, *mode).seconds for _ in range(2))
            with RedisServer(Path(folder, "redis")) as redis, Deployment(folder, broker.address, redis.url) as site:
                whole, steady, memory = backlog(site, records, [*mode, "--workers", arguments.workers])
                later = itertools.islice(endless(source), len(records), None)
                fresh = ((record["id"].encode(), msgspec.json.encode(record)) for record in later)
                per_tick = round(len(records) / steady / 2 * TICK_SECONDS)
                ticks = [list(itertools.islice(fresh, per_tick)) for _ in range(int(LOAD_SECONDS / TICK_SECONDS))]
                loaded = latencies(site, ticks, TICK_SECONDS)
                idle = latencies(site, [[next(fresh)] for _ in range(LONE_ARTICLES)], 0.13)
            rates = [f"{len(records) / taken:,.0f}" for taken in (alone, whole)]
            ratios = [f"{alone / taken:.2f}" for taken in (whole, steady)]
            print_row(source.stem, [*rates, *ratios, loaded, idle, " / ".join(f"{mb:.0f}" for mb in memory)])


if __name__ == "__main__":
    main()
