"""Lists of stories, searches and a pickup report over HTTP, in a large store.

python -m benchmarks.speed.pages CORPUS [--articles 1000000] [--state FOLDER]

The store is the corpus over and over, through the whole pipeline, each time with other letters and later dates.
Headlines keep their commonest words, so that a search has many hits. Past the first round texts are cut to their
lead, which loads faster and leaves the same records. Articles are added before each request, so that nothing
worked out for an earlier one still holds. With --state, a store that is filled already is used again.
"""

import itertools
import re
import statistics
import subprocess
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

import newsfold
from benchmarks.baselines import print_row
from benchmarks.runs import NEWSFOLD, corpus
from benchmarks.speed.timing import cost, endless, parser, seconds
from newsfold.state.queries.usage import article_count, memory
from tests.deployment import Service
from tests.harness import as_articles

BATCH = 1000
LEAD = 200  # Characters.
COMMON_WORDS = 100
SPAN = timedelta(days=30)
REPEATS, ADDED_BETWEEN, REPORTED = 7, 20, 1000
WORD = re.compile(r"[一-鿿]{2}|\w+")


class Console(Service):
    def command(self):
        return [NEWSFOLD, "serve", "--port", self.port, *self.flags]


def common_words(records):
    words = Counter(word for record in records for word in WORD.findall(record.get("title", "").lower()))
    return [word for word, _ in words.most_common(COMMON_WORDS)]


def feed(path, count):
    records, start = corpus(path), datetime.now(UTC) - SPAN - timedelta(days=1)
    common = set(common_words(records))
    kept = [" ".join(word for word in WORD.findall(r.get("title", "").lower()) if word in common) for r in records]
    for number, record in enumerate(endless(path)):
        turn, place = divmod(number, len(records))
        record = record | {"published_at": (start + SPAN * min(number / count, 1)).isoformat()}
        if turn:
            record["title"], record["text"] = f"{record.get('title', '')} {kept[place]}", record.get("text", "")[:LEAD]
            record["url"] = record.get("url") and f"{record['url']}?round={turn}"
        yield record


def fill(index, records, count):
    batches = (as_articles(itertools.islice(records, min(BATCH, count - at))) for at in range(0, count, BATCH))
    index.cluster_batches(batches)


def requests(client, records):
    words = common_words(records)
    story = client.get("/v1/stories", params={"sort": "size"}).json()["items"][0]
    filters = {"q": words[0], "since": "7d", "until": "2d", "min_sources": 2, "source": story["source"]}
    filters |= {"topic": story["topic_id"], "label": story["label"], "language": story["language"]}
    filters = {name: value for name, value in filters.items() if value}
    lists = [{"sort": sort} for sort in ("growth", "size", "sources", "latest")]
    lists += [{name: value} for name, value in filters.items()] + [filters, {"sort": "size", "offset": 10_000}]
    searches = [words[0], " ".join(words[:2]), words[-1], records[0]["title"], records[0].get("url", "nowhere")]
    return [*(("/v1/stories", query) for query in lists), *(("/v1/search", {"q": q}) for q in searches), ("/", {})]


def measure(index, client, records, fresh):
    def timed(ask):
        times = []
        for _ in range(REPEATS):
            index.add(list(itertools.islice(fresh, ADDED_BETWEEN)))
            times.append(seconds(lambda: ask().raise_for_status()))
        return [f"{1000 * statistics.median(times):.0f} ms", f"{1000 * max(times):.0f} ms"]

    print_row("First search after a start", [f"{seconds(lambda: client.get('/v1/search?q=news')):.1f} s"])
    print_row("Request", ["Median", "Slowest"])
    for path, query in requests(client, records):
        print_row(f"{path} {query}"[:70], timed(lambda path=path, query=query: client.get(path, params=query)))
    own = records[:REPORTED]
    rows = client.post("/v1/pickups", json=own).json()["items"]
    print_row(f"Pickups of {len(own):,}, {len(rows):,} rows", timed(lambda: client.post("/v1/pickups", json=own)))


def main():
    options = parser(__doc__)
    options.add_argument("--articles", type=int, default=1_000_000)
    options.add_argument("--state", type=Path, help="keep the store in this folder")
    arguments = options.parse_args()
    path, count = arguments.corpora[0], arguments.articles
    with tempfile.TemporaryDirectory() as folder, newsfold.open(state=arguments.state) as index:
        with index.connected() as namespace:
            stored = article_count(namespace)
            records = itertools.islice(feed(path, count), stored, None)
            if stored < count:
                fill(index, records, count - stored)
            own, used = namespace.client.memory_usage(namespace.key("changes"), 0), memory(namespace).used
            print_row("Articles", [f"{article_count(namespace):,}"])
            print_row("Redis bytes that serve these pages", [f"{own / (used - own):.2%}"])
        flags = ["--redis", index.url]
        for command in (["stories"], ["search", "news"]):
            print_row(f"`newsfold {command[0]}`", [f"{cost(NEWSFOLD, *command, *flags).seconds:.1f} s"])
        with (
            Console(Path(folder, "console"), flags) as console,
            httpx.Client(base_url=f"http://{console.address}", trust_env=False, timeout=None) as client,
        ):
            measure(index, client, corpus(path), records)
            kilobytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(console.process.pid)]))
            print_row("Memory of `newsfold serve`", [f"{kilobytes / 1024:.0f} MB"])


if __name__ == "__main__":
    main()
