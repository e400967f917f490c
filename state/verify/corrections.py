"""Checks that editors' corrections hold."""

from collections.abc import Iterator

from newsfold.state.graph.records import JOINED
from newsfold.state.graph.standing import all_separations, all_standing
from newsfold.state.graph.stories import surviving_stories
from newsfold.state.namespace import Namespace
from newsfold.state.verify.findings import Finding, Stored


def check_corrections(namespace: Namespace, stored: Stored) -> Iterator[Finding]:
    records, standing = stored.records, all_standing(namespace)
    for a, b in all_separations(namespace):
        if a in records and b in records and records[a].cluster == records[b].cluster:
            yield Finding("separated articles are in different clusters", a)
    named = {id for made in standing for id in made.named}
    for id in named ^ {id.decode() for id in namespace.client.hkeys(namespace.key("corrected"))}:
        yield Finding("just the articles that corrections name are watched", id)
    applied = [made for made in standing if all(id in records for id in made.ids)]

    joins = {tuple(made.ids) for made in applied if made.action == "join"}
    edges = ((id, other, edge) for id, node in stored.nodes.items() for other, edge in node.edges().items())
    for a, _ in joins ^ {(id, other) for id, other, edge in edges if edge.kind == JOINED and id < other}:
        yield Finding("just the articles that an editor joined have that link", a)

    labels = {(made.ids[0], made.label) for made in applied if made.action == "label"}
    for id, _ in labels ^ {(id, record.editors_label) for id, record in records.items() if record.editors_label}:
        yield Finding("just the articles that an editor labelled have that label", id)

    targets = {made.ids[0]: made.target for made in applied if made.action == "move" and made.target}
    for id, story in zip(targets, surviving_stories(namespace, list(targets.values())), strict=True):
        if records[id].story != story:
            yield Finding("a moved article is in the story that an editor chose", id)
