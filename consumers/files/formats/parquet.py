"""Parquet, through the optional pyarrow. A row's number stands for its line."""

from contextlib import suppress
from typing import Any

import msgspec

from newsfold.consumers.files.input_file import InputFile, Records

_ROWS_AT_ONCE = 256
_BUFFER_BYTES = 1 << 20


def read(source: InputFile) -> Records:
    try:
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise source.failure("reading Parquet needs pyarrow: install newsfold[parquet]") from None
    if source.path is None or source.size is None:
        raise source.failure("Parquet cannot be read from a pipe; name the file")

    def for_json(column: Any) -> Any:
        if pa.types.is_timestamp(column.type):  # Python has no nanoseconds
            return column.cast(pa.timestamp("us", column.type.tz), safe=False)
        if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
            with suppress(pa.ArrowInvalid):  # older writers do not mark their strings
                return column.cast(pa.large_string())
        return column

    number = 0
    try:
        with ParquetFile(source.path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                for row in pa.record_batch(list(map(for_json, batch.columns)), names=batch.schema.names).to_pylist():
                    number += 1
                    yield number, msgspec.json.encode(row, enc_hook=str)
                source.done = source.size * number // max(file.metadata.num_rows, 1)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.failure(f"cannot be read as Parquet: {error}") from None
