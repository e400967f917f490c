"""Which articles are shown in place of others."""

from collections.abc import Sequence

from newsfold.state.graph.read import read_records
from newsfold.state.namespace import Namespace
from newsfold.state.queries.results import current_results


def shown_refs(namespace: Namespace, ids: Sequence[str]) -> dict[str, bytes]:
    """For each of the articles that is hidden, the ref of the one shown."""
    hidden = {r.id: r.shown_id for r in current_results(namespace, ids) if r.shown_id and r.is_duplicate}
    shown = read_records(namespace, list(set(hidden.values())), titles=False)
    return {id: bytes.fromhex(shown[other].content.ref) for id, other in hidden.items() if other in shown}
