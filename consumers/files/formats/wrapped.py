"""Takes the articles out of a saved API response, a JSON Feed, or any other object that holds them in an array."""

import json
from typing import Any

import msgspec

from newsfold.stream.articles.envelopes import find_array
from newsfold.stream.articles.fields import follow, listed
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.values import parse_json


def unwrapped(raw: bytes, mapping: dict[str, str], path: str | None) -> list[bytes] | None:
    """The records inside this one, if it holds any array of them. Raises Rejected if it is unclear which."""
    try:
        # Bytes that do not decode are carried through, to cost only the article that has them.
        document = json.loads(raw.decode(errors="surrogateescape"), strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        parse_json(raw)  # Which explains the fault.
        return None
    if not isinstance(document, dict):
        return None
    if path:
        if not isinstance(items := follow(document, [path] if path in document else path.split(".")), list):
            raise Rejected("malformed", f"--array {path} is not an array among the fields {listed(document)}")
    elif found := find_array(document, mapping):
        items = found[1]
    else:
        return None
    return list(map(_encoded, items))


def _encoded(item: Any) -> bytes:
    try:
        return msgspec.json.encode(item)
    except UnicodeEncodeError:
        text = json.dumps(item, ensure_ascii=False)
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # Half an emoji, which was an escape.
        return json.dumps(item).encode()
