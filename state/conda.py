"""Fetches a program from conda-forge into the user's cache, once."""

import fcntl
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from newsfold.stream.errors import NewsfoldError

log = logging.getLogger(__name__)


def fetched(program: str, package: str) -> Path:
    """The path of `program` from `package`, a conda spec such as `valkey-server=9.1.0`."""
    prefix = user_cache_path("newsfold") / re.sub(r"[^\w.]+", "-", package)
    complete = prefix / ".complete"
    if not complete.exists():
        import asyncio

        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with (prefix / ".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not complete.exists():
                    log.warning("Fetching %s from conda-forge into %s. This happens once.", package, prefix)
                    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread has an event loop already.
                        thread.submit(asyncio.run, _install(package, prefix)).result()
                    complete.touch()
        except Exception as error:  # py-rattler's exceptions share no narrower base.
            cause = str(error).strip().partition("\n")[0]
            raise NewsfoldError(f"cannot fetch {package} ({cause}): put {program} on PATH instead") from None
    return prefix / "bin" / program


async def _install(package: str, prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
