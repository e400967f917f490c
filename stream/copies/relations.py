"""What one article can be to another."""

from enum import IntEnum


class Relation(IntEnum):
    APART = 0
    COPY = 1
    ABRIDGES = 2  # It is a much shorter form of the other.
    ABRIDGED_BY = 3

    @property
    def word(self) -> str:
        """As users see it."""
        return self.name.lower()

    @property
    def reverse(self) -> "Relation":
        """What the other is to this one."""
        return {Relation.ABRIDGES: Relation.ABRIDGED_BY, Relation.ABRIDGED_BY: Relation.ABRIDGES}.get(self, self)
