"""Makes a correction, or takes one back."""

from msgspec.structs import replace

from newsfold.state.graph.commit import Change, commit
from newsfold.state.graph.read import read_records
from newsfold.state.graph.records import Record
from newsfold.state.graph.separations import uphold_separation
from newsfold.state.graph.standing import in_force, last_corrected
from newsfold.state.namespace import Namespace
from newsfold.stream.corrections import Action, Correction
from newsfold.stream.errors import NotFound

NOT_IN_FORCE = {
    "separate": "{} are not separated",
    "join": "no editor has joined {}",
    "merge-stories": "no editor has merged the stories of {}",
    "move": "no editor has moved {}",
    "label": "no editor has labelled {}",
}


def apply_correction(namespace: Namespace, correction: Correction, now: int) -> None:
    """Any but a deletion, which needs the pipeline."""
    commit(namespace, Change(now, corrections=[correction]))
    if correction.about in ("separate", "join"):
        uphold_separation(namespace, *correction.ids, now=now)


def make(namespace: Namespace, correction: Correction) -> None:
    """It comes after any other of its subject, whatever the clocks say."""
    at = max(correction.at, last_corrected(namespace, correction.subject) + 1)
    apply_correction(namespace, replace(correction, at=at), correction.at)


def undo(namespace: Namespace, action: Action, ids: list[str], now: int) -> None:
    undoing = Correction("undo", ids, now, undoes=action)
    if not (made := in_force(namespace, undoing.subject)) or made.action != action:
        raise NotFound(NOT_IN_FORCE[action].format(" and ".join(map(repr, ids))))
    make(namespace, undoing)


def stored(namespace: Namespace, *ids: str) -> list[Record]:
    records = read_records(namespace, ids, titles=False)
    if missing := [id for id in ids if id not in records]:
        raise NotFound("no article has the id " + ", ".join(map(repr, missing)))
    return [records[id] for id in ids]
