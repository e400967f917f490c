"""Settings of the interpreter that suit batch work."""

import ctypes
import gc
import os
import sys

# By default a thread whose reply has come waits up to 5 ms for another to let go of the interpreter.
SWITCH_SECONDS = 0.0002
# Batches make many objects and few cycles. At the default of 700, looking for cycles takes a tenth of the time.
OBJECTS_BETWEEN_COLLECTIONS = 200_000
IN_A_WORKER = 20_000  # Kafka's client leaves many, and so many more would hold a batch up for 150 ms.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


def tune_runtime() -> None:
    """Call it before numpy is imported."""
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Our matrices are small, and a pool of threads for them only takes cores from Redis and the other workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Left alone, glibc keeps what training frees, a third of a worker's size, yet gives back each batch's pages.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_MMAP_THRESHOLD, 4 << 20)
        mallopt(M_TRIM_THRESHOLD, 12 << 20)


def keep_pauses_short() -> None:
    """For a worker, once it has loaded its code."""
    gc.freeze()  # Looking for cycles among the modules and models would hold a batch up for 75 ms.
    gc.set_threshold(IN_A_WORKER)
