"""What the speed benchmarks share."""

import argparse
import itertools
import os
import platform
import random
import statistics
import string
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.runs import corpus

PEERS = [sys.executable, Path(__file__).parent.parent / "peers.py"]
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # Peak resident memory of its largest process.


def parser(description):
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    made.add_argument("corpora", nargs="+", type=Path, help="JSON Lines files")
    return made


def cost(*command):
    """Of a whole process, from its start to its exit."""
    started = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"{command} exited with {process.returncode}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * MAXRSS_UNIT / 2**20)


def median_seconds(commands, repeats):
    """The commands take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[cost(*command).seconds for command in commands] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def endless(path):
    """A corpus over and over, its letters permuted anew each time: the same lengths and copies, but no repeats."""
    records = corpus(path)
    yield from records
    han = sorted({c for record in records for c in record.get("text") or "" if "一" <= c <= "鿿"})
    for turn in itertools.count(1):
        rng = random.Random(turn)
        letters = "".join(rng.sample(string.ascii_lowercase, 26))
        table = str.maketrans(
            string.ascii_letters + "".join(han), letters + letters.upper() + "".join(rng.sample(han, len(han)))
        )
        for record in records:
            texts = {name: record[name].translate(table) for name in ("title", "text") if record.get(name)}
            yield record | texts | {"id": f"{record['id']}~{turn}"}


def grown(path, count, folder):
    """A file of `count` articles made from a corpus, or the corpus itself if `count` is None."""
    if count is None:
        return path
    return write_lines(Path(folder, path.name), itertools.islice(endless(path), count))


def write_lines(path, records):
    with path.open("wb") as file:
        file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
    return path


def line_count(path):
    with path.open("rb") as lines:
        return sum(1 for _ in lines)
