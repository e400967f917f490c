"""From measures to verdicts: a trained model gives the probability of a copy, and `--strictness` cuts it."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import features, guarantees
from newsfold.stream.copies.compare import SNIPPET_WORDS, Compared
from newsfold.stream.copies.evidence import EVIDENCE_BYTES, FULL, SAME_TEXT, STEPS_PER_DOUBLING, TITLED, UNTIMED, Reason
from newsfold.stream.copies.pairs import Flags, Pairs, Values, share
from newsfold.stream.copies.reasons import why_apart
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.settings import CopySettings, Strictness
from newsfold.stream.copies.similarity import Verdicts
from newsfold.stream.copies.trees import Trees

CUTS: dict[Strictness, float] = {"loose": 0.2, "normal": 0.6, "strict": 0.8}

FLASH_WORDS, FLASH_RATIO = 40, 0.65
EXCERPT_RATIO, SAME_HEADLINE = 0.35, 0.75
SAME_TEXT_OVERLAP = 0.9  # `check` reports a pair that shares this much, whatever the verdict.


class Judge:
    def __init__(self, settings: CopySettings) -> None:
        self._cut = CUTS[settings.strictness]
        self._trees = Trees.load(settings.judge)

    def decide(self, compared: Compared, places: NDArray[np.int64], explaining: bool) -> Verdicts:
        """`places` (pairs, 2) says whose headers each pair has."""
        verdicts = Verdicts.apart(len(places), EVIDENCE_BYTES)
        # Most candidates are ruled out already, and only an explanation needs more of them.
        rows = np.arange(len(places)) if explaining else np.flatnonzero(compared.sides["close"][:, 0])
        if not len(rows):
            return verdicts
        places = places[rows]
        pairs = Pairs(compared.sides.take(rows, axis=0), compared.headers[places])
        settled = guarantees.settle(pairs, guarantees.names_one_page(compared.headers)[places[:, 0]])
        probability = np.isin(settled, guarantees.JOINING).astype(np.float32)
        unsettled = settled == guarantees.UNSETTLED
        if unsettled.any():
            probability[unsettled] = self._trees.probability(features.table(pairs)[unsettled])

        joined, abridged = probability >= self._cut, _is_abridged(pairs)
        apart = why_apart(pairs) if explaining else Reason.DOUBTFUL
        worded = np.where(joined, np.where(abridged, Reason.ABRIDGED, Reason.COPY), apart)
        abridges = np.where(pairs.first_is_shorter, Relation.ABRIDGES, Relation.ABRIDGED_BY)
        verdicts.relations[rows] = np.where(joined, np.where(abridged, abridges, Relation.COPY), Relation.APART)
        verdicts.evidence[rows] = _evidence(pairs, probability, np.where(unsettled, worded, settled))
        return verdicts


def _is_abridged(pairs: Pairs) -> Flags:
    """A flash or an excerpt may fit several reports, so it must not link them as a copy would."""
    same_headline = pairs.of_headlines("in_headline") >= SAME_HEADLINE
    is_flash = (pairs.words < FLASH_WORDS) & (pairs.length_ratio < FLASH_RATIO)
    # Feeds send one item with a shorter or a longer snippet, or with none.
    one_item = same_headline & (pairs.long["words"] < SNIPPET_WORDS)
    return (is_flash & ~one_item) | ((pairs.length_ratio < EXCERPT_RATIO) & ~same_headline)


def _evidence(pairs: Pairs, probability: Values, reasons: NDArray[np.int64]) -> NDArray[np.uint8]:
    """The bytes that `evidence.describe` reads."""
    same_text = pairs.identical | ((pairs.overlap >= SAME_TEXT_OVERLAP) & (pairs.boilerplate < pairs.overlap / 2))
    lengths = [side["words"] + side["footer_words"] for side in (pairs.short, pairs.long)]
    # An editor may separate two that differ only in case or quotes. A reprint of one must then go with that one.
    word_for_word = FULL - pairs.respelled
    columns = [
        np.where(reasons == Reason.IDENTICAL, word_for_word, np.minimum(probability * FULL, FULL - 2)),
        reasons,
        pairs.containment * FULL,
        share(pairs.boilerplate * pairs.words + pairs.short["footer_words"], lengths[0]) * FULL,
        pairs.titled * TITLED + ~pairs.timed * UNTIMED + same_text * SAME_TEXT,
        pairs.headline_match * FULL,
        pairs.most["opening_shared"] * FULL,
        pairs.least["same_figures"],
        pairs.least["changed_figures"],
        np.maximum(pairs.least["swapped_names"], pairs.least["swapped_subjects"]),
        *(np.log2(1 + amount) * STEPS_PER_DOUBLING for amount in (pairs.hours, *np.sort(lengths, axis=0))),
    ]
    return np.array(columns, np.float32).T.round().clip(0, FULL).astype(np.uint8)
