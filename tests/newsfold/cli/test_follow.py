import json
import signal
import subprocess
import sys
import uuid

import httpx
import pytest

from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.settings import KafkaSettings
from tests.consumers.feeds.site import rss, serving
from tests.consumers.kafka.topics import read

REPORT = (
    "The ferry to Tern Island will stop running for three weeks in April while its landing stage is rebuilt, the "
    "harbour authority said on Monday, and a smaller boat will carry foot passengers twice a day."
)
NEWSFOLD = [sys.executable, "-m", "newsfold"]


def item(site):
    return {"guid": f"tag:{site}", "title": "Ferry stops", "description": REPORT, "link": f"https://{site}.example/1"}


@pytest.fixture
def site():
    with serving() as site:
        site.pages = {"/a": rss(item("a")), "/b": rss(), "/broken": (500, {}, b"")}
        yield site


def test_one_command_gives_a_live_front_page(site, redis_url, tmp_path):
    (listing := tmp_path / "feeds.txt").write_text("".join(f"{site.url}{path}\n" for path in site.pages))
    store = ["--redis", redis_url, "--namespace", uuid.uuid4().hex]
    command = [*NEWSFOLD, "follow", listing, *store, "--port", "0", "--interval", "1s"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as follower:

        def logged(words):
            return next(line for line in follower.stderr if words in line)

        try:
            console = logged("listening on").split()[-1]
            logged("/a: 1 new")
            site.pages["/b"] = rss(item("b"))
            logged("/b: 1 new")
            result = httpx.get(f"{console}/v1/articles/tag:b", timeout=60).json()
            assert (result["shown_id"], result["source_count"]) == ("tag:a", 2)
            assert httpx.get(console, follow_redirects=True, timeout=60).status_code == 200
        finally:
            follower.send_signal(signal.SIGTERM)
    assert follower.returncode == 0


def test_once_into_the_input_topic(site, kafka):
    topic = uuid.uuid4().hex
    urls = [site.url + path for path in site.pages]
    command = [*NEWSFOLD, "follow", *urls, "--once", "--kafka", kafka.address, "--input-topic", topic]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "/broken: it answers with status 500" in done.stderr) == (3, True)
    with Broker(KafkaSettings(kafka=kafka.address)) as broker:
        [message] = read(broker, topic)
    assert (message.key, json.loads(message.value)["text"]) == (b"tag:a", REPORT)
