"""An editor says that two articles are copies, or that they are not."""

from newsfold.consumers.corrections.making import make, stored
from newsfold.state.graph.read import clusters_of
from newsfold.state.graph.standing import all_separations
from newsfold.state.namespace import Namespace
from newsfold.stream.corrections import Correction
from newsfold.stream.errors import UsageError


def separate(namespace: Namespace, a: str, b: str, now: int) -> None:
    stored(namespace, *pair(a, b))
    make(namespace, Correction("separate", pair(a, b), now))


def join(namespace: Namespace, a: str, b: str, now: int) -> None:
    """It replaces a separation of these two, but not one of their copies."""
    clusters = [record.cluster for record in stored(namespace, *pair(a, b))]
    separations = [ids for ids in all_separations(namespace) if set(ids) != {a, b}]
    separated = clusters_of(namespace, list({id for id, _ in separations}))
    for x, y in separations:
        if [separated.get(x), separated.get(y)] == clusters:
            raise UsageError(f"that would also join {x!r} and {y!r}, which an editor has separated: undo that first")
    make(namespace, Correction("join", pair(a, b), now))


def pair(a: str, b: str) -> list[str]:
    if a == b:
        raise UsageError("name two different articles")
    return sorted((a, b))
