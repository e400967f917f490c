"""Runs the work of requests on a few threads, and turns away what would wait too long for one."""

import asyncio
from collections.abc import Callable

import anyio
from starlette.exceptions import HTTPException
from starlette.responses import Response

from newsfold.web.connections import most_connections

WAITING_SHARE = 4  # One connection in this many may wait here, so that there is always room for a probe.


class Threads:
    def __init__(self, count: int, patience: float | None = None) -> None:
        """A request waits for at most `patience` seconds."""
        self._free, self._limiter, self._patience = anyio.Semaphore(count), anyio.CapacityLimiter(count), patience

    async def run(self, answer: Callable[[], Response]) -> Response:
        """A thread that is still waiting for Redis when the server stops is left behind."""
        try:
            await self._turn()
            try:
                return await anyio.to_thread.run_sync(answer, abandon_on_cancel=True, limiter=self._limiter)
            finally:
                self._free.release()
        except asyncio.CancelledError:
            raise HTTPException(503, "newsfold is stopping") from None

    async def _turn(self) -> None:
        if self._free.statistics().tasks_waiting < most_connections() // WAITING_SHARE:
            with anyio.move_on_after(self._patience):
                return await self._free.acquire()
        raise HTTPException(503, "other requests of this kind are in hand: try again", {"Retry-After": "5"})
