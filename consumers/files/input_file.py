"""One input file: its format, its bytes once unpacked, and how far it has been read."""

import codecs
import io
import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from newsfold.consumers.files.lines import harmless
from newsfold.consumers.files.settings import FileSettings, Format
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NewsfoldError

STDIN = "-"

# What every format yields: the line on which a record starts, and the record as JSON, or what is wrong with it.
Records = Iterator[tuple[int, bytes | Rejected]]

_FORMATS: dict[str, Format] = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".parquet": "parquet", ".txt": "text"}
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
# Each compression's module, and what it raises on damaged data beside OSError and EOFError.
_COMPRESSIONS = {
    ".gz": ("gzip", "zlib", "error"),
    ".bz2": ("bz2", "builtins", "OSError"),
    ".xz": ("lzma", "lzma", "LZMAError"),
    ".zst": (_ZSTD, _ZSTD, "ZstdError"),
}
_FOREIGN = {".xlsx", ".xls", ".ods", ".numbers", ".zip", ".tar", ".tgz", ".7z", ".xml", ".rss", ".pdf", ".docx"}
_BUFFER_BYTES = 1 << 18


class InputFile:
    def __init__(self, name: str, settings: FileSettings, *, in_folder: bool = False) -> None:
        self.path = None if name == STDIN else Path(name)
        self.name = "stdin" if self.path is None else name
        self.in_folder = in_folder
        self.done = 0  # bytes read, before unpacking
        self._encoding = settings.encoding
        stem, suffix = os.path.splitext(name.lower())  # noqa: PTH122
        self._compression = _COMPRESSIONS.get(suffix)
        suffix = Path(stem).suffix if self._compression else suffix
        self.format: Format = settings.format or _FORMATS.get(suffix, "json")
        try:
            self.status = os.fstat(0) if self.path is None else self.path.stat()
        except OSError as error:
            raise self.failure(error.strerror) from None
        if self.path and not os.access(self.path, os.R_OK):
            raise self.failure("Permission denied")
        if suffix in _FOREIGN and not settings.format:
            raise self.failure(f"{suffix} files are not read; save it as CSV or JSON Lines")
        self.size = self.status.st_size if stat.S_ISREG(self.status.st_mode) else None

    def failure(self, problem: object) -> NewsfoldError:
        return NewsfoldError(harmless(f"{self.name}: {problem}"))

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The unpacked bytes. A failure to read them becomes a NewsfoldError."""
        damage: tuple[type[Exception], ...] = (OSError, EOFError)
        try:
            with ExitStack() as stack:
                # Not sys.stdin, whose lock a waiting thread would hold while Python exits, which aborts it.
                file = stack.enter_context(io.FileIO(self.path or 0, closefd=bool(self.path)))
                stream: Any = _Metered(file, self)
                if self._compression:
                    module, error_module, error_name = self._compression
                    damage += (getattr(import_module(error_module), error_name),)
                    stream = stack.enter_context(import_module(module).open(io.BufferedReader(stream)))
                yield io.BufferedReader(stream, _BUFFER_BYTES)
        except UnicodeError:
            raise self.failure("the bytes are not valid text; name the file's encoding with --encoding") from None
        except damage as error:
            raise self.failure(f"cannot be read: {error}") from None

    def encoding(self, stream: io.BufferedReader) -> str:
        name = codecs.lookup(self._encoding or json.detect_encoding(stream.peek()[:4])).name
        return "utf-8-sig" if name == "utf-8" else name

    def text(self, stream: io.BufferedReader) -> io.TextIOWrapper:
        """Bytes that do not decode become lone surrogates, for which their record is rejected."""
        return io.TextIOWrapper(stream, self.encoding(stream), errors="surrogateescape", newline="")


class _Metered(io.RawIOBase):
    def __init__(self, file: Any, source: InputFile) -> None:
        self._file = file
        self._source = source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._file.readinto(buffer)
        self._source.done += count
        return count


def find_files(name: str, settings: FileSettings) -> list[InputFile]:
    """The file that an argument names, or the .txt files under its folder."""
    folder = Path(name)
    if name == STDIN or not os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on some names)
        return [InputFile(name, settings)]

    def refuse(error: OSError) -> None:
        raise NewsfoldError(harmless(f"{error.filename}: {error.strerror}"))

    paths = (Path(parent, file) for parent, _, files in os.walk(folder, onerror=refuse) for file in files)
    texts = sorted(path for path in paths if path.suffix.lower() == ".txt" and not path.name.startswith("."))
    if not texts:
        raise NewsfoldError(harmless(f"{name}: the folder has no .txt files; name files of other formats one by one"))
    return [InputFile(str(path), FileSettings(encoding=settings.encoding), in_folder=True) for path in texts]
