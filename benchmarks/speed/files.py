"""Time and peak memory of the commands on files, as the input grows and changes form.

python -m benchmarks.speed.files CORPUS [--articles 10000]

Give a corpus of short articles: a command's peak memory never reads lower than this process's own.
"""

import csv
import itertools
import tempfile
from pathlib import Path

from benchmarks.baselines import print_row
from benchmarks.runs import NEWSFOLD
from benchmarks.speed.timing import cost, endless, parser, write_lines

COLUMNS = ["id", "title", "text", "published_at", "label"]


def write_table(path, records):
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        table.writeheader()
        table.writerows(records)
    return path


def lengthened(records, times):
    for group in zip(*[records] * times, strict=False):
        yield group[0] | {"text": "\n".join(record["text"] for record in group)}


def main():
    options = parser(__doc__)
    options.add_argument("--articles", type=int, default=10_000)
    arguments = options.parse_args()
    count, source = arguments.articles, arguments.corpora[0]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        usual = write_lines(folder / "usual.jsonl", itertools.islice(endless(source), count))
        table = write_table(folder / "usual.csv", itertools.islice(endless(source), count))
        many = write_lines(folder / "many.jsonl", itertools.islice(endless(source), 10 * count))
        long = write_lines(folder / "long.jsonl", itertools.islice(lengthened(endless(source), 10), count))
        commands = {
            f"`cluster`, {count:,} articles": ["cluster", usual],
            "Ten times as many": ["cluster", many],
            "Each ten times as long": ["cluster", long],
            "From CSV to CSV, with `--annotate`": ["cluster", table, "--annotate", "--output", folder / "out.csv"],
            "With `--state`": ["cluster", usual, "--state", folder / "state"],
            "`check` of the same articles": ["check", usual, "--state", folder / "state"],
            "`verify`": ["verify", "--state", folder / "state"],
        }
        for topics in (100, 10_000):
            flags = ["--state", folder / str(topics), "--topics", topics]
            commands[f"Ten times as many, with `--state` and `--topics {topics}`"] = ["cluster", many, *flags]
            commands[f"`recenter` of those {topics:,} topics"] = ["recenter", *flags]
        cost(NEWSFOLD, "cluster", usual)  # Warms the compile cache.
        print_row("Command", ["Seconds", "Peak MB"])
        for title, command in commands.items():
            taken, megabytes = cost(NEWSFOLD, *command)
            print_row(title, [f"{taken:.1f}", f"{megabytes:.0f}"])


if __name__ == "__main__":
    main()
