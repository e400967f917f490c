"""Runs the `.lua` files."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from redis.exceptions import NoScriptError, ResponseError

from newsfold.state.connection import Client

Argument = bytes | str | int | float | memoryview
T = TypeVar("T")

REQUIRE = re.compile(r"require\('(\w+)'\)")
LINE_IN_ERROR = re.compile(r"@?user_script:(\d+)")
PAGE = 1000  # Fields that one step of a scan reads.
FOLDER = Path(__file__).parent


def chunks(items: Sequence[T], size: int = 2000) -> Iterator[Sequence[T]]:
    """Pieces small enough that one command over each does not hold Redis up."""
    return (items[start : start + size] for start in range(0, len(items), size))


class Script:
    """Lua files under `state/`, joined in order into one script.

    A script names its keys as `P .. "name"`, where `P` is the hash-tagged prefix that it is called with.
    `require('name')` gives what `name.lua` in the same folder returns. An error names the file and line.
    A script that `grows` the state is refused whole by a full Redis; any other runs there too.
    """

    def __init__(self, *files: str, grows: bool = False, writes: bool = True) -> None:
        self._files = files
        self._flags = "" if grows else " flags=allow-oom" if writes else " flags=no-writes"

    @cached_property
    def _lines(self) -> list[tuple[str, str]]:
        """Each line, after where it comes from."""
        lines = [("", f"#!lua{self._flags}"), ("", "local P, modules = KEYS[1], {}")]
        included: set[Path] = set()

        def include(path: Path) -> list[tuple[str, str]]:
            text = path.read_text("utf-8")
            for name in REQUIRE.findall(text):
                if (module := path.with_stem(name)) not in included:
                    included.add(module)
                    body = include(module)
                    lines.extend([("", f"modules.{name} = (function()"), *body, ("", "end)()")])
            file, numbered = path.relative_to(FOLDER), enumerate(REQUIRE.sub(r"modules.\1", text).splitlines(), 1)
            return [(f"{file}:{number}", line) for number, line in numbered]

        for name in self._files:
            lines.extend(include(FOLDER / name))
        return lines

    @cached_property
    def _source(self) -> bytes:
        return "\n".join(line for _, line in self._lines).encode()

    @cached_property
    def _sha(self) -> str:
        return hashlib.sha1(self._source, usedforsecurity=False).hexdigest()

    def __call__(self, client: Client, prefix: str, arguments: Sequence[Argument] = ()) -> Any:
        # Neither declared key exists. Redis Cluster holds back a command with several keys, some of them
        # missing, while their slot is being moved, so a script never sees half of a slot.
        keys = (prefix, prefix + "-")
        try:
            try:
                return client.evalsha(self._sha, len(keys), *keys, *arguments)
            except NoScriptError:
                return client.eval(self._source, len(keys), *keys, *arguments)
        except ResponseError as error:
            error.args = (LINE_IN_ERROR.sub(lambda found: self._lines[int(found[1]) - 1][0], str(error)),)
            raise
