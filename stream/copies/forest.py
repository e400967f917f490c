"""Disjoint sets."""


class Forest:
    """
    >>> forest = Forest()
    >>> forest.join("a", "b"), forest.join("b", "c"), forest.join("a", "c")
    (True, True, False)
    """

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def root(self, item: str) -> str:
        while (parent := self._parents.get(item, item)) != item:
            self._parents[item] = item = self._parents.get(parent, parent)
        return item

    def join(self, a: str, b: str) -> bool:
        """Put two items in one set. False if they were already."""
        a, b = self.root(a), self.root(b)
        self._parents[b] = a
        return a != b
