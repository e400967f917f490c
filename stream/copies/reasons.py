"""Puts the model's "no" into an editor's words. Nothing here changes a verdict."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies.evidence import SAME_DAY_HOURS, Reason
from newsfold.stream.copies.pairs import Pairs

LITTLE, HALF, MOST = 0.3, 0.5, 0.7  # Shares.


def why_apart(pairs: Pairs) -> NDArray[np.int64]:
    """The first of these statements that is true of each pair."""
    least, same_wording = pairs.least, pairs.overlap >= HALF
    other_subject = least["swapped_names"] + least["swapped_subjects"] + least["swapped_topics"] > 0
    own_openings, other_headlines = pairs.most["opening_shared"] < HALF, pairs.titled & (pairs.headline_match < MOST)
    statements = [
        (Reason.BOILERPLATE, (pairs.boilerplate > HALF * pairs.overlap) & (pairs.overlap >= LITTLE)),
        (Reason.BOILERPLATE, (pairs.overlap < LITTLE) & (least["footer_words"] > 0)),
        (Reason.TOO_LITTLE, pairs.overlap < LITTLE),
        (Reason.OTHER_FIGURES, same_wording & (least["changed_figures"] + least["own_numbers"] > 0)),
        (Reason.OTHER_SUBJECT, (pairs.overlap >= MOST) & other_subject),
        (Reason.QUOTED, (pairs.overlap >= MOST) & (pairs.length_ratio < MOST)),
        (Reason.OFF_HEADLINE, same_wording & other_headlines & (pairs.of_headlines("in_lead") < LITTLE)),
        (Reason.OWN_OPENINGS, own_openings & (pairs.headlines_only == 0)),
        (Reason.RECURRING, (pairs.overlap >= MOST) & (pairs.hours >= SAME_DAY_HOURS)),
        (Reason.OTHER_HEADLINE, pairs.titled & (pairs.most["differing"] > 0) & (pairs.overlap >= MOST)),
        (Reason.DEVELOPED, pairs.overlap < MOST),
    ]
    return np.select([true for _, true in statements], [reason for reason, _ in statements], Reason.DOUBTFUL)
