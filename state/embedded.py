"""Runs a private Valkey or Redis server for as long as some process uses it.

Every user holds the write end of a named pipe, the lifeline. A watcher beside the server reads the other
end, which closes when the last user is gone, even by SIGKILL, and then stops the server.
"""

import fcntl
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO
from urllib.parse import quote

from newsfold.state.settings import OLDEST_REDIS
from newsfold.stream.errors import NewsfoldError

VALKEY = "valkey-server=9.1.0"
LONGEST_TEMP_PATH = 70  # A socket's whole path may have 103 bytes on macOS and 107 on Linux.
POLL_SECONDS = 0.0005
REPLY_SECONDS = 5
STOP_SECONDS = 30  # For a server to flush its data and exit.

# Arguments: the private folder, the signal that stops the server, its command. Standard input: the lifeline.
WATCHED = """
exec 3<&0
(read -r _ <&3; rm -rf "$1"; kill -s "$2" 0) >/dev/null 2>&1 &
shift 2
exec "$@" 3<&- </dev/null
"""
OPTIONS = {
    "port": "0",
    "unixsocketperm": "700",
    "save": "",
    "maxmemory-policy": "noeviction",
    "loglevel": "warning",
    "appenddirname": "data",  # Unknown before Redis 7, so an older server exits at once.
}
# Snapshot formats differ between Redis and Valkey and between their releases. Plain commands do not.
DURABLE = {"appendonly": "yes", "appendfsync": "always", "aof-use-rdb-preamble": "no"}


@contextmanager
def embedded_server(folder: Path | None = None) -> Iterator[str]:
    """Yield the URL of a server. Its data is temporary, or kept in `folder` and shared by all who open that."""
    with _temporary() if folder is None else _kept_in(folder) as private:
        yield f"unix://{quote(str(private / 'socket'))}"


def fetched_valkey() -> Path:
    from newsfold.state.conda import fetched

    return fetched("valkey-server", VALKEY)


@contextmanager
def _temporary() -> Iterator[Path]:
    with ExitStack() as stack:
        private, server = _start(stack, None, stack.enter_context(tempfile.TemporaryFile("a+")))
        try:
            yield private
        finally:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses to signal a group of zombies.
                os.killpg(server.pid, signal.SIGKILL)
            shutil.rmtree(private, ignore_errors=True)
            server.wait()


@contextmanager
def _kept_in(folder: Path) -> Iterator[Path]:
    """Three locks: `door` admits one comer or leaver at a time, all users share `users`, the server holds its log."""
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            door, users, log = (stack.enter_context((folder / name).open("a+")) for name in ("door", "users", "log"))
        except OSError as error:
            raise NewsfoldError(f"cannot keep state in {folder}: {error.strerror}") from None
        server = None
        with _locked(door):
            if _is_free(users) or _is_free(log):
                _await_exit(log, folder)
                with (folder / "log").open("a+") as servers_log:
                    fcntl.flock(servers_log, fcntl.LOCK_EX)  # The server inherits the lock with the file.
                    private, server = _start(stack, folder, servers_log)
                users.truncate(0)
                print(private, end="", file=users, flush=True)
            else:
                private = _join(stack, folder)
            fcntl.flock(users, fcntl.LOCK_SH)
        try:
            yield private
        finally:
            with _locked(door):
                fcntl.flock(users, fcntl.LOCK_UN)
                if _is_free(users):
                    _ask(private, b"SHUTDOWN")
                    shutil.rmtree(private, ignore_errors=True)
                    if server:
                        with suppress(subprocess.TimeoutExpired):  # The watcher then sees to it.
                            server.wait(STOP_SECONDS)


def _join(stack: ExitStack, folder: Path) -> Path:
    private = Path((folder / "users").read_text())
    try:
        stack.callback(os.close, os.open(private / "lifeline", os.O_WRONLY | os.O_NONBLOCK))
    except OSError:
        raise NewsfoldError(f"{folder} is in use by a server that this process cannot reach") from None
    return private


def _start(stack: ExitStack, folder: Path | None, log: IO[str]) -> tuple[Path, subprocess.Popen[bytes]]:
    installed = shutil.which("valkey-server") or shutil.which("redis-server")
    if installed:
        try:
            return _launch(stack, Path(installed).absolute(), folder, log)
        except NewsfoldError:
            # Asked only now, since asking takes as long as starting.
            if not _is_too_old(installed):
                raise
    return _launch(stack, fetched_valkey(), folder, log)


def _launch(stack: ExitStack, binary: Path, folder: Path | None, log: IO[str]) -> tuple[Path, subprocess.Popen[bytes]]:
    is_short = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_TEMP_PATH
    private = Path(tempfile.mkdtemp(prefix="newsfold-", dir=None if is_short else "/tmp"))
    options = OPTIONS | {"unixsocket": str(private / "socket")} | (DURABLE if folder else {})
    arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
    os.mkfifo(private / "lifeline", 0o600)
    log.truncate(0)
    with os.fdopen(os.open(private / "lifeline", os.O_RDONLY | os.O_NONBLOCK), "rb") as watched_end:
        stack.callback(os.close, os.open(private / "lifeline", os.O_WRONLY))
        os.set_blocking(watched_end.fileno(), True)
        server = subprocess.Popen(
            ["/bin/sh", "-c", WATCHED, "newsfold", private, "TERM" if folder else "KILL", binary, *arguments],
            cwd=folder or private,
            stdin=watched_end,
            stdout=log,
            stderr=log,
            start_new_session=True,  # Out of reach of the terminal's Ctrl-C.
        )
    import_module("redis")  # Whoever starts a server needs the client, which takes as long to load as that to start.
    while _ask(private, b"PING") != b"+PONG\r\n":
        if server.poll() is not None:
            raise NewsfoldError(_failure(binary, folder, log))
        time.sleep(POLL_SECONDS)
    return private, server


def _failure(binary: Path, folder: Path | None, log: IO[str]) -> str:
    log.seek(0)
    reason = log.read().strip().rpartition("\n")[2].rpartition(" # ")[2] or "it gave no reason"
    if folder is None:
        return f"{binary} did not start: {reason}"
    return f"{binary} cannot open {folder} (if another Redis or Valkey wrote it, put that one on PATH): {reason}"


def _is_too_old(binary: str) -> bool:
    banner = subprocess.run([binary, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"v=(\d+)", banner)
    return version is not None and int(version[1]) < OLDEST_REDIS


def _ask(private: Path, command: bytes) -> bytes:
    """The server's reply, or nothing if it is not there or has exited."""
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
        connection.settimeout(REPLY_SECONDS)
        connection.connect(str(private / "socket"))
        connection.sendall(command + b"\r\n")
        return connection.recv(256)
    return b""


def _await_exit(log: IO[str], folder: Path) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    while not _is_free(log):
        if time.monotonic() > deadline:
            raise NewsfoldError(f"{folder} is held by a server that has not stopped: see {log.name}")
        time.sleep(POLL_SECONDS)


def _is_free(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    fcntl.flock(file, fcntl.LOCK_UN)
    return True


@contextmanager
def _locked(file: IO[str]) -> Iterator[None]:
    fcntl.flock(file, fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)
