"""Runs the `.lua` files."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from redis.exceptions import NoScriptError

from newsfold.state.connection import Client

Argument = bytes | str | int | float | memoryview
T = TypeVar("T")


def chunks(items: Sequence[T], size: int = 2000) -> Iterator[Sequence[T]]:
    """Pieces small enough that one command over each does not hold Redis up."""
    return (items[start : start + size] for start in range(0, len(items), size))


class Script:
    """Lua files under `state/`, joined in order into one script.

    A script names its keys as `P .. "name"`, where `P` is the hash-tagged prefix that it is called with.
    A script that `grows` the state is refused whole by a full Redis; any other runs there too.
    """

    def __init__(self, *files: str, grows: bool = False, writes: bool = True) -> None:
        self._files = files
        self._flags = "" if grows else " flags=allow-oom" if writes else " flags=no-writes"

    @cached_property
    def _source(self) -> bytes:
        parts = [(Path(__file__).parent / name).read_text("utf-8") for name in self._files]
        return "\n".join([f"#!lua{self._flags}", "local P = KEYS[1]", *parts]).encode()

    @cached_property
    def _sha(self) -> str:
        return hashlib.sha1(self._source, usedforsecurity=False).hexdigest()

    def __call__(self, client: Client, prefix: str, arguments: Sequence[Argument] = ()) -> Any:
        # Neither declared key exists. Redis Cluster holds back a command with several keys, some of them
        # missing, while their slot is being moved, so a script never sees half of a slot.
        keys = (prefix, prefix + "-")
        try:
            return client.evalsha(self._sha, len(keys), *keys, *arguments)
        except NoScriptError:
            return client.eval(self._source, len(keys), *keys, *arguments)
