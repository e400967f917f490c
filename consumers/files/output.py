"""A place to write rows: standard output, or a file of JSON Lines, CSV, TSV or Parquet."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import msgspec

from newsfold.consumers.files.input_file import STDIN, InputFile
from newsfold.consumers.files.lines import harmless, json_lines, print_lines
from newsfold.consumers.files.tables import Chunks, write_csv, write_parquet
from newsfold.stream.errors import NewsfoldError, UsageError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_PARQUET = ".parquet"
_OWN_STREAMS = ("/dev", "/dev/fd", "/proc/self/fd")  # Where /dev/stdout and its like are, which must not be replaced.
_NOT_WRITTEN = {".xlsx", ".xls", ".ods", ".gz", ".bz2", ".xz", ".zst", ".zip"}


class Output:
    """Making one refuses a path that cannot be written, or that is an input. An old file stays until a new is whole."""

    def __init__(self, flag: str, path: Path | None, inputs: Sequence[InputFile] = ()) -> None:
        self.path = None if path == Path(STDIN) else path
        self._name = harmless(f"{flag} {path}")
        self._suffix = path.suffix.lower() if path else ""
        try:
            problem = self.path and _problem(self.path, inputs)
        except OSError as error:
            problem = error.strerror
        if problem:
            raise UsageError(f"{self._name}: {problem}")

    def write(self, columns: Sequence[str], chunks: Chunks) -> None:
        """Write rows, which are structs or dicts. `columns` is the header of a table."""
        with self.written(columns, chunks):
            pass

    def write_nested(self, kind: type[msgspec.Struct], chunks: Chunks) -> None:
        """Write structs that end in a list of structs. A table gets a row for each of those, or one for none."""
        if self._suffix not in (*_SEPARATORS, _PARQUET):
            return self.write((), chunks)
        from newsfold.consumers.files.flatten import flat_columns, flat_rows

        return self.write(flat_columns(kind), ([flat for row in chunk for flat in flat_rows(row)] for chunk in chunks))

    @contextmanager
    def written(self, columns: Sequence[str], chunks: Chunks) -> Iterator[None]:
        """As `write`, but the file takes its place only once the block has succeeded too."""
        if self.path is None:
            for chunk in chunks:
                print_lines(chunk)
            yield
            return
        try:
            with _replacing(self.path) as file:
                self._fill(file, columns, chunks)
                file.flush()
                yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise NewsfoldError(f"{self._name}: {error.strerror or error}") from None

    def _fill(self, file: IO[Any], columns: Sequence[str], chunks: Chunks) -> None:
        if self._suffix in _SEPARATORS:
            write_csv(file, columns, chunks, _SEPARATORS[self._suffix])
        elif self._suffix == _PARQUET:
            write_parquet(file, columns, chunks)
        else:
            file.writelines(map(json_lines, chunks))


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` if the block succeeds, with its permissions."""
    if path.exists() and (not path.is_file() or str(path.parent) in _OWN_STREAMS):
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    beside = path.parent if os.access(path.parent, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix=".newsfold-", dir=beside) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        shutil.move(draft, path)  # Renames, or copies where it cannot, as onto a file that is mounted.


def _problem(path: Path, inputs: Sequence[InputFile]) -> str | None:
    if path.suffix.lower() in _NOT_WRITTEN:
        return "that format is not written; name a .csv, .tsv, .parquet or .jsonl file"
    if path.suffix.lower() == _PARQUET and not find_spec("pyarrow"):
        return "writing Parquet needs pyarrow: install newsfold[parquet]"
    if path.is_dir():
        return "that is a folder"
    if not path.parent.is_dir():
        return "its folder does not exist"
    if path.is_file():
        status = path.stat()
        if any(file.status and os.path.samestat(status, file.status) for file in inputs):
            return "that would overwrite an input"
    return None if os.access(path if path.exists() else path.parent, os.W_OK) else "Permission denied"
