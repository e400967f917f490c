"""What an editor asks for. Corrections are journaled, so that a rollback or a rebuild does not undo them."""

from typing import Literal

import msgspec


class Correction(msgspec.Struct):
    action: Literal["delete", "separate", "undo"]
    ids: list[str]  # One to delete, or a sorted pair.
    at: int  # Epoch milliseconds. The latest correction of these ids holds; a deletion covers messages up to it.

    def __post_init__(self) -> None:
        if not len(self.ids) == len(set(self.ids)) == (1 if self.action == "delete" else 2):
            raise ValueError("a deletion names one article, and a separation two")
