"""Finds each outside program on PATH, or fetches it, or says what to install."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from newsfold.state.conda import fetched

MAC_BROWSERS = ("/Applications/Chromium.app/Contents/MacOS", "/Applications/Google Chrome.app/Contents/MacOS")


def _installed(program, *version_arguments, matching=""):
    """The program on PATH, if what it prints about its version matches."""
    path = shutil.which(program)
    if path and version_arguments:
        banner = subprocess.run([path, *version_arguments], capture_output=True, text=True)
        if not re.search(matching, banner.stdout + banner.stderr):
            return None
    return Path(path) if path else None


@cache
def oldest_redis():
    """Redis 7.0, the oldest that newsfold supports."""
    return _installed("redis-server", "--version", matching=r"v=7\.0\.") or fetched("redis-server", "redis-server=7.0")


def redis_cli():
    return _installed("redis-cli") or fetched("redis-cli", "redis-server=7.0")


@cache
def java():
    """Java 17 or later."""
    return _installed("java", "-version", matching=r'version "(1[7-9]|[2-9]\d)') or fetched("java", "openjdk=21")


def maven():
    return _installed("mvn") or fetched("mvn", "maven=3")


def prometheus():
    return _installed("prometheus") or fetched("prometheus", "prometheus")


def promtool():
    if path := _installed("promtool"):
        return path
    raise RuntimeError("This test needs promtool: `apt-get install prometheus` or `brew install prometheus`")


@cache
def docker_compose():
    """Compose 2 or later. Its `config` command needs no Docker engine."""
    return _installed("docker-compose", "version", matching=r"version v?[2-9]") or fetched(
        "docker-compose", "docker-compose>=2"
    )


def kcat():
    return _installed("kcat") or fetched("kcat", "kafkacat")


def chromium():
    found = [shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome")]
    found += [shutil.which(name, path=":".join(MAC_BROWSERS)) for name in ("Chromium", "Google Chrome")]
    for path in filter(None, found):
        return Path(path)
    raise RuntimeError("This test needs Chromium: `apt-get install chromium` or `brew install --cask google-chrome`")
