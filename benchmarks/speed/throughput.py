"""Whole-process throughput of `newsfold cluster` beside the peers, and Redis bytes an article.

python -m benchmarks.speed.throughput CORPUS... [--articles 60000] [--peers gaoya rensa datasketch] [--full]
"""

import statistics
import tempfile

from benchmarks.baselines import print_row
from benchmarks.runs import NEWSFOLD
from benchmarks.speed.timing import PEERS, cost, grown, line_count, median_seconds, parser
from newsfold.state.connection import connect
from newsfold.state.embedded import embedded_server


def on_redis(command):
    """Seconds, and bytes left in an empty server. `command` takes the server's URL."""
    with embedded_server() as url:
        client = connect(url)
        empty = client.info("memory")["used_memory"]
        return cost(*command(url)).seconds, client.info("memory")["used_memory"] - empty


def measure(path, peers, full, repeats):
    """Seconds for newsfold and each peer, and Redis bytes for those that use it."""
    ours = [NEWSFOLD, "cluster", path, *([] if full else ["--copies-only"])]
    in_memory = {peer: [*PEERS, peer, path, "--threshold", 0.5, *["--full"] * full] for peer in peers}
    on_server = in_memory.pop("datasketch", None)
    sizes = {"newsfold": on_redis(lambda url: [*ours, "--redis", url])[1]}  # This warms the compile cache too.
    times = dict(zip(["newsfold", *in_memory], median_seconds([ours, *in_memory.values()], repeats), strict=True))
    if on_server:  # Once: it takes minutes.
        times["datasketch"], sizes["datasketch"] = on_redis(
            lambda url: [*on_server, "--redis-socket", url.removeprefix("unix://")]
        )
    return times, sizes


def main():
    options = parser(__doc__)
    options.add_argument("--articles", type=int, help="grow or cut each corpus to this many")
    options.add_argument("--peers", nargs="+", default=["gaoya", "rensa", "datasketch"])
    options.add_argument("--full", action="store_true", help="with stories, topics and labels")
    options.add_argument("--repeats", type=int, default=3)
    arguments = options.parse_args()
    print_row("Corpus", ["Program", "Articles a second", "newsfold's speed over it", "Redis bytes an article"])
    ratios = {peer: [] for peer in arguments.peers}
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as folder:
            count = line_count(path := grown(corpus, arguments.articles, folder))
            times, sizes = measure(path, arguments.peers, arguments.full, arguments.repeats)
        for name, taken in times.items():
            ratio, size = taken / times["newsfold"], f"{sizes[name] / count:,.0f}" if name in sizes else ""
            print_row(corpus.stem, [name, f"{count / taken:,.0f}", f"{ratio:.2f}", size])
            ratios.get(name, []).append(ratio)
    for peer, found in ratios.items():
        print_row("Geometric mean", [peer, "", f"{statistics.geometric_mean(found):.2f}", ""])


if __name__ == "__main__":
    main()
