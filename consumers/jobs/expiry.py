"""Removes every trace of the articles that have outlived the retention. It is silent: no result comes of it."""

from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.commit import Attachments, Change, Conflict, Edit, commit
from newsfold.state.graph.read import read_records
from newsfold.state.index.sketches import REF_BYTES
from newsfold.state.retention.retention import ArrivalList, arrived_ids, sweep
from newsfold.state.scripts import chunks

ARTICLES_AT_ONCE = 500


class Expiry:
    """Every removal is conditional on what was read, so two workers that run it at once only waste effort."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._namespace = pipeline.namespace
        self.expired = 0

    def step(self, before: int, now: int) -> bool:
        """Remove some of what arrived at or before `before`. True if more may remain."""
        try:
            return self._articles(before, now) or self._orphans(before) or self._rest(before)
        except Conflict:
            return True

    def _articles(self, before: int, now: int) -> bool:
        pipeline, arrivals = self._pipeline, ArrivalList(self._namespace, self._namespace.prefix)
        if not (entries := arrivals.due(before)):
            return False
        for ids in chunks([id for entry in entries for id in arrived_ids(entry)], ARTICLES_AT_ONCE):
            records = read_records(self._namespace, ids, titles=False)
            due = {id: record for id, record in records.items() if record.content.arrived <= before}
            sketches = pipeline.matcher.sketches.fetch(bytes.fromhex(record.content.ref) for record in due.values())
            edits = [Edit.of(id, record) for id, record in due.items()]
            mends = pipeline.matcher.mend(due, pipeline.density)
            change = Change(now, silent=True, edits=edits, mends=mends)
            commit(self._namespace, change, Attachments([None] * len(edits)))
            pipeline.matcher.unindex(sketches)
            self.expired += len(due)
        arrivals.remove(entries, before)
        return True

    def _orphans(self, before: int) -> bool:
        """Sketches that a crash left behind: indexed but never committed, or removed only from the graph."""
        matcher, more = self._pipeline.matcher, False
        for shard in self._pipeline.shards:
            arrivals = ArrivalList(self._namespace, shard)
            if entries := arrivals.due(before):
                refs = [entry[at : at + REF_BYTES] for entry in entries for at in range(0, len(entry), REF_BYTES)]
                matcher.unindex({ref: s for ref, s in matcher.sketches.fetch(refs).items() if s.stored_at <= before})
                arrivals.remove(entries, before)
                more = True
        return more

    def _rest(self, before: int) -> bool:
        from newsfold.state.models.lessons import expire_models
        from newsfold.state.stories.keeping import expire_stories

        expire_models(self._namespace, before)
        return sweep(self._namespace, before) | expire_stories(self._namespace, before)
