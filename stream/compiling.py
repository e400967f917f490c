"""Compiles kernels with numba, and keeps their cache from going stale."""

import functools
import hashlib
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from newsfold.stream.errors import NewsfoldError

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

FOLDER = Path(__file__).parent
IMPORT = re.compile(rb"^from newsfold\.stream(?:\.([\w.]+))? import (\([^)]*\)|.*)", re.MULTILINE)

on_first_compile: list[Callable[[], None]] = []


def kernel(*, inline: bool = False, allocates: bool | None = None, **options: Any) -> Callable[[Function], Function]:
    """A cached `njit` that releases the interpreter lock.

    One that never `allocates` is spared counting references to the arrays that it hands to helpers, which can halve
    its time. numba passes that choice on to the kernels that it calls, unless they make their own.
    """
    if allocates is not None:
        options["_nrt"] = allocates

    def compiled(function: Function) -> Function:
        njit: Any = numba.njit
        dispatcher = njit(nogil=True, no_cfunc_wrapper=True, inline="always" if inline else "never", **options)(
            function
        )
        try:
            dispatcher._cache = _Cache(function)
        except RuntimeError:
            raise NewsfoldError("no folder can be written for compiled kernels: name one in NUMBA_CACHE_DIR") from None
        return cast("Function", dispatcher)

    return compiled


class _Cache(FunctionCache):
    """numba's own cache, with two faults mended. It is why numba's version is bounded."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba stamps a kernel with its own file alone, yet builds in the helpers and constants of other files.
        # The digest goes in the name, as another version's index may not even unpickle.
        digest = source_digest(Path(function.__code__.co_filename))
        self._cache_file = IndexDataCacheFile(self.cache_path, f"{self._impl.filename_base}.{digest}", digest)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, which takes as long as the rest of a command's start.
        rtsys.initialize(context)
        return self._load_overload(signature, context)


@functools.cache
def source_digest(module: Path) -> str:
    """Of a module and of all that it imports from `stream/`, however indirectly."""
    digest, reached = hashlib.sha256(), [module]
    for path in reached:
        source, imported = _read(path)
        digest.update(source)
        reached += [other for other in imported if other not in reached]
    return digest.hexdigest()[:16]


@functools.cache
def _read(module: Path) -> tuple[bytes, list[Path]]:
    source, imported = module.read_bytes(), []
    for parent, names in IMPORT.findall(source):
        place = FOLDER.joinpath(*parent.decode().split("."))
        files = [place / name for name in re.findall(r"\w+", names.decode())] if place.is_dir() else [place]
        imported += [path for file in files if (path := file.with_suffix(".py")).exists()]
    return source, list(dict.fromkeys(imported))


class _Announcer(event.Listener):
    """Tells the user why the first run is slow. Loading a kernel from the cache does not count."""

    told = False

    def on_start(self, started: event.Event) -> None:
        if not self.told and started.data["dispatcher"].__module__.startswith("newsfold."):
            self.told = True
            log.info("compiling kernels for this machine; later runs load them from the cache")
            for action in on_first_compile:
                action()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())
