"""A namespace: one independent body of articles, and the keys that hold it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

from newsfold.state.connection import Client
from newsfold.state.scripts import PAGE, Argument, Script, chunks

T = TypeVar("T")
SET_META = Script("meta.lua")


class Namespace:
    def __init__(self, client: Client, name: str = "default") -> None:
        self.client = client
        self.name = name
        self.prefix = f"newsfold:{{{name}}}:"

    def key(self, name: str) -> str:
        """A key in the namespace's own slot."""
        return self.prefix + name

    def run(self, script: Script, arguments: Sequence[Argument] = ()) -> Any:
        return script(self.client, self.prefix, arguments)

    def set_meta(self, fields: Mapping[str, Argument]) -> None:
        """It works on a full Redis too."""
        self.run(SET_META, [*chain(*fields.items())])

    def read(self, name: str, fields: Sequence[str], decode: Callable[[bytes], T]) -> dict[str, T]:
        """Those of these fields that a hash has, in their order."""
        return {
            field: decode(packed)
            for some in chunks(fields)
            for field, packed in zip(some, self.client.hmget(self.key(name), some), strict=True)
            if packed
        }

    def scan(self, name: str, decode: Callable[[bytes], T]) -> dict[str, T]:
        """A whole hash whose fields are text, read a page at a time."""
        return {field.decode(): decode(packed) for field, packed in self.client.hscan_iter(self.key(name), count=PAGE)}
