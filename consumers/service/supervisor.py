"""Runs the workers as processes, replaces any that die, and knows how each is doing."""

import ctypes
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from newsfold.consumers.runtime import tune_runtime
from newsfold.consumers.service.settings import Plan
from newsfold.stream.errors import NewsfoldError, Unavailable

log = logging.getLogger(__name__)

SPAWN = multiprocessing.get_context("spawn")  # Kafka's clients do not survive a fork.
WATCH_SECONDS = 0.1
RESTART_SECONDS = 1
SILENT_SECONDS = 30  # Past this without a turn, a worker is not ready.
STUCK_SECONDS = 600  # Past this it is not healthy. The first start compiles kernels, which takes a while.
STOP_SECONDS = 20
REFUSED = 64  # A worker's exit status when it has said why it cannot go on.
NOTE_BYTES = 1024


class Pulse(ctypes.Structure):
    """What a worker shares with the supervisor."""

    _fields_ = (("at", ctypes.c_double), ("note", ctypes.c_char * NOTE_BYTES))

    def set(self, note: str) -> None:
        self.at, self.note = time.time(), note.encode(errors="replace")[:NOTE_BYTES]


class Supervisor:
    def __init__(self, plan: Plan, metrics_folder: Path, start_logging: Callable[[], None]) -> None:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(metrics_folder)
        self._plan, self._folder, self._start_logging = plan, metrics_folder, start_logging
        self._pulses: list[Any] = [SPAWN.RawValue(Pulse) for _ in range(plan.recipe.pipeline.workers)]
        self._processes = [self._start(number) for number in range(len(self._pulses))]

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set, or a worker meets what only an operator can put right."""
        from newsfold.consumers import metrics

        while not stop.wait(WATCH_SECONDS):
            for number, process in enumerate(self._processes):
                if process.exitcode == REFUSED:
                    raise NewsfoldError(self._pulses[number].note.decode(errors="replace"))
                if process.exitcode is not None:
                    log.warning("worker %d exited with status %d; starting another", number, process.exitcode)
                    self._pulses[number].set("restarting")
                    metrics.forget_worker(process.pid or 0, self._folder)
                    metrics.RECOVERIES["worker_exit"].inc()
                    if not stop.wait(RESTART_SECONDS):
                        self._processes[number] = self._start(number)

    def close(self) -> None:
        for process in self._processes:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._processes:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()

    def metrics(self) -> bytes:
        from newsfold.consumers import metrics

        return metrics.exposition(self._folder)

    def unready(self) -> list[str]:
        notes = [pulse.note.decode(errors="replace") for pulse in self._pulses]
        return [f"worker {number}: {note}" for number, note in enumerate(notes) if note] or self._silent(SILENT_SECONDS)

    def unhealthy(self) -> list[str]:
        return self._silent(STUCK_SECONDS)

    def _silent(self, seconds: float) -> list[str]:
        late = [number for number, pulse in enumerate(self._pulses) if time.time() - pulse.at > seconds]
        return [f"worker {number}: silent for over {seconds} s" for number in late]

    def _start(self, number: int) -> BaseProcess:
        self._pulses[number].set("starting")
        arguments = (self._plan, self._pulses[number], self._start_logging)
        process = SPAWN.Process(target=_work, args=arguments, name=f"worker-{number}")
        process.start()
        log.info("worker %d is process %d", number, process.pid)
        return process


def _work(plan: Plan, pulse: Pulse, start_logging: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The supervisor hears the terminal's Ctrl-C too.
    start_logging()
    tune_runtime()
    from newsfold.consumers.service.worker import RETRY_SECONDS, Worker
    from newsfold.state.connection import plain_errors

    parent, told_to_stop = multiprocessing.parent_process(), threading.Event()

    def stopping() -> bool:
        return told_to_stop.is_set() or not (parent and parent.is_alive())

    while not stopping():
        try:
            with plain_errors(plan.redis):
                worker = Worker(plan, pulse.set)
            signal.signal(signal.SIGTERM, lambda *_: told_to_stop.set())
            worker.run(stopping)
        except Unavailable as error:
            pulse.set(str(error))
            time.sleep(RETRY_SECONDS)
        except NewsfoldError as error:
            pulse.set(str(error))
            sys.exit(REFUSED)
