"""The lenient reading of JSON and of each field's value, for records that are not quite clean."""

import json
import re
from contextlib import suppress
from typing import Any

import msgspec

from newsfold.stream.articles.python_values import as_json
from newsfold.stream.articles.rejected import Rejected, quoted, undecodable
from newsfold.stream.articles.settings import MAX_LENGTHS

_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_EXACT_FLOAT = 2**53
_CUT_MARK = re.compile(r" ?\[\+?\d+ chars\]$")  # Ends the texts of NewsAPI and GNews.
_LONGEST_CUT_MARK = 20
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
            return parse_loose_json(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise undecodable() from None
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        raise Rejected("malformed", f"not valid JSON: {problem} at character {error.pos + 1}") from None
    except ValueError:
        raise Rejected("too_large", "a number has too many digits") from None
    except RecursionError:
        raise Rejected("too_large", "the JSON is nested too deeply") from None


def parse_loose_json(text: str) -> Any:
    """Python writes NaN, JavaScript cuts emoji in half, and scripts leave tabs unescaped."""
    return json.loads(text, strict=False, parse_constant=lambda _: None)


def mend(text: str, mark: str = "\ufffd") -> str:
    """Text that encodes to UTF-8: each lone surrogate becomes the mark."""
    return _SURROGATE.sub(mark, text)


def inner(value: Any) -> Any:
    """The value itself, out of the object that feed parsers, WordPress, MongoDB and others put around it."""
    while isinstance(value, dict) and (key := next((key for key in _INNER_KEYS if key in value), None)):
        value = value[key]
    return value


def int_if_whole(value: Any) -> Any:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT
    return int(value) if is_whole else value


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
    value = int_if_whole(inner(value))  # pandas writes a column of integers with a gap as floats
    if value is None:
        return ""
    if field == "id" and (type(value) not in (str, int) or _SURROGATE.search(str(value))):
        shown = "" if isinstance(value, (dict, list)) else f", not {quoted(value)}"
        raise Rejected("bad_id", f"the id must be an integer or valid text{shown}")
    if isinstance(value, (dict, list)) or (isinstance(value, bool) and field != "label"):
        raise Rejected("bad_field", f"the {field} is not a string; point to one with --field {field}=PATH")
    return mend(value) if isinstance(value, str) else json.dumps(value)


def without_brackets(text: str) -> str:
    """A text without the mark of where it was cut, or out of the list that a table's cell spells."""
    if mark := _CUT_MARK.search(text, max(len(text) - _LONGEST_CUT_MARK, 0)):
        return text[: mark.start()]
    try:
        return as_string("text", spelled_out(text))
    except Rejected:
        return text


def overlong(field: str) -> Rejected:
    return Rejected("too_large", f"the {field} is longer than {MAX_LENGTHS[field]:,} characters")
