"""The second process of `newsfold cluster`."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.news import feed
from tests.servers.process import wait_until

CLUSTER = [sys.executable, "-m", "newsfold", "cluster"]

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="only then is there a second process"
)


def on_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


@pytest.mark.parametrize(
    "flags",
    [
        ["--copies-only"],
        ["--annotate"],
        ["--copies-only", "--workers", "3"],
        ["--copies-only", "--similarity=keywords"],
    ],
    ids=" ".join,
)
def test_it_changes_neither_results_nor_messages(tmp_path, flags):
    records = feed(2500)
    odd = [records[7] | {"text": "Rewritten."}, {"id": records[9]["id"], "__deleted": True}, {"id": "no text"}]
    path = tmp_path / "news.jsonl"
    path.write_text("\n".join([*map(json.dumps, records[:1500] + odd + records[1500:]), "{cut off"]))
    two, one = (
        subprocess.run([*CLUSTER, path, *flags], capture_output=True, text=True, preexec_fn=limit)
        for limit in (None, on_one_core)
    )
    assert "Rejected 2 of 2,504 records" in one.stderr
    assert (two.returncode, two.stdout.splitlines()) == (3, one.stdout.splitlines())
    assert [line for line in two.stderr.splitlines() if "compiling" not in line] == one.stderr.splitlines()


@pytest.fixture
def waiting(redis_url):
    """A command that waits for its standard input, and the id of the process that reads it."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*CLUSTER, "-", "--copies-only", "--redis", redis_url], text=True, **pipes) as command:
        print("{cut off", file=command.stdin, flush=True)
        assert any("rejected stdin:1" in line for line in command.stderr)
        processes = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
        [reader] = [process for process in processes if f"PPid:\t{command.pid}\n" in status_of(process)]
        yield command, reader
        command.kill()


def status_of(process):
    try:
        return Path(f"/proc/{process}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return "zombie"


def has_ended(process):
    return "zombie" in status_of(process)


def test_its_death_is_an_error_and_not_the_end_of_the_input(waiting):
    command, reader = waiting
    os.kill(reader, signal.SIGKILL)
    assert command.wait() == 1
    assert (command.stdout.read(), "was killed" in command.stderr.read()) == ("", True)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_it_ends_with_the_command(waiting, number):
    command, reader = waiting
    assert not has_ended(reader)
    command.send_signal(number)
    wait_until(lambda: has_ended(reader), "the end of the reading process")
