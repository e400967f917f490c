"""What can be checked of deploy/ without Docker, Grafana or Kubernetes."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from deploy.grafana import dashboard
from newsfold.consumers.metrics import CATALOGUE
from newsfold.settings import GROUPS
from tests.servers import programs

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
ALERTS = DEPLOY / "prometheus/alerts.yml"
LABELS = {entry.name: (entry.label, entry.values) for entry in CATALOGUE}


def queries():
    panels = json.loads(dashboard.FILE.read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel.get("targets", ())]


def rules():
    return yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]


def selectors(expressions):
    """Each metric named, with its label matchers."""
    return re.findall(r"(newsfold_\w+?)(?:_bucket|_sum|_count)?\b(?:\{(.*?)\})?", " ".join(expressions))


def run(*command, **variables):
    done = subprocess.run(command, cwd=DEPLOY, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_committed_dashboard_is_current():
    assert dashboard.FILE.read_text() == dashboard.render(), "run `make dashboard`"


def test_the_dashboard_shows_every_metric_and_no_other():
    assert {name for name, _ in selectors(queries())} == set(LABELS)


def test_queries_and_alerts_use_only_catalogued_labels():
    for name, matchers in selectors([*queries(), *(rule["expr"] for rule in rules())]):
        label, values = LABELS[name]
        for used, value in re.findall(r'(\w+)!?="(.*?)"', matchers):
            assert used == "job" or (used == label and value in values)


def test_every_alert_fires_when_it_should():
    run(programs.promtool(), "check", "config", "prometheus/prometheus.yml")
    run(programs.promtool(), "test", "rules", "prometheus/alerts_test.yml")
    cases = yaml.safe_load((DEPLOY / "prometheus/alerts_test.yml").read_text())["tests"]
    fired = {check["alertname"] for case in cases for check in case["alert_rule_test"] if "exp_alerts" in check}
    assert fired == {rule["alert"] for rule in rules()}


def test_compose_is_valid_and_publishes_on_loopback_only():
    command = [programs.docker_compose(), "-f", "compose.yml", "config", "--format", "json"]
    services = json.loads(run(*command, NEWSFOLD_TOKEN="a", GRAFANA_PASSWORD="b"))["services"].values()
    assert {port["host_ip"] for service in services for port in service["ports"]} == {"127.0.0.1"}
    mounts = [volume for service in services for volume in service.get("volumes", ()) if volume["type"] == "bind"]
    assert mounts and all(Path(mount["source"]).exists() for mount in mounts)


@pytest.mark.parametrize(
    "file", ["deploy/Dockerfile", "deploy/compose.yml", "deploy/kubernetes/newsfold.yml", "docs/deploy.md"]
)
def test_every_variable_is_a_setting(file):
    settings = {name for groups in GROUPS.values() for group in groups for name in group.__struct_fields__}
    used = {name.lower() for name in re.findall(r"NEWSFOLD_(\w+)", (ROOT / file).read_text())}
    assert used and used <= settings


def test_the_manual_lists_every_metric_and_alert():
    manual = (ROOT / "docs/deploy.md").read_text()
    assert set(re.findall(r"^\| `(newsfold_\w+)`", manual, re.MULTILINE)) == set(LABELS)
    assert set(re.findall(r"^\| `(Newsfold\w+)`", manual, re.MULTILINE)) == {rule["alert"] for rule in rules()}
