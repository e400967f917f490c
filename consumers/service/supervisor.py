"""Runs the workers as processes, replaces any that die, and knows how each is doing."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from newsfold.consumers.runtime import keep_pauses_short, tune_runtime
from newsfold.consumers.service.pulse import Pulse
from newsfold.consumers.service.settings import Plan
from newsfold.stream.errors import NewsfoldError

log = logging.getLogger(__name__)

SPAWN = multiprocessing.get_context("spawn")  # Kafka's clients do not survive a fork.
WATCH_SECONDS = 0.1
RESTART_SECONDS = 1
SLOW_SECONDS = 10  # Past this in one step, a worker is not ready.
STUCK_SECONDS = 600  # Past this it is not healthy. The first start compiles kernels, which takes a while.
STOP_SECONDS = 20
REFUSED = 64  # A worker's exit status when it has said why it cannot go on.


class Supervisor:
    def __init__(self, workers: int, start_logging: Callable[[], None]) -> None:
        """The workers load their code at once, and then wait for `begin`."""
        self._start_logging, self._temporary = start_logging, TemporaryDirectory(prefix="newsfold-")
        self._folder = Path(self._temporary.name)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(self._folder)
        self._pipes: dict[int, Connection] = {}
        self._pulses: list[Any] = [SPAWN.RawValue(Pulse) for _ in range(workers)]
        self._processes = [self._start(number) for number in range(workers)]

    def begin(self, plan: Plan) -> None:
        self._plan = plan
        for number in range(len(self._processes)):
            self._instruct(number)

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set, or a worker meets what only an operator can put right."""
        while not stop.wait(WATCH_SECONDS):
            for number, process in enumerate(self._processes):
                if process.exitcode == REFUSED:
                    raise NewsfoldError(self._pulses[number].trouble)
                if process.exitcode is not None:
                    self._record_exit(number)
                    if not stop.wait(RESTART_SECONDS):
                        self._processes[number] = self._start(number)
                        self._instruct(number)

    def stop(self) -> None:
        for process in self._processes:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._processes:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()

    def close(self) -> None:
        self.stop()
        self._temporary.cleanup()

    def metrics(self) -> bytes:
        from newsfold.consumers import metrics

        return metrics.exposition(self._folder)

    def unready(self) -> list[str]:
        return self._each(lambda pulse: pulse.trouble or pulse.delay(SLOW_SECONDS))

    def unhealthy(self) -> list[str]:
        return self._each(lambda pulse: pulse.delay(STUCK_SECONDS))

    def _each(self, reason: Callable[[Pulse], str]) -> list[str]:
        return [f"worker {number}: {why}" for number, why in enumerate(map(reason, self._pulses)) if why]

    def _record_exit(self, number: int) -> None:
        from newsfold.consumers import metrics

        process = self._processes[number]
        log.warning("worker %d exited with status %d; starting another", number, process.exitcode)
        self._pulses[number].report(f"restarting, after it exited with status {process.exitcode}")
        self._pulses[number].follows_a_crash = True
        metrics.forget_worker(process.pid or 0, self._folder)
        metrics.RECOVERIES["worker_exit"].inc()

    def _start(self, number: int) -> BaseProcess:
        pulse = self._pulses[number]
        pulse.begin("starting")
        pulse.report(pulse.trouble or "starting")
        theirs, self._pipes[number] = SPAWN.Pipe(duplex=False)
        process = SPAWN.Process(target=_work, args=(theirs, pulse, self._start_logging), name=f"worker-{number}")
        with theirs:
            process.start()
        return process

    def _instruct(self, number: int) -> None:
        log.info("worker %d is process %d", number, self._processes[number].pid)
        with suppress(BrokenPipeError), self._pipes.pop(number) as pipe:  # `run` sees to one that has died.
            pipe.send(self._plan)


def _work(pipe: Connection, pulse: Pulse, start_logging: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The supervisor hears the terminal's Ctrl-C too.
    start_logging()
    tune_runtime()
    from newsfold.consumers.service.worker import Worker

    parent, told_to_stop = multiprocessing.parent_process(), threading.Event()

    def stopping() -> bool:
        return told_to_stop.is_set() or not (parent and parent.is_alive())

    def on_started() -> None:
        # Before that there is nothing to tidy, and the signal may as well end a long compilation.
        signal.signal(signal.SIGTERM, lambda *_: told_to_stop.set())
        keep_pauses_short()

    try:
        plan = pipe.recv()
    except EOFError:
        return  # The service could not start.
    try:
        Worker(plan, pulse, stopping).run(on_started)
    except NewsfoldError as error:
        pulse.report(str(error))
        sys.exit(REFUSED)
