"""A batch of compared pairs, in the terms that verdicts are written in. Each attribute has a value per pair."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies.body import Sides

Values = NDArray[np.float32]
Flags = NDArray[np.bool_]

LEAST_SAMPLE = 16


class Pairs:
    """`short` and `long` hold `body.MEASURES` for each pair's shorter and longer article."""

    def __init__(self, sides: Sides) -> None:
        self.first_is_shorter: Flags = sides["words"][:, 0] <= sides["words"][:, 1]
        rows, longer = np.arange(len(sides)), self.first_is_shorter.astype(np.intp)
        self.short, self.long = sides[rows, 1 - longer], sides[rows, longer]
        self.close: Flags = self.short["close"] > 0
        self.words: Values = self.short["words"]
        self.length_ratio = share(self.words, self.long["words"])
        self.hours: Values = self.short["hours"]

        self.titled: Flags = self.least("terms") > 0
        self.headline_match = self.of_headlines("in_other")
        self.same_headline = self.of_headlines("in_headline")
        self.about_other = self.of_headlines("in_lead")  # How well each headline fits the other's text.
        self.opening_match = self.most("opening_shared")

        self.same_figures = self.least("same_figures")
        self.changed_figures = self.least("changed_figures")
        self.boilerplate = share(self.short["boilerplate"], self.short["boilerplate"] + self.short["sampled"])
        self.containment = self._containment()

    def least(self, measure: str) -> Values:
        return np.minimum(self.short[measure], self.long[measure])  # type: ignore[no-any-return]

    def most(self, measure: str) -> Values:
        return np.maximum(self.short[measure], self.long[measure])  # type: ignore[no-any-return]

    def of_headlines(self, measure: str) -> Values:
        """A count of headline terms, as a share of both headlines."""
        return share(self.short[measure] + self.long[measure], self.short["terms"] + self.long["terms"])

    def _containment(self) -> Values:
        """The share of the shorter text that is in the longer, boilerplate aside."""
        short = self.short
        # Against a much longer text few shingles can be compared, so the lead stands in for those missing.
        # It stands in for boilerplate too where it is plainly the news itself: digests quote a report, say.
        one_headline = (self.same_headline >= 0.6) & (self.least("novel") < 1)
        is_news = np.where(self.titled, (self.about_other >= 0.5) | one_headline, self.least("opening_shared") > 0.9)
        compared = short["sampled"] + np.where(is_news, 0, short["boilerplate"])
        missing = (np.minimum(self.words, LEAST_SAMPLE) - compared).clip(0) * self.close
        return share(short["shared"] + missing * short["lead_shared"], short["sampled"] + missing)


def share(part: Values, whole: Values) -> Values:
    """`part / whole`, and 0 where both are 0."""
    shares: Values = np.divide(part, np.maximum(whole, np.float32(1e-6)))
    return shares
