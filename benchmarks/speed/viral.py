"""Clusters of 10,000: the cost of one more copy, and the longest that Redis is held up.

python -m benchmarks.speed.viral
"""

import random
import statistics
import tempfile

from benchmarks.baselines import print_row
from benchmarks.speed.timing import seconds
from tests.harness import Feed, Subscriber, as_articles
from tests.news import edited, report
from tests.plane import Plane, point
from tests.servers.redis_server import RedisServer

SIZE = 10_000
BATCH = 1000


def cost_ratio(url):
    """Copies are timed one at a time, into a cluster of 100 and one of 10,000 in turns."""
    rng, original, stores = random.Random(0), report("original", length=300), [Feed(url), Feed(url)]
    copies = [edited(original, f"copy{n}", rng) for n in range(SIZE + 100)]
    for store, size in zip(stores, (SIZE - 50, 50), strict=True):
        store.send(copies[:size])
    turns = [[seconds(lambda s=s, a=a: s.apply([a])) for s in stores] for a in as_articles(copies[SIZE:])]
    large, small = map(statistics.median, zip(*turns, strict=True))
    return large / small


def main():
    with tempfile.TemporaryDirectory() as folder, RedisServer(folder, slowlog_log_slower_than=500) as redis:
        print_row("Cost of the 10,000th copy over the 100th", [f"{cost_ratio(redis.url):.2f}"])
        redis.client.config_set("slowlog-max-len", 100_000)
        plane = Plane(redis.url, depth=3)
        subscriber = Subscriber(plane)
        sides = [point(f"{x} {n}", x, source=f"paper{n % 500}") for x in (0.2, 1.8) for n in range(SIZE)]
        steps = {
            "Building two clusters of 10,000": lambda: plane.send(sides, BATCH),
            "Merging them": lambda: plane.send([point("bridge", 1)]),
            "Splitting them": lambda: plane.delete(["bridge"]),
            "Expiring them": lambda: plane.expire(plane.now),
        }
        for name, step in steps.items():
            redis.client.slowlog_reset()
            taken = seconds(lambda step=step: (step(), subscriber.read()))
            longest = max(entry["duration"] for entry in redis.client.slowlog_get(100_000)) / 1000
            size = plane.results(["0.2 0"])["0.2 0"].cluster_size
            print_row(name, [f"{taken:.2f} s", f"longest command {longest:.0f} ms", f"cluster size {size:,}"])


if __name__ == "__main__":
    main()
