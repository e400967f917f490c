import csv
import random
import signal
import subprocess
import sys

import pytest

from newsfold.stream.models.settings import MAX_LABELS
from tests.deployment import NEWSFOLD, json_lines, newsfold
from tests.news import edited, feed, grouped, report

ORIGINAL = report("a", source="wire", published_at="2026-03-02T08:00Z")
RECORDS = [ORIGINAL, edited(ORIGINAL, "b", random.Random(0)) | {"source": "paper"}, report("c")]


@pytest.fixture
def command(store_url, namespace):
    def run(*arguments, **options):
        return newsfold(*arguments, "--redis", store_url, "--namespace", namespace.name, **options)

    run("cluster", "-", "--copies-only", input=json_lines(RECORDS))
    return run


def test_reading_commands(command):
    [b] = command("lookup", "b", "nobody", "--members", status=1).lines
    assert (b["shown_id"], b["source_count"], [member["id"] for member in b["members"]]) == ("a", 2, ["a", "b"])

    [together], [apart] = command("explain", "b", "a").lines, command("explain", "a", "c").lines
    [step] = together["path"]
    assert (step["relation"], step["second_title"]) == ("copy", ORIGINAL["title"])
    assert step["evidence"]["containment"] > 0.8
    assert not apart["same_cluster"]
    assert apart["comparison"]["evidence"]["containment"] < 0.2

    known, unknown = command("check", "-", input=json_lines([ORIGINAL | {"id": "x"}, report("y")])).lines
    assert ([match["id"] for match in known["matches"]], unknown["matches"]) == (["a", "b"], [])
    command("lookup", "x", status=1)
    command("verify")


def test_editing_commands(command):
    a, b = command("separate", "a", "b").lines
    assert a["cluster_id"] != b["cluster_id"]
    assert command("explain", "a", "b").lines[0]["reason"] == "an editor separated them"
    a, b = command("separate", "b", "a", "--undo").lines
    assert a["cluster_id"] == b["cluster_id"]

    assert [line["status"] for line in command("delete", "a", "nobody", status=1).lines] == ["deleted"]
    assert not command("lookup", "b").lines[0]["is_duplicate"]

    command("drop", input="n\n", status=1)
    command("drop", input="y\n")
    assert "nothing is stored" in command("lookup", "b", status=1).stderr


def test_the_same_input_gives_the_same_output_whatever_the_workers():
    records = feed(2500)
    first, second = (newsfold("cluster", "-", "--workers", n, input=json_lines(records)) for n in (1, 3))
    assert first.stdout == second.stdout
    assert [line["id"] for line in first.lines] == [record["id"] for record in records]
    assert "version" not in first.lines[0]
    assert grouped({r["id"]: r["cluster_id"] for r in first.lines}) == grouped(
        {r["id"]: r["original"] for r in records}
    )


def test_a_state_folder_keeps_all_four_answers(tmp_path):
    state, records = ["--state", tmp_path / "state"], [*feed(60), report("unlabelled")]
    printed = newsfold("cluster", "-", *state, "--stories", tmp_path / "s.csv", input=json_lines(records)).lines
    stored = newsfold("lookup", *(record["id"] for record in records), *state).lines
    assert [{name: value for name, value in line.items() if name != "version"} for line in stored] == printed
    assert all(line["story_id"] and line["topic_id"] and line["label"] for line in printed)

    assert sum(topic["size"] for topic in newsfold("topics", *state).lines) == len(records)
    largest = newsfold("stories", *state).lines[0]
    assert largest["size"] == sum(line["story_id"] == largest["story_id"] for line in printed) > 1
    assert newsfold("stories", "--sort", "growth", *state).lines[0]["growth"] == largest["size"]
    with (tmp_path / "s.csv").open(encoding="utf-8-sig") as rows:
        assert sum(int(row["articles"]) for row in csv.DictReader(rows)) == len(records)
    newsfold("recenter", *state)
    newsfold("verify", *state)


def test_one_label_too_many_is_reported_but_not_learned():
    records = [report(f"a{n}", label=f"label {n}") for n in range(MAX_LABELS + 1)] + [report("z", label="label 0")]
    done = newsfold("cluster", "-", input=json_lines(records))
    assert [line["label"] for line in done.lines] == [record["label"] for record in records]
    assert f"1 articles were not learned from, as their labels are past the first {MAX_LABELS}" in done.stderr


def test_a_table_on_standard_input():
    rows = "id,text\n" + "".join(f"{record['id']},{record['text']}\n" for record in RECORDS)
    lines = newsfold("cluster", "-", "--format", "csv", "--copies-only", input=rows).lines
    assert [line["is_duplicate"] for line in lines] == [False, True, False]


def test_ctrl_c_while_waiting_for_standard_input_ends_quietly():
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([NEWSFOLD, "cluster", "-", "--copies-only", "--format", "jsonl"], **pipes) as process:
        print(json_lines([{"id": "no text"}]), end="", file=process.stdin, flush=True)
        next(line for line in process.stderr if "rejected" in line)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == ("Aborted!", 1)


def test_a_mistyped_state_folder_is_not_made(tmp_path):
    done = newsfold("drop", "--namespace", "default", "--yes", "--state", tmp_path / "typo", status=1)
    assert "no such folder" in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_process_that_compiles_ahead_runs_through():
    subprocess.run([sys.executable, "-m", "newsfold.cli.first_run"], check=True)
