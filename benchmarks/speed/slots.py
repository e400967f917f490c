"""On a real Redis Cluster: the Redis CPU time and bytes an article that fall on the namespace's slot and on shards.

python -m benchmarks.speed.slots CORPUS... [--full] [--articles 500000] [--compare]
"""

import tempfile

from benchmarks.baselines import print_row
from benchmarks.runs import run
from benchmarks.speed.timing import grown, parser
from tests.news import grouped
from tests.servers.redis_cluster import RedisCluster


def usage(server):
    """Microseconds of CPU so far, and bytes of data."""
    info = server.client.info()
    buffers = info["mem_total_replication_buffers"] + info["mem_clients_normal"]
    return 1e6 * (info["used_cpu_user"] + info["used_cpu_sys"]), info["used_memory"] - buffers


def clusters(results):
    return grouped({result["id"]: result["cluster_id"] for result in results})


def main():
    options = parser(__doc__)
    options.add_argument("--full", action="store_true", help="with stories, topics and labels")
    options.add_argument("--articles", type=int, help="grow or cut each corpus to this many")
    options.add_argument("--compare", action="store_true", help="check that one server finds the same clusters")
    arguments = options.parse_args()
    mode = [] if arguments.full else ["--copies-only"]
    columns = ["Own slot, µs", "Shards, µs", "Own slot, bytes", "Shards, bytes", "Own slot's share", "Fullest primary"]
    print_row("Corpus", columns + ["Same clusters"] * arguments.compare)
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as folder, RedisCluster(folder) as cluster:
            path = str(grown(corpus, arguments.articles, folder))
            home = cluster.primary_of("newsfold:{default}:")
            servers = [home, *(server for server in cluster.primaries if server is not home)]
            before = list(map(usage, servers))
            results = run("cluster", path, *mode, "--redis", cluster.url)
            after = list(map(usage, servers))
            same = [clusters(results) == clusters(run("cluster", path, *mode))] if arguments.compare else []
        times, sizes = ([(a[i] - b[i]) / len(results) for a, b in zip(after, before, strict=True)] for i in (0, 1))
        figures = [f"{value:,.0f}" for value in (times[0], sum(times[1:]), sizes[0], sum(sizes[1:]))]
        shares = [f"{size / sum(sizes):.0%}" for size in (sizes[0], max(sizes))]
        print_row(corpus.name, [*figures, *shares, *("yes" if agrees else "no" for agrees in same)])


if __name__ == "__main__":
    main()
