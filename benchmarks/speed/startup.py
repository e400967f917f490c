"""How long commands take to start, beside a bare `import redis`, and the first run's compile time.

python -m benchmarks.speed.startup
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.baselines import print_row
from benchmarks.runs import NEWSFOLD
from benchmarks.speed.timing import cost, median_seconds
from newsfold.state.embedded import embedded_server

SAMPLE = Path(__file__).parents[2] / "newsfold" / "sample.jsonl"


def main():
    with embedded_server() as url, tempfile.TemporaryDirectory() as cache:
        cost(NEWSFOLD, "cluster", SAMPLE, "--redis", url)
        commands = {
            "`import redis`": [sys.executable, "-c", "import redis"],
            "`--help`": [NEWSFOLD, "--help"],
            "`lookup`": [NEWSFOLD, "lookup", "wire-160", "--redis", url],
            "`cluster --copies-only` on the sample": [NEWSFOLD, "cluster", SAMPLE, "--copies-only"],
            "`cluster` on the sample": [NEWSFOLD, "cluster", SAMPLE],
        }
        times = dict(zip(commands, median_seconds(commands.values(), 9), strict=True))
        empty_cache = ["env", f"NUMBA_CACHE_DIR={cache}"]
        times["The same, compiling first"] = cost(*empty_cache, NEWSFOLD, "cluster", SAMPLE).seconds
    for name, taken in times.items():
        print_row(name, [f"{taken:.2f} s", f"{taken / times['`import redis`']:.1f}"])


if __name__ == "__main__":
    main()
