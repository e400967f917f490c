"""The input's rows, kept on disk until their results are known."""

import marshal
import tempfile
import weakref
from collections.abc import Iterator

from newsfold.stream.errors import NewsfoldError


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._count = 0
        weakref.finalize(self, self._file.close)

    def add(self, row: bytes, rejection: str | None) -> None:
        try:
            marshal.dump((row, rejection), self._file)
        except OSError as error:
            raise NewsfoldError(f"cannot keep the rows in {tempfile.gettempdir()} (TMPDIR): {error.strerror}") from None
        self._count += 1

    def __iter__(self) -> Iterator[tuple[bytes, str | None]]:
        """Each row as it was given, and why it was rejected, if it was."""
        self._file.seek(0)
        return (marshal.load(self._file) for _ in range(self._count))
