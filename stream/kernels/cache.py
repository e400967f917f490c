"""Keeps compiled kernels in files, under names that change with anything that went into them."""

import functools
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from xxhash import xxh3_64_digest

from newsfold.stream.errors import NewsfoldError

log = logging.getLogger(__name__)

STREAM = Path(__file__).parent.parent
IMPORT = re.compile(rb"^ *from newsfold\.stream(?:\.([\w.]+))? import (\([^)]*\)|.*)", re.MULTILINE)
CHECK_BYTES = 8

on_first_compile: list[Callable[[], None]] = []


def cached(function: Callable[..., Any], variant: str, compiled: Callable[[], bytes]) -> bytes:
    sources = source_digest(Path(function.__code__.co_filename))
    name = f"{function.__name__}.{xxh3_64_digest(sources + variant.encode()).hex()}.kernel"
    for folder in _folders():
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            # A file that is being written, or that a crash has cut short, must not be run.
            if xxh3_64_digest(code := stored[CHECK_BYTES:]) == stored[:CHECK_BYTES]:
                return code
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
            announce()
            code = compiled()
            (folder / name).write_bytes(xxh3_64_digest(code) + code)
            return code
    raise NewsfoldError("no folder can be written for compiled kernels: name one in NUMBA_CACHE_DIR")


def _folders() -> list[Path]:
    named = os.environ.get("NUMBA_CACHE_DIR")
    return [Path(named)] if named else [STREAM / "__pycache__", user_cache_path("newsfold") / "kernels"]


@functools.cache
def announce() -> None:
    log.info("compiling kernels for this machine; later runs load them from the cache")
    for action in on_first_compile:
        action()


@functools.cache
def source_digest(module: Path) -> bytes:
    """Of a module and of all that it imports from `stream/`, however indirectly."""
    reached = [module]
    for path in reached:
        reached += [other for other in _read(path)[1] if other not in reached]
    return b"".join(_read(path)[0] for path in reached)


@functools.cache
def _read(module: Path) -> tuple[bytes, list[Path]]:
    source, imported = module.read_bytes(), []
    for parent, names in IMPORT.findall(source):
        place = STREAM.joinpath(*parent.decode().split("."))
        files = [place / name for name in re.findall(r"\w+", names.decode())] if place.is_dir() else [place]
        imported += [path for file in files if (path := file.with_suffix(".py")).exists()]
    return xxh3_64_digest(source), list(dict.fromkeys(imported))
