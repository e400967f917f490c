"""What the measurements of a pair mean: one score of how alike they are, and the objections that overrule it."""

import numpy as np
from numpy.typing import NDArray

from stream.copies.evidence import FULL, STEPS_PER_DOUBLING, Finding
from stream.copies.settings import Strictness
from stream.copies.similarity import APART, COPY, FIRST_ABRIDGES, SECOND_ABRIDGES, Verdicts

Values = NDArray[np.float32]
Flags = NDArray[np.bool_]

WEIGHTS = np.array([-9.0, 9.0, 5.5, -1.0, -2.0])
THRESHOLDS: dict[Strictness, float] = {"loose": 0.25, "normal": 0.5, "strict": 0.85}

FLASH_WORDS = 40
NOTICE_WORDS = 80
BRIEF_WORDS = 300


class Pairs:
    def __init__(self, sides: NDArray[np.void]) -> None:
        self.first_is_shorter = sides["words"][:, 0] <= sides["words"][:, 1]
        rows, longer = np.arange(len(sides)), self.first_is_shorter.astype(np.intp)
        self.short, self.long = short, long = sides[rows, 1 - longer], sides[rows, longer]
        self.words, self.hours = short["words"], short["hours"]
        self.length_ratio = _share(self.words, long["words"])
        self.titled = (short["terms"] > 0) & (long["terms"] > 0)
        terms = short["terms"] + long["terms"]
        self.same_headline = _share(short["in_headline"] + long["in_headline"], terms)
        self.headline_match = _share(short["in_other"] + long["in_other"], terms)
        self.opening_match = np.maximum(short["opening_shared"], long["opening_shared"])
        self.same_figures = short["same_figures"]
        self.changed_figures = np.minimum(short["changed_figures"], long["changed_figures"])
        self.swapped_names = np.minimum(short["swapped_names"], long["swapped_names"])
        self.swapped_subjects = np.minimum(short["swapped_subjects"], long["swapped_subjects"])
        self.boilerplate = _share(short["boilerplate"], short["boilerplate"] + short["sampled"])
        # A much longer partner leaves few shingles to compare, so the leads stand in for those missing.
        missing = np.clip(np.minimum(self.words, 16) - short["sampled"] - short["boilerplate"], 0, None)
        self.containment = _share(short["shared"] + missing * short["lead_shared"], short["sampled"] + missing)
        self.figure_conflict = self.changed_figures / (self.changed_figures + self.same_figures + 1)

    def features(self) -> Values:
        headline = np.where(self.titled, self.headline_match, 0.7 * self.opening_match)
        differing = 1 - self.containment
        return np.stack(
            [
                np.ones_like(headline),
                self.containment,
                headline,
                np.log1p(np.minimum(self.hours, 72) / 12),
                self.figure_conflict,
            ],
            axis=1,
        )

    def objections(self) -> dict[Finding, Flags]:
        short, long, words = self.short, self.long, self.words
        headlines_differ = np.minimum(short["terms"] - short["in_headline"], long["terms"] - long["in_headline"]) > 0
        about = _share(short["in_shared"] + long["in_shared"], short["terms"] + long["terms"])
        changed = self.changed_figures
        return {
            Finding.BOILERPLATE: (self.boilerplate > 0.5) & (self.containment < 0.5),
            Finding.TOO_LITTLE: (self.containment < 0.3) | ((long["words"] < 10) & (self.containment < 1)),
            Finding.OWN_OPENINGS: (self.opening_match < 0.5) & (about < 0.25) & (self.same_headline < 0.5),
            Finding.OFF_HEADLINE: self.titled
            & headlines_differ
            & (about < 0.25)
            & (words < BRIEF_WORDS)
            & ((self.same_figures < 6) | (self.same_headline < 0.5)),
            Finding.OTHER_SUBJECT: (self.swapped_subjects > 0)
            | ((self.swapped_names > 0) & (long["words"] < NOTICE_WORDS)),
            Finding.OTHER_FIGURES: (changed >= 2) & (self.figure_conflict >= 0.25),
            Finding.RECURRING: ((words < NOTICE_WORDS) & (self.hours > np.where(changed > 0, 20, 48)))
            | ((words < BRIEF_WORDS) & (changed > 0) & (self.hours > 48)),
            Finding.QUOTED: (self.length_ratio < 0.75)
            & (self.same_headline < 0.5)
            & ((long["offset"] - short["offset"] > 20) | (self.titled & (long["in_other"] < 0.25 * long["terms"]))),
        }

    def abridged(self) -> Flags:
        return ((self.words < FLASH_WORDS) & (self.length_ratio < 0.65)) | (
            (self.length_ratio < 0.25) & (self.same_headline < 0.5)
        )


def decide(sides: NDArray[np.void], strictness: Strictness) -> Verdicts:
    pairs = Pairs(sides)
    score = 1 / (1 + np.exp(-pairs.features() @ WEIGHTS))
    objections = pairs.objections()
    findings = np.select(
        [*objections.values(), score < THRESHOLDS[strictness], pairs.abridged()],
        [*objections, Finding.TOO_LITTLE, Finding.ABRIDGED],
        Finding.COPY,
    )
    abridges = np.where(pairs.first_is_shorter, FIRST_ABRIDGES, SECOND_ABRIDGES)
    kinds = np.select([findings == Finding.COPY, findings == Finding.ABRIDGED], [COPY, abridges], APART)
    return Verdicts(kinds.astype(np.uint8), _evidence(pairs, score, findings))


def _evidence(pairs: Pairs, score: Values, findings: NDArray[np.int64]) -> NDArray[np.uint8]:
    """The bytes that `evidence.describe` reads."""
    columns = [
        score * FULL,
        findings,
        pairs.containment * FULL,
        pairs.boilerplate * FULL,
        pairs.titled,
        pairs.headline_match * FULL,
        pairs.opening_match * FULL,
        pairs.same_figures,
        pairs.changed_figures,
        np.maximum(pairs.swapped_names, pairs.swapped_subjects),
        *(np.log2(1 + amount) * STEPS_PER_DOUBLING for amount in (pairs.hours, pairs.words, pairs.long["words"])),
    ]
    return np.stack(columns, axis=1).round().clip(0, FULL).astype(np.uint8)


def _share(part: Values, whole: Values) -> Values:
    return part / np.maximum(whole, 1e-6)
