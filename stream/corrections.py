"""What an editor asks for. Corrections are journalled, so that a rollback or a rebuild does not undo them."""

from typing import Annotated, Literal

import msgspec

Action = Literal["delete", "separate", "join", "merge-stories", "move", "label"]
Time = Annotated[int, msgspec.Meta(ge=0, lt=2**47)]  # Epoch milliseconds, of a year that can be printed.
StoryId = Annotated[str, msgspec.Meta(pattern=r"^\w+$")]
ARTICLES_NAMED = {"delete": 1, "separate": 2, "join": 2, "merge-stories": 2, "move": 1, "label": 1}
OF_COPIES = ("delete", "separate", "join")


class Correction(msgspec.Struct, omit_defaults=True):
    """Story ids differ from one namespace to the next, so a story is named by a few of its articles."""

    action: Action | Literal["undo"]
    ids: list[str]  # One article, or a sorted pair.
    at: Time  # The latest correction of a subject holds, and a deletion covers the messages up to it.
    undoes: Action | None = None  # Left out, an `undo` is of a separation or a join.
    among: list[str] = []  # The story that is merged.
    into: list[str] = []  # The story that it is merged into, or that an article moves to.
    new_story: StoryId | None = None  # For an article that moves to a story of its own.
    label: str | None = None
    offsets: dict[str, int] | None = None  # How far a deletion covers the messages that have no time, by partition.

    def __post_init__(self) -> None:
        self.offsets = self.offsets or None
        if not len(self.ids) == len(set(self.ids)) == ARTICLES_NAMED[self.about]:
            raise ValueError(f"{self.action} names the wrong number of articles")
        if self.undoes and (self.action != "undo" or self.undoes == "delete"):
            raise ValueError(f"{self.action} cannot undo {self.undoes}")
        if (self.action == "label" and not self.label) or (self.action == "merge-stories" and not self.among):
            raise ValueError(f"{self.action} is incomplete")

    @property
    def about(self) -> Action:
        return (self.undoes or "separate") if self.action == "undo" else self.action

    @property
    def subject(self) -> bytes:
        """What it corrects, as the namespace names it. No id holds the bytes that part its pieces."""
        ids = b"\xff".join(map(str.encode, self.ids))
        return ids if self.about in OF_COPIES else b"\xfe%b\xff%b" % (self.about.encode(), ids)

    def covers(self, received: int, position: tuple[str, int] | None) -> bool:
        """Whether a deletion came after the message with this time or, where it has none, in this position."""
        if position is None:
            return received <= self.at
        partition, offset = position
        return self.offsets is None or offset < self.offsets.get(partition, 0)


class _Origin(msgspec.Struct):
    namespace: str


def journal_message(correction: Correction, namespace: str) -> tuple[bytes, bytes]:
    """Its key and value. Compaction keeps the last correction of each subject."""
    kind = [] if correction.about in OF_COPIES else [[correction.about]]
    value = msgspec.to_builtins(correction) | {"namespace": namespace}
    return msgspec.json.encode([namespace, *kind, *correction.ids]), msgspec.json.encode(value)


def read_journal(value: bytes) -> tuple[str, Correction]:
    """The namespace that made it, and the correction. Anything else is a ValueError."""
    correction = msgspec.json.decode(value, type=Correction)
    correction.ids.sort()
    return msgspec.json.decode(value, type=_Origin).namespace, correction
