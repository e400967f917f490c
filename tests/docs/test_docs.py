import re
import subprocess
import sys
from pathlib import Path

from docs import settings
from tests.deployment import Deployment

ROOT = Path(__file__).parents[2]


def example(name, *arguments):
    command = [sys.executable, ROOT / "docs" / "examples" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_producer_and_the_feed_page(tmp_path, kafka, redis_url):
    with Deployment(tmp_path, kafka.address, redis_url, partitions=1) as site:
        site.service("--copies-only").start()
        example("producer.py", kafka.address, site.topic)
        site.settle(["wire-1", "post-7"])
    page = example("feed_page.py", redis_url, site.name, "post-7", "wire-1", "not-yet-clustered")
    assert [line.strip() for line in page.splitlines()] == ["wire-1 (1 other source)", "not-yet-clustered"]


def test_the_settings_page_is_current():
    assert settings.PAGE.read_text("utf-8") == settings.page(), "run make docs"


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], anchor
