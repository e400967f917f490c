"""What a worker shares with the supervisor, so that the probes can say why it makes no progress."""

import ctypes
import time

TEXT_BYTES = 1024


class Pulse(ctypes.Structure):
    _fields_ = (
        ("follows_a_crash", ctypes.c_bool),
        ("at", ctypes.c_double),
        ("step", ctypes.c_char * TEXT_BYTES),
        ("note", ctypes.c_char * TEXT_BYTES),
    )

    def begin(self, step: str) -> None:
        """Name what the worker does next, in case it takes long."""
        self.at, self.step = time.monotonic(), step.encode()

    def report(self, trouble: str) -> None:
        """Why the worker is not ready, or nothing."""
        self.note = trouble.encode(errors="replace")[:TEXT_BYTES]

    @property
    def trouble(self) -> str:
        return str(self.note.decode(errors="replace"))

    def delay(self, seconds: float) -> str:
        """The step that has lasted longer than this, or nothing."""
        taken = time.monotonic() - self.at
        return f"{self.step.decode()} for {taken:.0f} s" if taken > seconds else ""
