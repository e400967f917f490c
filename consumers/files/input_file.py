"""One input file: its format, its bytes once unpacked, and how far it has been read."""

import codecs
import io
import json
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from newsfold.consumers.files.lines import harmless
from newsfold.consumers.files.settings import FileSettings, Format
from newsfold.stream.articles.rejected import Rejected, undecodable
from newsfold.stream.errors import NewsfoldError, UsageError

STDIN = "-"
# A feed, a workbook and a saved response are read whole.
MAX_DOCUMENT_BYTES = 512 << 20
# News shrinks to a fifth or a tenth. What shrinks far more, and is large too, is made to exhaust its reader.
MAX_EXPANSION, HARMLESS_BYTES = 200, 32 << 20

# What every format yields: where a record starts, usually as a line number, and its JSON or what is wrong with it.
# JSON Lines also yields runs of lines, each within the size limit, with the number of the first.
Records = Iterator[tuple[int | str, bytes | Rejected] | tuple[int, list[bytes]]]

_SUFFIXES: dict[Format, str] = {
    "json": ".json .jsonl .ndjson",
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "parquet": ".parquet",
    "feed": ".xml .rss .atom .rdf",
    "html": ".html .htm .xhtml .shtml",
    "text": ".txt",
}
FORMATS = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTD}
_FOREIGN = {".numbers", ".zip", ".tar", ".tgz", ".7z", ".pdf", ".docx", ".doc", ".rtf", ".mhtml", ".opml"}
_BUFFER_BYTES = 1 << 18


def suffixes(name: str) -> tuple[str, str]:
    """Those of the format and of the compression, if any."""
    stem, last = os.path.splitext(name.lower())  # noqa: PTH122
    return (Path(stem).suffix, last) if last in _COMPRESSIONS else (last, "")


class InputFile:
    """With `content`, the name only tells the format, and no path is opened."""

    def __init__(
        self, name: str, settings: FileSettings, *, in_folder: bool = False, content: bytes | None = None
    ) -> None:
        self.path = None if name == STDIN or content is not None else Path(name)
        self.name = "stdin" if name == STDIN else name
        self.settings = settings
        self.in_folder = in_folder
        self.done = 0  # bytes read, before unpacking
        self.notes: list[str] = []  # what the user should know of how it was read
        self.is_alone = True  # the only input of its command
        self.sites_of_ids: dict[str, str] = {}  # whose each short id of a feed is; shared by the files of a command
        self._content = content
        suffix, self.compression = suffixes(name)
        self.format: Format = settings.format or FORMATS.get(suffix, "json")
        self.status = self._stat() if content is None else None
        if suffix in _FOREIGN and not settings.format:
            fix = "follow its feeds with `newsfold follow`" if suffix == ".opml" else "save it as CSV or JSON Lines"
            raise self.failure(f"{suffix} files are not read; {fix}")
        self.size = self.status.st_size if self.status and stat.S_ISREG(self.status.st_mode) else None

    def failure(self, problem: object) -> NewsfoldError:
        return NewsfoldError(harmless(f"{self.name}: {problem}"))

    def needs_extra(self, extra: str, library: str) -> UsageError:
        return UsageError(harmless(f"{self.name}: reading it needs {library}: install newsfold[{extra}]"))

    def check_expansion(self, packed: int, unpacked: int) -> None:
        if unpacked > max(HARMLESS_BYTES, MAX_EXPANSION * packed):
            raise self.failure(f"it unpacks to over {MAX_EXPANSION} times its size; if that is meant, unpack it first")

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The unpacked bytes. A failure to read them becomes a NewsfoldError."""
        try:
            with ExitStack() as stack:
                stream = _Metered(stack.enter_context(self._raw()), lambda total: setattr(self, "done", total))
                if self.compression:
                    module = import_module(_COMPRESSIONS[self.compression])
                    unpacked = stack.enter_context(module.open(io.BufferedReader(stream)))
                    stream = _Metered(unpacked, lambda total: self.check_expansion(self.done, total))
                yield io.BufferedReader(stream, _BUFFER_BYTES)
        except UnicodeError:
            raise self.failure(undecodable()) from None
        except OSError as error:
            raise self.failure(f"cannot be read: {error}") from None

    def whole(self, stream: io.BufferedReader) -> bytes:
        content = io.BytesIO()
        while chunk := stream.read(_BUFFER_BYTES):
            content.write(chunk)
            if content.tell() > MAX_DOCUMENT_BYTES:
                raise self.failure(f"it is over {MAX_DOCUMENT_BYTES >> 20} MB; split it, or save it as JSON Lines")
        return content.getvalue()

    def encoding(self, stream: io.BufferedReader) -> str:
        name = codecs.lookup(self.settings.encoding or json.detect_encoding(stream.peek()[:4])).name
        return "utf-8-sig" if name == "utf-8" else name

    def text(self, stream: io.BufferedReader) -> io.TextIOWrapper:
        """Bytes that do not decode become lone surrogates, for which their record is rejected."""
        return io.TextIOWrapper(stream, self.encoding(stream), errors="surrogateescape", newline="")

    def _raw(self) -> io.BytesIO | io.FileIO:
        if self._content is not None:
            return io.BytesIO(self._content)
        # Not sys.stdin, whose lock a waiting thread would hold while Python exits, which aborts it.
        return io.FileIO(self.path or 0, closefd=bool(self.path))

    def _stat(self) -> os.stat_result:
        try:
            status = os.fstat(0) if self.path is None else self.path.stat()
        except OSError as error:
            raise self.failure(error.strerror) from None
        if self.path and not os.access(self.path, os.R_OK):
            raise self.failure("Permission denied")
        return status


class _Metered(io.RawIOBase):
    """Reports how many bytes have been read so far."""

    def __init__(self, file: Any, report: Callable[[int], None]) -> None:
        self._file = file
        self._report = report
        self._total = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._file.readinto(buffer)
        except Exception as error:  # Each compression has errors of its own for damaged data.
            raise OSError(error) from None
        self._total += count
        self._report(self._total)
        return count
