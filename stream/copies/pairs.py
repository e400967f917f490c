"""A batch of compared pairs, in the terms that the judge thinks in. Each attribute has a value for each pair."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells, wide
from newsfold.stream.copies.measures import MEASURES, Sides

Values = NDArray[np.float32]
Flags = NDArray[np.bool_]
Measures = dict[str, Values]

LEAST_SAMPLE = 16


class Pairs:
    """`short` and `long` hold the measures of each pair's shorter and longer article, so order makes no difference."""

    def __init__(self, sides: Sides, headers: Cells) -> None:
        """`sides` is (pairs, 2), and `headers` (pairs, 2, HEADER_CELLS)."""
        words, digests = sides["words"], wide(headers, body.DIGEST)
        tie = digests[:, 0] <= digests[:, 1]
        self.first_is_shorter: Flags = np.where(words[:, 0] == words[:, 1], tie, words[:, 0] < words[:, 1])
        table = sides.view(np.float32).reshape(len(sides), 2, len(MEASURES))
        rows, longer = np.arange(len(sides)), self.first_is_shorter.astype(np.intp)
        short, long = np.ascontiguousarray(table[rows, 1 - longer].T), np.ascontiguousarray(table[rows, longer].T)
        self.short, self.long = _named(short), _named(long)
        self.least, self.most = _named(np.minimum(short, long)), _named(np.maximum(short, long))

        self.words = self.short["words"]
        self.length_ratio = share(self.words, self.long["words"])
        self.titled: Flags = self.least["terms"] > 0
        self.headlines_only = (headers[..., body.KIND] == body.HEADLINE_ONLY).sum(axis=1)  # 0, 1 or 2.
        # Format 1 kept no digest, so there the measures must do.
        differences = (self.most[name] for name in ("differing", "own_prefix", "own_suffix", "breaks", "own_start"))
        no_difference = (sum(differences) == 0) & (words[:, 0] == words[:, 1]) & (self.least["lead_shared"] == 1)
        self.identical: Flags = np.where(digests.all(axis=1), digests[:, 0] == digests[:, 1], no_difference)
        self.respelled: Flags = _same(headers[..., body.SPELLING]) < 0
        self.same_page: Flags = _same(wide(headers, body.PAGE)) > 0
        self.same_slug: Flags = _same(headers[..., body.PAGE]) > 0
        self.same_site = _same(headers[..., body.SITE])
        published = wide(headers, body.PUBLISHED)
        minutes = np.where(published.all(axis=1, keepdims=True), published, wide(headers, body.RECEIVED))
        self.timed: Flags = (minutes[:, 0] > 0) & (minutes[:, 1] > 0)
        self.hours: Values = (abs(minutes[:, 0] - minutes[:, 1]) * self.timed / 60).astype(np.float32)

        # Only the candidate's side has counted the boilerplate.
        common = np.minimum(self.most["boilerplate"], self.short["shared"])
        self.boilerplate = share(common, self.short["sampled"])
        # Against a much longer text few shingles can be compared, so the lead stands in for those missing.
        missing = (np.minimum(self.words, LEAST_SAMPLE) - self.short["sampled"]).clip(0) * self.most["close"]
        standing_in = np.maximum(self.short["lead_shared"], self.short["shared"] / (self.short["sampled"] + 1))
        shared, sampled = self.short["shared"] + missing * standing_in, self.short["sampled"] + missing
        self.overlap = share(shared, sampled)  # The share of the shorter text that is in the longer.
        self.containment = share(shared - common, sampled - common)  # The same, boilerplate aside.
        self.headline_match = self.of_headlines("in_other")

    def of_headlines(self, measure: str) -> Values:
        """A count of headline terms, as a share of both headlines."""
        return share(self.short[measure] + self.long[measure], self.short["terms"] + self.long["terms"])


def share(part: Values, whole: Values) -> Values:
    """`part / whole`, and 0 where both are 0."""
    shares: Values = np.divide(part, np.maximum(whole, np.float32(1e-6)))
    return shares


def _named(columns: Values) -> Measures:
    return dict(zip(MEASURES, columns, strict=True))


def _same(hashes: NDArray[np.integer]) -> NDArray[np.int64]:
    """Of (pairs, 2) hashes: 1 where they are the same, -1 where they differ, and 0 where one is not known."""
    return np.where(hashes.all(axis=1), np.where(hashes[:, 0] == hashes[:, 1], 1, -1), 0)
