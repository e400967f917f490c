"""The lenient reading of JSON and of each field's value, for records that are not quite clean."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from enum import Enum
from typing import Any

import msgspec

from newsfold.stream.articles.rejected import Rejected, quoted, undecodable
from newsfold.stream.articles.settings import MAX_LENGTHS

_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_EXACT_FLOAT = 2**53
_DEEPEST_VALUE = 4  # No field is read from further in.
_INNER_KEYS = ("value", "rendered", "main", "#text", "$oid", "$date", "$numberLong", "string", "long")
_SOURCE_KEYS = ("name", "title", "string", "domain", "uri", "href", "url")


def parse_object(raw: bytes) -> dict[str, Any]:
    if not isinstance(record := parse_json(raw), dict):
        raise Rejected("malformed", "not a JSON object")
    return record


def parse_json(raw: bytes) -> Any:
    """Its strings may hold lone surrogates."""
    try:
        try:
            return msgspec.json.decode(raw)
        except ValueError:
            # Python writes NaN, JavaScript cuts emoji in half, and scripts leave tabs unescaped.
            return json.loads(raw.decode("utf-8-sig"), strict=False, parse_constant=lambda _: None)
    except UnicodeDecodeError:
        raise undecodable() from None
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        raise Rejected("malformed", f"not valid JSON: {problem} at character {error.pos + 1}") from None
    except ValueError:
        raise Rejected("too_large", "a number has too many digits") from None
    except RecursionError:
        raise Rejected("too_large", "the JSON is nested too deeply") from None


def mend(text: str) -> str:
    """Text that encodes to UTF-8: each lone surrogate becomes U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)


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


def inner(value: Any) -> Any:
    """The value itself, out of the object that feed parsers, WordPress, MongoDB and others put around it."""
    while isinstance(value, dict) and (key := next((key for key in _INNER_KEYS if key in value), None)):
        value = value[key]
    return value


def spelled_out(text: str) -> Any:
    """The list or object that a table's cell spells in JSON or, as pandas saves it, in Python. Else the text."""
    if not text.startswith(("{'", '{"', "[{'", '[{"', "['", '["')):
        return text
    from ast import literal_eval

    for parse in (json.loads, literal_eval):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return as_json(parse(text))
    return text


def as_string(field: str, value: Any) -> str:
    """A field's value as the string that it stands for.

    >>> as_string("id", 7.0), as_string("text", ["One.", "Two."]), as_string("source", {"name": "Wire"})
    ('7', 'One.\\nTwo.', 'Wire')
    >>> as_string("text", [{"type": "text/html", "value": "<p>Rain.</p>"}])
    '<p>Rain.</p>'
    """
    if field == "source" and isinstance(value, dict):
        value = next(filter(None, map(value.get, _SOURCE_KEYS)), None)
    if field == "text" and isinstance(value, list):
        parts = list(map(inner, value))
        if all(isinstance(part, str) for part in parts):
            # Strings are paragraphs. A feed entry's objects are the same text in several forms.
            value = "\n".join(parts) if parts == value else max(parts, key=len)
    value = inner(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT:
        value = int(value)  # pandas writes a column of integers with a gap as floats
    if value is None:
        return ""
    if field == "id" and (type(value) not in (str, int) or _SURROGATE.search(str(value))):
        shown = "" if isinstance(value, (dict, list)) else f", not {quoted(value)}"
        raise Rejected("bad_id", f"the id must be an integer or valid text{shown}")
    if isinstance(value, (dict, list)) or (isinstance(value, bool) and field != "label"):
        raise Rejected("bad_field", f"the {field} is not a string; point to one with --field {field}=PATH")
    return mend(value) if isinstance(value, str) else json.dumps(value)


def overlong(field: str) -> Rejected:
    return Rejected("too_large", f"the {field} is longer than {MAX_LENGTHS[field]:,} characters")
