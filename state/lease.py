"""Lets one worker at a time run a job."""

from datetime import timedelta

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script
from newsfold.stream.clock import MILLISECOND

LEASE = Script("clock.lua", "lease.lua")


class Lease:
    """A script that writes for the job first checks that the key `lease:<job>` still holds `token`."""

    def __init__(self, namespace: Namespace, job: str, term: timedelta = timedelta(seconds=30)) -> None:
        self._namespace = namespace
        self._job = job
        self._term = term
        self.token = 0

    def hold(self) -> bool:
        """Take or renew the lease. A new `token` means that another worker may have held it meanwhile."""
        return self._take(self._term // MILLISECOND)

    def release(self) -> None:
        if self.token:
            self._take(1)
            self.token = 0

    def _take(self, milliseconds: int) -> bool:
        self.token = int(self._namespace.run(LEASE, [self._job, self.token, milliseconds]) or 0)
        return self.token != 0
