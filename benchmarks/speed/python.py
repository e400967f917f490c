"""The Python API beside the command, and the time that `Index.add` takes for one article.

python -m benchmarks.speed.python CORPUS...
"""

import statistics
from functools import partial

import pandas
import polars

import newsfold
from benchmarks.baselines import print_row
from benchmarks.runs import NEWSFOLD, corpus
from benchmarks.speed.timing import cost, parser, seconds

SINGLES = 500


def whole(path, records, copies_only, repeats):
    """Median seconds of the command, and of `newsfold.cluster` on a list and on each kind of frame."""
    inputs = records, pandas.DataFrame(records), polars.DataFrame(records, infer_schema_length=None)
    runs = [partial(cost, NEWSFOLD, "cluster", path, *["--copies-only"] * copies_only)]
    runs += [partial(newsfold.cluster, given, copies_only=copies_only) for given in inputs]
    rounds = [[seconds(run) for run in runs] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def singles(records, copies_only):
    """Median and 99th percentile, in milliseconds, on an index that holds the rest of the corpus."""
    with newsfold.open(copies_only=copies_only) as index:
        index.add(records[:-SINGLES])
        times = [1000 * seconds(partial(index.add, [record])) for record in records[-SINGLES:]]
    return statistics.median(times), statistics.quantiles(times, n=100)[-1]


def main():
    options = parser(__doc__)
    options.add_argument("--repeats", type=int, default=3)
    arguments = options.parse_args()
    print_row("Corpus", ["Answers", "Command", "List", "pandas", "Polars", "One article, median", "p99"])
    for path in arguments.corpora:
        records = corpus(path)
        for copies_only in (True, False):
            one = singles(records, copies_only)
            command, *calls = whole(path, records, copies_only, arguments.repeats)
            cells = ["copies" if copies_only else "all", f"{command:.2f} s", *(f"{t / command:.2f}" for t in calls)]
            print_row(path.stem, cells + [f"{taken:.1f} ms" for taken in one])


if __name__ == "__main__":
    main()
