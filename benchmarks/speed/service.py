"""`newsfold run` through a real broker: throughput beside `cluster`, latency, and worker memory.

python -m benchmarks.speed.service CORPUS... [--articles 60000] [--modes copies all] [--library-records]
"""

import gc
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.baselines import print_row
from benchmarks.runs import NEWSFOLD, corpus
from benchmarks.speed.timing import cost, endless, grown, parser
from newsfold.state.queries.usage import article_count
from tests.deployment import Deployment
from tests.servers.kafka_broker import KafkaBroker
from tests.servers.process import wait_until
from tests.servers.redis_server import RedisServer

MODES = {"copies": ["--copies-only"], "all": []}
LIBRARY_RECORDS = [sys.executable, Path(__file__).with_name("library_records.py")]
WARM_UP_ARTICLES = 10_000
LOAD_SECONDS = 10
TICK_SECONDS = 0.02
LONE_ARTICLES, LONE_SECONDS = 30, 0.13
COLUMNS = [
    *("`cluster`, a second", "`run`, a second", "`run` over `cluster`", "The same, once ready"),
    *("ms at half load, median / p99", "ms alone, median / p99", "Worker MB"),
]


class Row(NamedTuple):
    ratio: float
    p99: float
    cells: list[str]


def megabytes(service):
    """Resident memory of the largest worker."""
    sizes = subprocess.run(["ps", "-o", "rss=", "-p", ",".join(map(str, service.workers()))], capture_output=True)
    return max(map(int, sizes.stdout.split())) / 1024


def backlog(site, records, service):
    """Starts the service on a full topic. Seconds from its start, and from its being ready, to the last result."""
    site.send(records)
    started = time.perf_counter()
    service.start(pause=0.05)
    ready = time.perf_counter()
    wait_until(lambda: article_count(site.namespace) >= len(records), "the last article", 900, pause=0.02)
    wait_until(lambda: not site.namespace.client.xlen(site.namespace.key("outbox")), "the last result", pause=0.005)
    return time.perf_counter() - started, time.perf_counter() - ready


def latencies(site, groups, interval):
    """Median and p99 of the ms from handing an article to the producer until its result is handed to Kafka."""
    gc.freeze()  # Or this process's own pauses would count.
    sent, due, topics = {}, time.perf_counter(), [site.kafka.results_topic]
    starts = site.broker.end_offsets(topics)
    for group in groups:
        time.sleep(max(0, due - time.perf_counter()))
        due += interval
        sent |= dict.fromkeys((key for key, _ in group), time.time() * 1000)
        site.send_raw(group)
    wait_until(site.is_drained, "the last result")
    results = list(site.broker.read(starts, site.broker.end_offsets(topics)))
    first = {message.key: message.timestamp for message in reversed(results)}
    cuts = statistics.quantiles([first[key] - at for key, at in sent.items()], n=100, method="inclusive")
    return cuts[49], cuts[98]


def measure(folder, broker, source, path, mode, arguments):
    records = corpus(path)
    alone = min(cost(NEWSFOLD, "cluster", path, *mode).seconds for _ in range(2))
    with RedisServer(Path(folder, "redis")) as redis, Deployment(folder, broker.address, redis.url) as site:
        service = site.service(*mode, "--workers", arguments.workers)
        if arguments.library_records:
            service.program = LIBRARY_RECORDS
        whole, steady = backlog(site, records, service)
        later = itertools.islice(endless(source), len(records), None)
        fresh = ((record["id"].encode(), msgspec.json.encode(record)) for record in later)
        per_tick = round(len(records) / steady / 2 * TICK_SECONDS)
        ticks = [list(itertools.islice(fresh, per_tick)) for _ in range(int(LOAD_SECONDS / TICK_SECONDS))]
        loaded = latencies(site, ticks, TICK_SECONDS)
        idle = latencies(site, [[next(fresh)] for _ in range(LONE_ARTICLES)], LONE_SECONDS)
        memory = megabytes(service)
    cells = [f"{len(records) / taken:,.0f}" for taken in (alone, whole)]
    cells += [f"{alone / taken:.2f}" for taken in (whole, steady)]
    cells += [f"{median:.0f} / {p99:.0f}" for median, p99 in (loaded, idle)]
    return Row(alone / whole, loaded[1], [*cells, f"{memory:.0f}"])


def warm_up(folder, broker, source):
    """Neither the broker's first requests nor compiling our kernels should count."""
    with RedisServer(Path(folder, "redis")) as redis, Deployment(folder, broker.address, redis.url) as site:
        backlog(site, list(itertools.islice(endless(source), WARM_UP_ARTICLES)), site.service())


def main():
    options = parser(__doc__)
    options.add_argument("--articles", type=int, default=60_000, help="grow or cut each corpus to this many")
    options.add_argument("--workers", type=int, default=1)
    options.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES), help="copies only, or all answers")
    options.add_argument("--library-records", action="store_true", help="send each result through kafka-python's send")
    arguments, rows = options.parse_args(), []
    print_row("Corpus", COLUMNS)
    with tempfile.TemporaryDirectory() as folder, KafkaBroker(Path(folder, "kafka")) as broker:
        warm_up(folder, broker, arguments.corpora[0])
        for source in arguments.corpora:
            path = grown(source, arguments.articles, folder)
            for mode in arguments.modes:
                rows.append(measure(folder, broker, source, path, MODES[mode], arguments))
                print_row(f"{source.stem}, {mode}", rows[-1].cells)
    print(f"\nWorst `run` over `cluster`: {min(row.ratio for row in rows):.2f}")
    print(f"Worst p99 at half load: {max(row.p99 for row in rows):.0f} ms")


if __name__ == "__main__":
    main()
