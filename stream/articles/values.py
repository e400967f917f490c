"""The lenient reading of JSON and of each field's value, for records that are not quite clean."""

import json
import re
from typing import Any

import msgspec

from newsfold.stream.articles.rejected import Rejected, quoted, undecodable
from newsfold.stream.articles.settings import MAX_LENGTHS

_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_EXACT_FLOAT = 2**53


def parse_object(raw: bytes) -> dict[str, Any]:
    """A JSON object. Its strings may hold lone surrogates."""
    try:
        try:
            record = msgspec.json.decode(raw)
        except ValueError:
            # Python writes NaN, JavaScript cuts emoji in half, and scripts leave tabs unescaped.
            record = json.loads(raw.decode("utf-8-sig"), strict=False, parse_constant=lambda _: None)
    except UnicodeDecodeError:
        raise undecodable() from None
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        raise Rejected("malformed", f"not valid JSON: {problem} at character {error.pos + 1}") from None
    except ValueError:
        raise Rejected("too_large", "a number has too many digits") from None
    except RecursionError:
        raise Rejected("too_large", "the JSON is nested too deeply") from None
    if not isinstance(record, dict):
        raise Rejected("malformed", "not a JSON object")
    return record


def mend(text: str) -> str:
    """Text that encodes to UTF-8: each lone surrogate becomes U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)


def as_string(field: str, value: Any) -> str:
    """A field's value as the string that it stands for.

    >>> as_string("id", 7.0), as_string("text", ["One.", "Two."]), as_string("source", {"name": "Wire"})
    ('7', 'One.\\nTwo.', 'Wire')
    """
    if field == "source" and isinstance(value, dict):
        value = value.get("name")
    if field == "text" and isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "\n".join(value)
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
