"""How far the periodic pass has come in each window. It is kept beside the merges, so they roll back together."""

from collections.abc import Sequence

from newsfold.state.namespace import Namespace

_KEY = "stories:regrouped"


def regrouped_until(namespace: Namespace, ends: Sequence[int]) -> list[int]:
    """The number of the first step that is still to be looked at, in windows that end at `ends`."""
    stored = (namespace.client.get(namespace.key(_KEY)) or b"").split() or [0] * len(ends)
    # A window that ends before its mark was emptied or rolled back.
    return [int(mark) if int(mark) <= end else 0 for mark, end in zip(stored, ends, strict=True)]


def set_regrouped_until(namespace: Namespace, numbers: Sequence[int]) -> None:
    namespace.client.set(namespace.key(_KEY), " ".join(map(str, numbers)))
