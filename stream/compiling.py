"""Tells the user why the first run is slow."""

import functools
import logging

from numba.core import event

log = logging.getLogger(__name__)


class _Announcer(event.Listener):
    told = False

    def on_start(self, _: object) -> None:
        if not self.told:
            self.told = True
            log.info("compiling kernels for this machine; later runs load them from the cache")

    def on_end(self, _: object) -> None:
        pass


@functools.cache
def announce_compiling() -> None:
    """Loading a kernel from the cache does not count."""
    event.register("numba:compile", _Announcer())
