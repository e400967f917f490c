"""A place to write rows: standard output, or a file of JSON Lines, CSV or TSV."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from newsfold.consumers.files.input_file import STDIN, InputFile
from newsfold.consumers.files.lines import harmless, json_lines, print_lines
from newsfold.stream.errors import NewsfoldError, UsageError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_NOT_WRITTEN = {".xlsx", ".xls", ".ods", ".parquet", ".gz", ".bz2", ".xz", ".zst", ".zip"}
# What a spreadsheet would run as a formula. A signed number is only a number.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r])")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class Output:
    """Making one refuses a path that cannot be written, or that is an input. The file is not touched until `write`."""

    def __init__(self, flag: str, path: Path | None, inputs: Sequence[InputFile]) -> None:
        self.path = None if path == Path(STDIN) else path
        self._name = harmless(f"{flag} {path}")
        self._separator = _SEPARATORS.get(path.suffix.lower()) if path else None
        try:
            problem = self.path and _problem(self.path, inputs)
        except OSError as error:
            problem = error.strerror
        if problem:
            raise UsageError(f"{self._name}: {problem}")

    def write(self, columns: Sequence[str], chunks: Iterable[Sequence[Any]]) -> None:
        """Write rows, which are structs or dicts. `columns` is the header of a table."""
        if self.path is None:
            for chunk in chunks:
                print_lines(chunk)
            return
        try:
            if self._separator:
                _write_table(self.path, self._separator, columns, chunks)
            else:
                with self.path.open("wb") as file:
                    file.writelines(map(json_lines, chunks))
        except OSError as error:
            raise NewsfoldError(f"{self._name}: {error.strerror}") from None


def _problem(path: Path, inputs: Sequence[InputFile]) -> str | None:
    if path.suffix.lower() in _NOT_WRITTEN:
        return "that format is not written; name a .csv, .tsv or .jsonl file"
    if path.is_dir():
        return "that is a folder"
    if not path.parent.is_dir():
        return "its folder does not exist"
    if path.is_file():
        status = path.stat()
        if any(os.path.samestat(status, file.status) for file in inputs):
            return "that would overwrite an input"
    return None if os.access(path if path.exists() else path.parent, os.W_OK) else "Permission denied"


def _write_table(path: Path, separator: str, columns: Sequence[str], chunks: Iterable[Sequence[Any]]) -> None:
    import csv

    # Without a byte-order mark, Excel does not take the file for UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        if columns:
            writer.writerow(map(_cell, columns))
        for chunk in chunks:
            rows = (row if isinstance(row, dict) else msgspec.to_builtins(row) for row in chunk)
            writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: Any) -> str:
    """A value as text that a spreadsheet does not run and a terminal does not obey."""
    if isinstance(value, msgspec.Raw):
        value = msgspec.json.decode(value) if bytes(value).startswith((b'"', b"null")) else bytes(value).decode()
    if value is None:
        return ""
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    text = _CONTROL.sub(lambda match: harmless(match[0]), text)
    return "'" + text if _FORMULA.match(text) else text
