"""The values of Python, numpy and pandas, as JSON would hold them."""

import math
import time
from collections.abc import Mapping
from datetime import date, datetime
from enum import Enum
from typing import Any

from newsfold.stream.articles.rejected import undecodable

_DEEPEST_VALUE = 4  # No field is read from further in.


def as_json(value: Any, depth: int = _DEEPEST_VALUE) -> Any:
    """A Python value as JSON would hold it. What pandas and numpy use for a gap is None.

    >>> as_json([float("nan"), b"caf\\xc3\\xa9", date(2026, 3, 9), time.gmtime(0)])
    [None, 'café', '2026-03-09', '1970-01-01T00:00:00Z']
    """
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, bytes | bytearray | memoryview):
        try:
            return bytes(value).decode()
        except UnicodeDecodeError:
            raise undecodable() from None
    if isinstance(value, date):  # pandas' own method is many times slower.
        return datetime.isoformat(value) if isinstance(value, datetime) else value.isoformat()
    if isinstance(value, time.struct_time):
        return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*value)
    if isinstance(value, Mapping):
        return {str(key): as_json(item, depth - 1) for key, item in value.items()} if depth else {}
    if isinstance(value, list | tuple | set):
        return [as_json(item, depth - 1) for item in value] if depth else []
    if hasattr(value, "tolist"):  # numpy's scalars and arrays
        return as_json(value.tolist(), depth)
    return as_json(value.value, depth) if isinstance(value, Enum) else str(value)


def without_gaps(record: object) -> object:
    """pandas leaves a float's NaN in a column of any type."""
    if not isinstance(record, dict):
        return record
    return {key: None if type(value) is float and value != value else value for key, value in record.items()}
