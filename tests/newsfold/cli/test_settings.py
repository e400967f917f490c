import os
import subprocess
import sys

import pytest

from newsfold.settings import GROUPS
from tests.deployment import json_lines, newsfold
from tests.news import report

THREE_COPIES = json_lines(report(id, "one") for id in "abc")


def size_with(*flags, **variables):
    done = newsfold("cluster", "-", "--copies-only", *flags, input=THREE_COPIES, env=os.environ | variables)
    return done.lines[0]["cluster_size"]


def test_a_flag_beats_a_variable_and_a_variable_beats_the_file(tmp_path):
    config = tmp_path / "newsfold.toml"
    config.write_bytes('\ufeff# for every command\r\nmin-pts = 4\r\nkafka = "broker:9092"\r\n'.encode())
    assert size_with("--config", config) == 1
    assert size_with("--config", config, NEWSFOLD_MIN_PTS="3") == 3
    assert size_with("--config", config, "--min-pts", 5, NEWSFOLD_MIN_PTS="3") == 1


@pytest.mark.parametrize(
    ("flags", "variables", "toml", "named"),
    [
        (["--min-ptz", "3"], {}, "", "--min-ptz"),
        ([], {"NEWSFOLD_RETENTON": "3d"}, "", "NEWSFOLD_RETENTON; did you mean NEWSFOLD_RETENTION?"),
        ([], {}, 'retenton = "3d"', "retenton; did you mean retention?"),
        ([], {}, "retention = 30", "--retention"),
        ([], {}, "min_pts = true", "--min-pts"),
        ([], {}, "min_pts = ", "must be TOML"),
        (["--min-pts", "1"], {}, "", "--min-pts"),
        (["--namespace", "a}b"], {}, "", "--namespace"),
        (["--redis", "localhost:6379"], {}, "", "--redis"),
        (["--redis", "redis://localhost", "--state", "x"], {}, "", "either --redis or --state"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(tmp_path, flags, variables, toml, named):
    (config := tmp_path / "c.toml").write_text(toml)
    done = newsfold("cluster", "-", "--config", config, *flags, input="", env=os.environ | variables, status=2)
    assert named in done.stderr


def test_no_two_settings_share_a_name():
    names = [name for groups in GROUPS.values() for group in groups for name in group.__struct_fields__]
    assert len(names) == len(set(names))


def test_help_and_lookup_load_no_heavy_library():
    code = "import sys, newsfold.cli.main as cli, newsfold.state.queries.articles; [*cli.COMMANDS]; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "click" in loaded
    assert not {"numba", "numpy", "scipy", "kafka", "rich", "starlette"}.intersection(loaded)


def test_finding_copies_loads_no_other_command_and_no_list():
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = newsfold("cluster", "-", "--copies-only", input=THREE_COPIES, env=timed)
    loaded = {line.rpartition("|")[2].strip().removeprefix("newsfold.") for line in done.stderr.splitlines()}
    assert "engine.articles" in loaded
    unneeded = {"cli.first_run", "cli.reading", "cli.service", "engine.index", "state.queries.filters"}
    assert not unneeded & loaded


def test_logs_are_json_on_request():
    done = newsfold("cluster", "-", "--copies-only", "--log-format", "json", input="nonsense\n", status=3)
    assert all(line.startswith('{"time":') for line in done.stderr.splitlines())
    assert "rejected" in done.stderr
