"""Takes the articles out of a saved API response, a JSON Feed, or any other object that holds them in an array."""

import json
from typing import Any

import msgspec

from newsfold.consumers.files.formats.json import ARRAY_OF_OBJECTS, split_objects
from newsfold.stream.articles.envelopes import find_array
from newsfold.stream.articles.fields import follow, listed
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.values import parse_loose_json

_MOST_OPEN_OBJECTS = 4


def unwrapped(raw: bytes, mapping: dict[str, str], path: str | None) -> list[bytes | Rejected] | None:
    """The records inside this one, if it holds any array of them. Raises Rejected if it is unclear which."""
    if not (path or ARRAY_OF_OBJECTS.search(raw) or b"[]" in raw.translate(None, b" \t\r\n")):
        return None
    if (document := _parsed(raw)) is None:
        return _salvaged(raw, mapping, path)
    items = _array(document, mapping, path)
    if path and items is None:
        raise Rejected("malformed", f"--array {path} is not an array among the fields {listed(document)}")
    return None if items is None else list(map(_encoded, items))


def _parsed(raw: bytes) -> dict[str, Any] | None:
    """Bytes that do not decode are carried through, to cost only the article that has them."""
    try:
        document = parse_loose_json(raw.decode(errors="surrogateescape"))
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def _array(document: dict[str, Any], mapping: dict[str, str], path: str | None) -> list[Any] | None:
    if not path:
        return found[1] if (found := find_array(document, mapping)) else None
    items = follow(document, [path] if path in document else path.split("."))
    return items if isinstance(items, list) else None


def _salvaged(raw: bytes, mapping: dict[str, str], path: str | None) -> list[bytes | Rejected] | None:
    """The items of a broken response's first array, if the response is sound up to the end of the first item."""
    if not (match := ARRAY_OF_OBJECTS.search(raw)):
        return None
    start = raw.index(b"[", match.start())
    items: list[Any] = [item for _, item in split_objects(iter([raw[start:]]), len(raw), one_array=True)]
    if not isinstance(items[0], bytes):
        return None
    closed = (_parsed(raw[:start] + b"[" + items[0] + b"]" + b"}" * (count + 1)) for count in range(_MOST_OPEN_OBJECTS))
    if not (beginning := next(filter(None, closed), None)) or not _array(beginning, mapping, path):
        return None
    return [*items, Rejected("malformed", "the response is not valid JSON, so only its first array was read")]


def _encoded(item: Any) -> bytes:
    try:
        return msgspec.json.encode(item)
    except UnicodeEncodeError:
        text = json.dumps(item, ensure_ascii=False)
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # Half an emoji, which was an escape.
        return json.dumps(item).encode()
