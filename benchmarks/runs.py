"""Runs the real `newsfold` command for the quality benchmarks."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

Record = dict[str, Any]
NEWSFOLD = Path(sys.executable).with_name("newsfold")


def corpus(path: Path) -> list[Record]:
    """The records of a JSON Lines file."""
    return msgspec.json.Decoder(Record).decode_lines(path.read_bytes())


def cluster(records: Iterable[Record], *flags: str) -> list[Record]:
    """The final result of each record, in input order."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "articles.jsonl"
        path.write_bytes(msgspec.json.Encoder().encode_lines(records))
        return run("cluster", str(path), *flags)


def run(*arguments: str) -> list[Record]:
    """The JSON lines that a `newsfold` command prints."""
    done = subprocess.run([NEWSFOLD, *arguments], capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(f"newsfold {arguments[0]} exited with {done.returncode}: {done.stderr.decode()}")
    return msgspec.json.Decoder(Record).decode_lines(done.stdout)
