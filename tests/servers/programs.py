"""Finds each outside program on PATH, or else fetches it from conda-forge or the system's package manager."""

import fcntl
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from newsfold.state.conda import fetched

MAC_BROWSERS = ("/Applications/Chromium.app/Contents/MacOS", "/Applications/Google Chrome.app/Contents/MacOS")
APT = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
INSTALL = {
    "apt-get": [[*APT, "update"], [*APT, "install", "-y", "--no-install-recommends"]],
    "dnf": [["dnf", "install", "-y"]],
    "brew": [["brew", "install"]],
}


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


def unsupported_redis():
    return fetched("redis-server", "redis-server=6.2")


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
    folder = user_cache_path("newsfold") / "promtool"

    def find():
        return shutil.which("promtool") or shutil.which("promtool", path=folder / "usr/bin")

    def unpack():
        """Installing Debian's package would need root, and start a server. Newer releases split promtool off."""
        (folder / "partial").mkdir(parents=True, exist_ok=True)
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={folder}", "-o", f"Dir::Cache={folder}"]
        for arguments in (["update"], ["download", "promtool"], ["download", "prometheus"]):
            subprocess.run([*apt, *arguments], cwd=folder, capture_output=True)
        for package in folder.glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, folder])

    packages = {"dnf": ["golang-github-prometheus"], "brew": ["prometheus"]}
    return _provided("promtool", find, unpack if shutil.which("apt-get") else lambda: _install(packages))


@cache
def docker_compose():
    """Compose 2 or later. Its `config` command needs no Docker engine."""
    return _installed("docker-compose", "version", matching=r"version v?[2-9]") or fetched(
        "docker-compose", "docker-compose>=2"
    )


def kcat():
    return _installed("kcat") or fetched("kcat", "kafkacat")


def chromium():
    def find():
        folders = os.pathsep.join([os.environ["PATH"], *MAC_BROWSERS])
        names = ("chromium", "chromium-browser", "google-chrome", "Chromium", "Google Chrome")
        return next(filter(None, (shutil.which(name, path=folders) for name in names)), None)

    packages = {"apt-get": ["chromium", "fonts-noto-cjk"], "dnf": ["chromium"], "brew": ["google-chrome"]}
    return _provided("Chromium", find, lambda: _install(packages))


def _provided(name, find, provide):
    """For the programs that conda-forge lacks."""
    with (user_cache_path("newsfold", ensure_exists=True) / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not find():
            provide()
    if not (path := find()):
        raise RuntimeError(f"This test needs {name} on PATH, and could not install it")
    return Path(path)


def _install(packages):
    """`packages` has their names for each package manager."""
    if manager := next(filter(shutil.which, packages), None):
        sudo = ["sudo", "-p", f"Password to install {packages[manager][0]} for newsfold's tests: "]
        *earlier, install = INSTALL[manager]
        for command in (*earlier, [*install, *packages[manager]]):
            subprocess.run([*([] if manager == "brew" or os.geteuid() == 0 else sudo), *command])
