"""Checks the stored state's invariants, by plain recomputation."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from newsfold.state.graph.commit import finish_work
from newsfold.state.graph.records import TIME_DIGITS, decode_node, decode_record, decode_summary, sortable
from newsfold.state.index.sketches import REF_BYTES
from newsfold.state.layout import existing_layout
from newsfold.state.namespace import Namespace
from newsfold.state.retention.retention import arrived_ids
from newsfold.state.scripts import PAGE
from newsfold.state.verify.corrections import check_corrections
from newsfold.state.verify.findings import Finding, Stored
from newsfold.state.verify.graph import check_clusters, check_edges

PASSES = 3


def findings(namespace: Namespace) -> list[Finding]:
    """A running service changes the state under a pass, so only what every pass finds is reported."""
    lasting = set(_one_pass(namespace))
    for _ in range(PASSES - 1):
        lasting = lasting and lasting.intersection(_one_pass(namespace))
    return sorted(lasting)


def _one_pass(namespace: Namespace) -> Iterator[Finding]:
    finish_work(namespace)
    layout = existing_layout(namespace)
    try:
        stored = Stored(
            namespace.scan("articles", decode_record),
            namespace.scan("nodes", decode_node),
            namespace.scan("clusters", decode_summary),
            layout.density,
            layout.made_in > 1,
        )
        yield from check_edges(stored)
        yield from check_clusters(stored)
        yield from _check_lookup(namespace, stored)
        yield from check_corrections(namespace, stored)
        yield from _check_lists(namespace, stored)
        yield from _check_index(namespace, stored, layout.shards)
    except ValueError as error:
        yield Finding("every stored value can be decoded", str(error))


def _check_lookup(namespace: Namespace, stored: Stored) -> Iterator[Finding]:
    clusters = {id: record.cluster for id, record in stored.records.items()}
    lookup = namespace.scan("cluster", bytes.decode)
    yield from _differences("the lookup gives each article's cluster", lookup, clusters)
    info = namespace.scan("info", msgspec.json.decode)
    expected = {
        id: {"shown_id": s.shown, "original_id": s.original, "size": s.size, "source_count": s.sources}
        for id, s in stored.summaries.items()
    }
    yield from _differences("info describes each cluster of two or more", info, expected)
    in_use = {*clusters.values(), *(record.story for record in stored.records.values())}
    for id in in_use.intersection(namespace.scan("redirects", bytes)):
        yield Finding("no cluster or story that has members redirects", id)


def _check_lists(namespace: Namespace, stored: Stored) -> Iterator[Finding]:
    records = stored.records.values()
    sizes = {id: summary.size for id, summary in stored.summaries.items()}
    for key in ("members", "dated"):
        listed = Counter(place.partition(b"\0")[0].decode() for place in _sorted_set(namespace, key))
        yield from _differences(f"{key} lists as many articles as there are", listed, sizes)
    places = (place.decode().partition("\0") for place in _sorted_set(namespace, "story-members"))
    members = {(rest[TIME_DIGITS:], story, rest[:TIME_DIGITS]) for story, _, rest in places}
    expected = {(id, r.story, sortable(r.content.dated)) for id, r in stored.records.items() if r.story}
    for id, _, _ in members ^ expected:
        yield Finding("story-members lists each article under its story and date", id)
    topic_sizes = namespace.scan("topic-sizes", int)
    topics = Counter(record.content.topic for record in records if record.content.topic)
    yield from _differences("each topic's size is right", topic_sizes, topics)
    for id in set(stored.records).difference(*map(arrived_ids, _sorted_set(namespace, "arrivals"))):
        yield Finding("every article is listed for expiry", id)


def _check_index(namespace: Namespace, stored: Stored, shards: list[str]) -> Iterator[Finding]:
    client = namespace.client
    refs = {ref for shard in shards for ref, _ in client.hscan_iter(shard + "sketches", count=PAGE)}
    for id, record in stored.records.items():
        if bytes.fromhex(record.content.ref) not in refs:
            yield Finding("every article has its sketch", id)
    for shard in shards:
        for _, members in client.hscan_iter(shard + "buckets", count=PAGE):
            for at in range(0, len(members), REF_BYTES):
                if (ref := members[at : at + REF_BYTES]) not in refs:
                    yield Finding("every member of a bucket has its sketch", ref.hex())


def _differences(invariant: str, found: Mapping[str, Any], expected: Mapping[str, Any]) -> Iterator[Finding]:
    return (Finding(invariant, id) for id in found.keys() | expected.keys() if found.get(id) != expected.get(id))


def _sorted_set(namespace: Namespace, key: str) -> dict[bytes, float]:
    return dict(namespace.client.zscan_iter(namespace.key(key), count=PAGE))
