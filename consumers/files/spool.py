"""Entries kept on disk until they are needed again."""

import tempfile
import weakref
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import msgspec

from newsfold.stream.errors import NewsfoldError

Entry = TypeVar("Entry")

_LENGTH_BYTES = 8


class Spool(Generic[Entry]):
    """Add all the entries, then read them back in order, as often as needed. The file goes when the spool does.

    >>> spool = Spool(tuple[str, int], "the counts")
    >>> spool.add(("rain", 2))
    >>> list(spool)
    [('rain', 2)]
    """

    def __init__(self, kind: type[Entry] | Any, what: str) -> None:
        self._decode = msgspec.msgpack.Decoder(kind).decode
        self._what = what
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, entry: Entry) -> None:
        data = msgspec.msgpack.encode(entry)
        try:
            self._file.write(len(data).to_bytes(_LENGTH_BYTES) + data)
        except OSError as error:
            raise self._failure(error) from None

    def flush(self) -> None:
        """After this, a process that shares the file can read the entries too."""
        try:
            self._file.flush()
        except OSError as error:
            raise self._failure(error) from None

    def __bool__(self) -> bool:
        return self._file.tell() > 0

    def __iter__(self) -> Iterator[Entry]:
        self.flush()
        self._file.seek(0)
        while length := self._file.read(_LENGTH_BYTES):
            yield self._decode(self._file.read(int.from_bytes(length)))

    def _failure(self, error: OSError) -> NewsfoldError:
        return NewsfoldError(f"cannot keep {self._what} in {tempfile.gettempdir()} (TMPDIR): {error.strerror}")
