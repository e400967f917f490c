"""Runs the real `newsfold cluster` command for the quality benchmarks."""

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
        run = subprocess.run([NEWSFOLD, "cluster", path, *flags], capture_output=True, check=False)
    if run.returncode:
        raise RuntimeError(f"newsfold cluster exited with {run.returncode}: {run.stderr.decode()}")
    return msgspec.json.Decoder(Record).decode_lines(run.stdout)
