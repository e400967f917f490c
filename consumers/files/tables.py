"""Rows, which are structs or dicts, as the bytes of a CSV, TSV or Parquet table."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, get_args

import msgspec

from newsfold.consumers.files.lines import harmless
from newsfold.consumers.files.spool import Spool

Chunks = Iterable[Sequence[Any]]

# What a spreadsheet would run as a formula. A signed number is only a number.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r])")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_ROW_GROUP = 10_000
_INT64 = range(-(2**63), 2**63)


def csv_bytes(columns: Sequence[str], rows: Sequence[Any]) -> bytes:
    file = io.BytesIO()
    write_csv(file, columns, [rows])
    return file.getvalue()


def write_csv(file: IO[bytes], columns: Sequence[str], chunks: Chunks, separator: str = ",") -> None:
    import csv

    # Without a byte-order mark, Excel does not take the file for UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=separator)
    if columns:
        writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, values) for values in _values(columns, chain.from_iterable(chunks)))
    text.detach()


def write_parquet(file: IO[bytes], columns: Sequence[str], chunks: Chunks) -> None:
    """A column's type is known only once all its values are, so the rows wait on disk."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    kinds: list[set[type]] = [set() for _ in columns]
    waiting: Spool[list[list[Any]]] = Spool(Any, "the rows")
    rows = chain.from_iterable(chunks)
    while group := list(islice(rows, _ROW_GROUP)):
        declared = getattr(type(group[0]), "__annotations__", {})  # Which give a type to a column of nulls.
        table = [list(map(_scalar, column)) for column in zip(*_values(columns, group), strict=True)]
        for name, seen, column in zip(columns, kinds, table, strict=True):
            seen.update(map(type, column), {bool, int, float} & set(get_args(declared.get(name))))
        waiting.add(table)

    numbers = [({int}, pa.int64()), ({bool}, pa.bool_()), ({float}, pa.float64()), ({int, float}, pa.float64())]
    types = [next((kind for held, kind in numbers if held == seen - {type(None)}), None) for seen in kinds]
    schema = pa.schema((name, kind or pa.string()) for name, kind in zip(columns, types, strict=True))
    with ParquetWriter(file, schema) as writer:
        for table in waiting:
            arrays = [
                pa.array(column, kind, safe=False) if kind else pa.array(map(_text, column), pa.string())
                for column, kind in zip(table, types, strict=True)
            ]
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def _values(columns: Sequence[str], rows: Iterable[Any]) -> Iterator[list[Any]]:
    for row in rows:
        yield list(map((row if isinstance(row, dict) else msgspec.to_builtins(row)).get, columns))


def _scalar(value: Any) -> Any:
    """A value as a Parquet cell holds it. A list, an object and a huge number are kept as JSON."""
    if isinstance(value, msgspec.Raw):
        try:
            value = msgspec.json.decode(value, type=str | int | float | bool | None)
        except ValueError:
            return bytes(value).decode()
    return value if isinstance(value, float | bool) or (type(value) is int and value in _INT64) else _text(value)


def _text(value: Any) -> str | None:
    if isinstance(value, msgspec.Raw):
        value = msgspec.json.decode(value) if bytes(value).startswith((b'"', b"null")) else bytes(value).decode()
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()


def _cell(value: Any) -> str:
    """A value as text that a spreadsheet does not run and a terminal does not obey."""
    text = _CONTROL.sub(lambda match: harmless(match[0]), _text(value) or "")
    return "'" + text if _FORMULA.match(text) else text
