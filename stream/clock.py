"""Times are epoch milliseconds. The loops read the clock, and pass the time in to all else."""

import time
from datetime import UTC, datetime, timedelta

MILLISECOND = timedelta(milliseconds=1)
EPOCH = datetime.fromtimestamp(0, UTC)


def now() -> int:
    return time.time_ns() // 1_000_000


def iso(milliseconds: int) -> str:
    """
    >>> iso(1_700_000_000_000)
    '2023-11-14T22:13:20Z'
    """
    return (EPOCH + milliseconds * MILLISECOND).isoformat(timespec="seconds").replace("+00:00", "Z")
