"""A seeded feed of new articles, updates, tombstones and corrections, which knows what must come of them."""

import json
import random
from collections import defaultdict

from newsfold.state.queries.results import current_results
from tests.news import LABELS, edited, grouped, report

EDITORS_LABEL = "west"


class Newsroom:
    """A round changes only articles of earlier rounds, so that the outcome does not depend on how it is batched."""

    def __init__(self, seed, size):
        self._rng, self._seed, self._size = random.Random(seed), seed, size
        self.stored, self.deleted, self.labels_sent, self.counts = {}, set(), 0, defaultdict(int)
        self.separated, self.joined, self.labelled = [], [], set()
        self._corrected = set()  # Originals whose copies an editor has regrouped or labelled. They are left alone.

    def correct(self, index):
        """One correction of each kind, for which there are articles."""
        families = [ids for original, ids in self._families().items() if original not in self._corrected]
        self._rng.shuffle(families)
        if len(families := sorted(families, key=lambda ids: len(ids) != 2)) < 8:
            return
        apart, (a, *_), (b, *_), (labelled, *_), (gone, *_) = families[0], *families[-4:]
        self._corrected |= {self.stored[id]["original"] for id in (*apart, a, b, labelled)}
        index.separate(*apart[:2])
        index.join(a, b)
        index.label(labelled, EDITORS_LABEL)
        index.delete([gone])
        self.separated.append(apart[:2])
        self.joined.append([a, b])
        self.labelled.add(labelled)
        self._forget(gone)
        self.counts["corrections"] += 4

    def messages(self):
        """The next round's keys and values, shuffled."""
        rng, free = self._rng, [id for id, record in self.stored.items() if record["original"] not in self._corrected]
        changed = rng.sample(free, min(len(free), self._size // 5))
        records = [self._update(id) for id in changed[::2]]
        for id in changed[1::2]:
            self._forget(id)
        sources = [self.stored[id] for id in free if id in self.stored]
        for _ in range(self._size):
            id = f"a{self.counts['articles']}"
            self.counts["articles"] += 1
            if sources and rng.random() < 1 / 3:
                record = edited(rng.choice(sources), id, rng) | {"source": f"paper{rng.randrange(7)}"}
            else:
                record = report(id, f"{self._seed} {id}", original=id, source="wire", label=rng.choice(LABELS))
            sources.append(record)
            records.append(record)
        self.stored |= {record["id"]: record for record in records}
        self.labels_sent += self._size
        self.counts["updates"] += len(changed[::2])
        self.counts["tombstones"] += len(changed[1::2])
        messages = [(record["id"].encode(), json.dumps(record).encode()) for record in records]
        messages += [(id.encode(), None) for id in changed[1::2]]
        return rng.sample(messages, len(messages))

    def audit(self, site):
        """The ids that are wrong, by the way in which they are."""
        lookup = site.lookup([*self.stored, *self.deleted])
        judged = {id: r["original"] for id, r in self.stored.items() if r["original"] not in self._corrected}
        wrong_groups = grouped(judged) - grouped({id: lookup[id] for id in judged})
        undone = [pair for pair in self.separated if lookup[pair[0]] == lookup[pair[1]]]
        undone += [pair for pair in self.joined if lookup[pair[0]] != lookup[pair[1]]]
        undone += [r.id for r in current_results(site.namespace, list(self.labelled)) if r.label != EDITORS_LABEL]
        return {
            "missing": [id for id in self.stored if not lookup[id]],
            "deleted but back": [id for id in self.deleted if lookup[id]],
            "with the wrong copies": sorted(id for group in wrong_groups for id in group),
            "corrections undone": undone,
            "result differs from lookup": site.disagreements(list(lookup)),
        }

    def _update(self, id):
        """A new text takes the article out of its cluster, so a lost update shows."""
        original = f"{id} {self.counts['articles']}"
        self.stored[id] = self.stored[id] | report(id, f"{self._seed} {original}", original=original)
        return self.stored[id]

    def _forget(self, id):
        del self.stored[id]
        self.deleted.add(id)

    def _families(self):
        families = defaultdict(list)
        for id, record in self.stored.items():
            families[record["original"]].append(id)
        return families
