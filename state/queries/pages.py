"""Parts of long lists."""

from typing import Generic, TypeVar

import msgspec

from newsfold.stream.errors import UsageError

T = TypeVar("T")


class Page(msgspec.Struct, Generic[T]):
    """Part of a list. `next_offset` is null on the last page."""

    items: list[T]
    next_offset: int | None = None


def next_offset(total: int, limit: int, offset: int) -> int | None:
    return offset + limit if offset + limit < total else None


def page_of(whole: list[T], limit: int, offset: int) -> Page[T]:
    return Page(whole[offset : offset + limit], next_offset(len(whole), limit, offset))


def check_bounds(limit: int | None, offset: int = 0) -> None:
    if min(limit or 0, offset) < 0:
        raise UsageError("limit and offset cannot be negative")
