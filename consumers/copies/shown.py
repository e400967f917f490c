"""Which articles are shown in place of others."""

from collections.abc import Sequence

from newsfold.state.graph.read import read_records, read_summaries
from newsfold.state.namespace import Namespace


def shown_refs(namespace: Namespace, ids: Sequence[str]) -> dict[str, bytes]:
    """For each of the articles that is hidden, the ref of the one shown."""
    linked = {id: r.cluster for id, r in read_records(namespace, ids, titles=False).items() if r.role != "noise"}
    summaries = read_summaries(namespace, list(set(linked.values())))
    hidden = {id: s.shown for id, cluster in linked.items() if (s := summaries.get(cluster)) and s.shown != id}
    shown = read_records(namespace, list(set(hidden.values())), titles=False)
    return {id: bytes.fromhex(shown[other].content.ref) for id, other in hidden.items() if other in shown}
