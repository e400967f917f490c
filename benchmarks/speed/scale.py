"""What happens as the store fills: cost an article, reads, deletes and expiry.

python -m benchmarks.speed.scale CORPUS [--articles 1000000] [--full]
"""

import itertools
import statistics
import tempfile
import time
import urllib.request
from pathlib import Path

from benchmarks.baselines import print_row
from benchmarks.runs import NEWSFOLD
from benchmarks.speed.timing import cost, endless, parser, seconds
from newsfold.consumers.corrections.apply import retract
from newsfold.consumers.jobs.models import ModelJob
from newsfold.state.queries.usage import memory
from newsfold.stream.models.settings import ModelSettings
from tests.deployment import Service
from tests.harness import Feed, as_articles
from tests.servers.redis_server import RedisServer

BATCH = 1000
SMALL = 50_000
WINDOW = 20  # Batches whose median counts.


class Console(Service):
    def command(self):
        return [NEWSFOLD, "serve", "--port", self.port, *self.flags]


def fill(store, records, count, full):
    job = ModelJob(store.namespace, ModelSettings())
    for number in range(count // BATCH):
        store.apply(as_articles(itertools.islice(records, BATCH)))
        if full and number % 10 == 0:
            job.step(store.now)
    job.release()


def pages(store, url, folder, id, other):
    story = [f"/v1/stories/{found.story_id}" for found in store.index.stories(limit=1)]
    paths = [f"/v1/articles/{id}", f"/v1/explain?a={id}&b={other}", "/v1/stories", *story, "/v1/topics"]
    with Console(folder, ["--redis", url, "--namespace", store.namespace.name]) as console:
        for path in (*paths, "/", "/topics", "/search?q=nothing-has-this"):
            read = f"http://{console.address}{path}"
            times = [seconds(lambda read=read: urllib.request.urlopen(read).read()) for _ in range(5)]
            print_row(f"GET {path}", [f"{1000 * statistics.median(times):.0f} ms"])


def main():
    options = parser(__doc__)
    options.add_argument("--articles", type=int, default=1_000_000)
    options.add_argument("--full", action="store_true", help="with stories, topics and labels")
    arguments = options.parse_args()
    count, source = arguments.articles, arguments.corpora[0]
    ids = [record["id"] for record in itertools.islice(endless(source), 3 * BATCH)]
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(Path(folder, "large")) as redis,
        RedisServer(Path(folder, "small")) as beside,
    ):
        large, small = (Feed(server.url, copies_only=not arguments.full) for server in (redis, beside))
        feeds, began = [endless(source), endless(source)], large.now
        fill(large, feeds[0], count, arguments.full)
        fill(small, feeds[1], SMALL, arguments.full)
        print_row("Redis bytes an article", [f"{memory(large.namespace).used / count:,.0f}"])
        # The same articles go into both stores, in turns.
        turns = []
        for _ in range(WINDOW):
            articles = as_articles(itertools.islice(feeds[0], BATCH))
            turns.append([seconds(lambda s=store, a=articles: s.apply(a)) / BATCH for store in (large, small)])
        at_large, at_small = map(statistics.median, zip(*turns, strict=True))
        print_row(f"Cost an article at {count:,} stored over {SMALL:,}", [f"{at_large / at_small:.2f}"])
        flags = ["--redis", redis.url, "--namespace", large.namespace.name]
        pages(large, redis.url, Path(folder, "console"), *ids[:2])
        print_row("`lookup`", [f"{1000 * cost(NEWSFOLD, 'lookup', ids[0], *flags).seconds:.0f} ms"])
        deleting = seconds(lambda: retract(large.pipeline, ids[BATCH:], large.now)) / len(ids[BATCH:])
        print_row("Cost of a delete over an insert", [f"{deleting / at_large:.2f}"])
        started = time.perf_counter()
        expired = large.expire(began + 20)
        print_row("Cost of an expiry over an insert", [f"{(time.perf_counter() - started) / expired / at_large:.2f}"])


if __name__ == "__main__":
    main()
