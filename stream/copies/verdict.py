"""From measurements to verdicts: one score of how alike a pair is, unless an objection overrules it."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies.body import Sides
from newsfold.stream.copies.evidence import FULL, STEPS_PER_DOUBLING, Finding
from newsfold.stream.copies.objections import BRIEF, FLASH, MUCH_SHORTER, objections
from newsfold.stream.copies.pairs import Flags, Pairs, Values
from newsfold.stream.copies.settings import Strictness
from newsfold.stream.copies.similarity import APART, COPY, FIRST_ABRIDGES, SECOND_ABRIDGES, Verdicts

# A logistic regression on `features`. benchmarks/copy_weights.py fits it.
WEIGHTS = np.array([-7.8, 9.3, 5.4], np.float32)
THRESHOLDS: dict[Strictness, float] = {"loose": 0.25, "normal": 0.5, "strict": 0.8}


def features(pairs: Pairs) -> Values:
    """(pairs, 3): a constant, containment, and how well the headlines match."""
    # Without headlines nothing shows that two texts have one subject, so they must share more.
    untitled = np.where(pairs.words < BRIEF, 0.15, 0.4) * pairs.opening_match
    telling = np.minimum(pairs.most("terms") / 4, 1)  # "Morning briefing" says little.
    headline = np.where(pairs.titled, pairs.headline_match * telling, untitled)
    return np.stack([np.ones_like(headline), pairs.containment, headline], axis=1)


def decide(sides: Sides, strictness: Strictness, weights: Values = WEIGHTS) -> Verdicts:
    pairs = Pairs(sides)
    score = 1 / (1 + np.exp(-(features(pairs) * weights).sum(axis=1)))
    against = objections(pairs, strictness)
    findings = np.select(
        [*against.values(), score < THRESHOLDS[strictness], _is_abridged(pairs)],
        [*against, Finding.TOO_LITTLE, Finding.ABRIDGED],
        Finding.COPY,
    )
    abridges = np.where(pairs.first_is_shorter, FIRST_ABRIDGES, SECOND_ABRIDGES)
    kinds = np.select([findings == Finding.COPY, findings == Finding.ABRIDGED], [COPY, abridges], APART)
    return Verdicts(kinds.astype(np.uint8), _evidence(pairs, score, findings))


def _is_abridged(pairs: Pairs) -> Flags:
    """A flash or an excerpt may fit several reports, so it must not link them as a copy would."""
    is_flash = (pairs.words < FLASH) & (pairs.length_ratio < MUCH_SHORTER)
    return is_flash | ((pairs.length_ratio < 0.35) & (pairs.same_headline < 0.75))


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
        np.maximum(pairs.least("swapped_names"), pairs.least("swapped_subjects")),
        *(np.log2(1 + amount) * STEPS_PER_DOUBLING for amount in (pairs.hours, pairs.words, pairs.long["words"])),
    ]
    return np.stack(columns, axis=1).round().clip(0, FULL).astype(np.uint8)
