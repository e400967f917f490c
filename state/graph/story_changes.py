"""Which stories have changed. Each reader has its own set of them, which is empty while it keeps up."""

from collections.abc import Mapping, Sequence

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script, chunks

TAKE = Script("graph/lua/changes_take.lua")
DONE = Script("graph/lua/changes_done.lua")
MARK = Script("clock.lua", "graph/lua/changes_mark.lua")


class StoryChanges:
    """A story changes when any of its articles does, or one joins or leaves. A new reader first gets every story."""

    def __init__(self, namespace: Namespace, reader: str) -> None:
        self._namespace, self._reader = namespace, reader

    def take(self, count: int) -> dict[str, int]:
        """Story ids with the clock at their last change, the longest waiting first. They stay until `done`."""
        found = self._namespace.run(TAKE, [self._reader, count])
        return {id.decode(): int(float(clock)) for id, clock in zip(found[::2], found[1::2], strict=True)}

    def done(self, taken: Mapping[str, int]) -> None:
        """Any that has changed again since it was taken stays."""
        for some in chunks(list(taken.items())):
            self._namespace.run(DONE, [self._reader, *(part for story in some for part in story)])

    def mark(self, ids: Sequence[str]) -> None:
        """Tell every reader of a change that no article shows."""
        for some in chunks(ids):
            self._namespace.run(MARK, some)

    def close(self) -> None:
        """Stop following."""
        self._namespace.client.hdel(self._namespace.key("story-readers"), self._reader)
        self._namespace.client.unlink(self._namespace.key(f"story-changes:{self._reader}"))
