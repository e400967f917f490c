"""A namespace: one independent body of articles, and the keys that hold it."""

from collections.abc import Sequence
from typing import Any

from newsfold.state.connection import Client
from newsfold.state.scripts import Argument, Script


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
