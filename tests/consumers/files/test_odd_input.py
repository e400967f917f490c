"""Odd ids, text and bytes, through the commands."""

import csv
import json
import os
import random
import subprocess
import sys
import uuid

import pytest

IDS = [
    "007",
    "7",
    "a/b?c",
    "{x}",
    "新闻 1",
    9223372036854775809,
    'say "a", \\b',
    "two\nlines",
    " a ",
    "1e5",
    "null",
    "*",
]
REPORT = (
    "The ferry to Tern Island will stop running for three weeks in April while its landing stage is rebuilt, the "
    "harbour authority said on Monday, and a smaller boat will carry foot passengers twice a day."
)
# NUL and controls, Latin, combining marks, Arabic, Thai, what NFKC expands, Han, surrogates, emoji, and anything.
ALPHABETS = [
    *((0, 0x20), (0x20, 0x7F), (0x300, 0x370), (0x600, 0x700), (0xE00, 0xE80), (0xFDF0, 0xFE00), (0x3300, 0x3400)),
    *((0x4E00, 0xA000), (0xD800, 0xE000), (0x1F600, 0x1F650), (0x10FFF0, 0x110000), (0, 0x110000)),
]


@pytest.fixture
def newsfold(redis_url, tmp_path):
    store = ["--redis", redis_url, "--namespace", uuid.uuid4().hex]

    def run(command, *arguments, status=0, **variables):
        line = [sys.executable, "-m", "newsfold", command, *store, *arguments]
        done = subprocess.run(line, cwd=tmp_path, env=os.environ | variables, capture_output=True)
        assert done.returncode == status, done.stderr.decode()
        assert b"Traceback" not in done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_ids_come_back_exactly(newsfold, tmp_path):
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"id": name, "text": REPORT}) for name in IDS))
    names = list(map(str, IDS))
    results = newsfold("cluster", "a.jsonl", "--copies-only")
    assert [(result["id"], result["shown_id"]) for result in results] == [(name, "007") for name in names]
    assert [result["id"] for result in newsfold("lookup", *names)] == names

    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *((name, REPORT) for name in names)])
    newsfold("cluster", "a.csv", "--copies-only", "--output", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["id"], row["status"]) for row in csv.DictReader(file)] == [(name, "unchanged") for name in names]


def odd_text(rng, longest):
    alphabets = rng.sample(ALPHABETS, rng.randint(1, 3))
    length = rng.choice([1, 2, 3, rng.randint(1, longest)])
    return "".join(chr(rng.randrange(*rng.choice(alphabets))) for _ in range(length))


def odd_lines(rng, count):
    """Records of arbitrary Unicode, many of them copies, among damaged records and arbitrary bytes."""
    texts = [odd_text(rng, 3000) for _ in range(count // 3)]
    for _ in range(count):
        record = {field: odd_text(rng, 20) for field in ("id", "title", "source", "url", "label") if rng.random() < 0.6}
        line = bytearray(json.dumps(record | {"text": rng.choice(texts)}).encode())
        if rng.random() < 0.1:
            line[rng.randrange(len(line))] = rng.randrange(256)
        if rng.random() < 0.1:
            line = bytearray(b"?" + rng.randbytes(rng.randrange(100)))
        yield bytes(line).replace(b"\n", b"?")


@pytest.mark.parametrize("flags", [(), ("--similarity", "keywords")], ids=["text", "keywords"])
def test_arbitrary_input_keeps_kernels_in_bounds_and_loses_no_row(newsfold, tmp_path, request, flags):
    lines = [json.dumps({"text": REPORT}).encode(), *odd_lines(random.Random(6), 1500)]
    (tmp_path / "a.jsonl").write_bytes(b"\n".join(lines))
    # The cache does not tell checked kernels from unchecked ones, so these get a folder of their own.
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(request.config.cache.mkdir("checked-kernels"))}
    rows = newsfold("cluster", "a.jsonl", "--annotate", *flags, status=3, **checked)
    assert len(rows) == len(lines)
    accepted = [row for row in rows if row["status"] != "rejected"]
    assert len(accepted) > len(lines) / 2
    assert all(row["cluster_id"] for row in accepted)
    assert all(row["newsfold_id"] == row["id"] for row in accepted if row.get("id", "").strip())
    assert any(row["is_duplicate"] for row in accepted)
    newsfold("verify")
