"""A struct that ends in a list of structs, as the rows of a table.

>>> class Match(msgspec.Struct):
...     id: str
>>> class Checked(msgspec.Struct):
...     id: str
...     matches: list[Match]
>>> flat_columns(Checked), flat_rows(Checked("a", [Match("b")])), flat_rows(Checked("c", []))
(['id', 'match_id'], [{'id': 'a', 'match_id': 'b'}], [{'id': 'c'}])
"""

from collections.abc import Iterator
from typing import Any, get_args

import msgspec


def flat_columns(kind: type[msgspec.Struct]) -> list[str]:
    *own, items = msgspec.structs.fields(kind)
    [item] = get_args(items.type)
    return [field.encode_name for field in own] + list(_columns(item, f"{item.__name__.lower()}_"))


def flat_rows(row: msgspec.Struct) -> list[dict[str, Any]]:
    *own, (_, items) = msgspec.structs.asdict(row).items()
    return [dict([*own, *_cells(item, f"{type(item).__name__.lower()}_")]) for item in items] or [dict(own)]


def _columns(kind: type[msgspec.Struct], prefix: str) -> Iterator[str]:
    for field in msgspec.structs.fields(kind):
        nested = isinstance(field.type, type) and issubclass(field.type, msgspec.Struct)
        yield from _columns(field.type, f"{field.name}_") if nested else [prefix + field.name]


def _cells(item: msgspec.Struct, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in msgspec.structs.asdict(item).items():
        if isinstance(value, msgspec.Struct):
            yield from _cells(value, f"{name}_")
        elif value is not msgspec.UNSET:
            yield prefix + name, value
