"""Parquet, through the optional pyarrow. A row's number stands for its line."""

import base64
import io
from typing import Any

import msgspec

from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.fields import find_places
from newsfold.stream.articles.rejected import Rejected, quoted

_ROWS_AT_ONCE = 256
_BUFFER_BYTES = 1 << 20


def read(file: InputFile, stream: io.BufferedReader, decoder: Decoder) -> Records:
    try:
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise file.needs_extra("parquet", "pyarrow") from None

    # The index is at the end, so what cannot be sought in is read whole.
    place = file.path if file.size and file.path and not file.compression else pa.BufferReader(file.whole(stream))
    number = 0
    try:
        # In nanoseconds, an INT96 time wraps around outside the years 1677 to 2262.
        with ParquetFile(place, buffer_size=_BUFFER_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="ms") as table:
            names = table.schema_arrow.names
            used = {place.path[0] for places in find_places(names, decoder.mapping).of.values() for place in places}
            for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                columns = [
                    _cells(name, column, name in used) for name, column in zip(names, batch.columns, strict=True)
                ]
                for row in zip(*columns, strict=True):
                    number += 1
                    fault = next((cell for cell in row if isinstance(cell, Rejected)), None)
                    yield number, fault or msgspec.json.encode(dict(zip(names, row, strict=True)), enc_hook=str)
                file.done = (file.size or 0) * number // max(table.metadata.num_rows, 1)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise file.failure(f"cannot be read as Parquet: {error}") from None


def _cells(name: str, column: Any, used: bool) -> list[Any]:
    """A column's values, fit for JSON. One that is not costs its row if the article needs it, and else nothing."""
    import pyarrow as pa

    if pa.types.is_timestamp(column.type) and column.type.unit == "ns":  # Python has no nanoseconds
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    faults = (pa.ArrowException, ValueError, OverflowError, LookupError)

    def value(cell: Any) -> Any:
        try:
            return _decoded(cell.as_py(), strict=used)
        except UnicodeDecodeError:
            return Rejected("bad_encoding", f"the cell of {quoted(name)} is not valid UTF-8") if used else None
        except faults:  # Such as a time past the year 9999, which is then counted as an unreadable date.
            return f"a {column.type} out of range" if used else None

    try:
        values: list[Any] = column.to_pylist()
        is_plain = pa.types.is_primitive(column.type) or column.type in (pa.string(), pa.large_string())
        return values if is_plain else [_decoded(each, strict=used) for each in values]
    except faults:
        return list(map(value, column))


def _decoded(value: Any, *, strict: bool) -> Any:
    """Older writers do not mark their strings as text. Bytes that are not text are kept in base64."""
    if isinstance(value, list | tuple):
        is_map = value and all(isinstance(item, tuple) for item in value)
        items = [_decoded(item, strict=strict) for item in value]
        return {str(key): item for key, item in items} if is_map else items
    if isinstance(value, dict):
        return {key: _decoded(item, strict=strict) for key, item in value.items()}
    if not isinstance(value, bytes):
        return value
    try:
        return value.decode()
    except UnicodeDecodeError:
        if strict:
            raise
        return base64.b64encode(value).decode()
