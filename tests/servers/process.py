"""What every real server in the tests and benchmarks has in common."""

import os
import random
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

HOST = "127.0.0.1"
PATIENCE_SECONDS = 180  # A service may have every kernel to compile first.
# Below the ports that systems give to outgoing connections, so none takes a server's port while it restarts.
PORTS = range(12000, 32000)
# Becomes the server, leaving a watcher that kills it once standard input closes: when we exit, however we do.
WATCHED = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$@" 3<&- </dev/null'

_unused_ports = iter(random.SystemRandom().sample(PORTS, len(PORTS)))


def is_free(port):
    with socket.socket() as probe, suppress(OSError):
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((HOST, port))
        return True
    return False


def free_port():
    """No other test process gets it either, even while its server is down."""
    return next(port for port in _unused_ports if is_free(port) and _claim(port))


def _claim(port):
    """Hold the UDP port of that number, which no server of ours uses, until this process ends."""
    claim = socket.socket(type=socket.SOCK_DGRAM)
    try:
        claim.bind((HOST, port))
    except OSError:
        claim.close()
        return False
    claim.detach()
    return True


def wait_until(condition, what, seconds=PATIENCE_SECONDS, pause=0.02):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause)
    return value


class Server:
    """One process, with a port and a folder that it keeps across restarts. `with` starts and kills it."""

    def __init__(self, folder, port=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "server.log"
        self.port = port or free_port()
        self.address = f"{HOST}:{self.port}"
        self.process, self.is_frozen = None, False

    def command(self):
        raise NotImplementedError

    def is_ready(self):
        raise NotImplementedError

    def start(self, pause=0.02):
        if not is_free(self.port):
            raise RuntimeError(f"{self.address} is already in use")
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                ["/bin/sh", "-c", WATCHED, "server", *map(str, self.command())],
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            what = f"{type(self).__name__} (see {self.log})"
            wait_until(lambda: self._is_alive() and self.is_ready(), what, pause=pause)
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self):
        """Let it shut down in good order. Returns its exit status."""
        return self._end(signal.SIGTERM)

    def kill(self):
        self._end(signal.SIGKILL)

    def restart(self, kill=False):
        self._end(signal.SIGKILL if kill else signal.SIGTERM)
        self.start()

    def freeze(self):
        os.kill(self.process.pid, signal.SIGSTOP)
        self.is_frozen = True

    def thaw(self):
        os.kill(self.process.pid, signal.SIGCONT)
        self.is_frozen = False

    def _end(self, signal_number):
        process, self.process, self.is_frozen = self.process, None, False
        if process is None:
            return None
        with process.stdin:
            process.send_signal(signal_number)
            return process.wait(PATIENCE_SECONDS)

    def _is_alive(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} exited:\n{self.log.read_text(errors='replace')[-3000:]}")
        return True

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()


class Group:
    """Several servers that start and end together."""

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *exception):
        self.kill()

    def kill(self):
        for server in self.servers:
            server.kill()

    stop = kill
