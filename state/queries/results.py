"""Each article's current result."""

from collections.abc import Sequence

import msgspec

from newsfold.state.graph.records import decode_record, decode_summary
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script, chunks
from newsfold.stream.results import Result

READ = Script("bulk.lua", "queries/results.lua", writes=False)


def current_results(namespace: Namespace, ids: Sequence[str], *, versions: bool = True) -> list[Result]:
    """One result for each id. Its status is `new` or `updated`, or `deleted` for any that is not stored."""
    results = []
    for some in chunks(ids):
        clock, records, summaries = namespace.run(READ, some)
        for id, record, summary in zip(some, records, summaries, strict=True):
            result = _result(id, record, summary) if record else Result(id, "deleted", version=int(clock))
            if not versions:
                result.version = msgspec.UNSET
            results.append(result)
    return results


def _result(id: str, packed_record: bytes, packed_summary: bytes | None) -> Result:
    record = decode_record(packed_record)
    content = record.content
    if packed_summary:
        cluster = decode_summary(packed_summary)
        shown, original, size, sources = cluster.shown, cluster.original, cluster.size, cluster.sources
        version = max(record.version, cluster.version)
    else:
        shown, original, size, sources, version = id, id, 1, 1 if content.source else 0, record.version
    labelled = content.label is not None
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
        content.label if labelled else content.guess,
        1.0 if labelled else content.confidence,
        content.language,
        version,
    )
