import os
import re
import signal
import subprocess

import httpx

from tests.deployment import NEWSFOLD


def test_the_demo_ignores_the_users_state_shows_its_findings_and_serves_until_interrupted(tmp_path):
    elsewhere = {"NEWSFOLD_REDIS": f"unix://{tmp_path}/absent", "NEWSFOLD_STATE": str(tmp_path / "state")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([NEWSFOLD, "demo", "--serve", "--port", "0"], env=os.environ | elsewhere, **pipes) as demo:
        try:
            address = next(found[1] for line in demo.stderr if (found := re.search(r"open (http\S+)", line)))
            assert "Skarrow Bridge" in httpx.get(f"{address}/copies", trust_env=False).text
        finally:
            demo.send_signal(signal.SIGINT)
        printed, _ = demo.communicate(timeout=30)
    assert demo.returncode == 0
    assert not list(tmp_path.iterdir())

    opening, copies, look_alikes, stories, topics, labels = printed.split("\n\n")
    assert "fiction written by a language model" in opening
    assert "+ Commuters face long detour as Skarrow Bridge shuts" in copies
    assert "Calloway Fen Dairies raises quarterly dividend" in look_alikes
    assert "the same wording" in look_alikes
    assert re.search(r"\d reports Barge strike closes", stories)
    assert re.search(r"\d articles \w+, ", topics)
    assert re.search(r"sport +\d+% ", labels)
