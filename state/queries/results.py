"""Each article's current result."""

from collections.abc import Sequence

import msgspec

from newsfold.state.graph.records import Record, Summary
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script, chunks
from newsfold.stream.results import Result

READ = Script("bulk.lua", "queries/results.lua", writes=False)

decode_records = msgspec.msgpack.Decoder(list[Record | None]).decode
decode_summaries = msgspec.msgpack.Decoder(list[Summary | None]).decode


def current_results(namespace: Namespace, ids: Sequence[str], *, versions: bool = True) -> list[Result]:
    """One result for each id. Its status is `new` or `updated`, or `deleted` for any that is not stored."""
    results: list[Result] = []
    for some in chunks(ids):
        clock, records, packed = namespace.run(READ, [msgspec.msgpack.encode(some)])
        summaries = iter(decode_summaries(packed))
        results += [
            _result(id, record, next(summaries) if record.stored_cluster else None)
            if record
            else Result(id, "deleted", version=int(clock))
            for id, record in zip(some, decode_records(records), strict=True)
        ]
    if not versions:
        for result in results:
            result.version = msgspec.UNSET
    return results


def _result(id: str, record: Record, cluster: Summary | None) -> Result:
    content = record.content
    if cluster:
        shown, original, size, sources = cluster.shown, cluster.original, cluster.size, cluster.sources
        version = max(record.version, cluster.version)
    else:
        shown, original, size, sources, version = id, id, 1, 1 if content.source else 0, record.version
    label = record.editors_label or content.label
    return Result(
        id,
        "updated" if content.revision else "new",
        record.cluster,
        record.role,
        shown != id,
        shown,
        original,
        size,
        sources,
        record.story or None,
        content.topic,
        label or content.guess,
        1.0 if label else content.confidence,
        content.language,
        version,
    )
