"""The ways in which two articles can share much of their text and still be different news."""

import numpy as np

from stream.copies.compare import LEAST_CONTAINMENT
from stream.copies.evidence import Finding
from stream.copies.pairs import Flags, Pairs, share

# Lengths in words. The shorter a text, the less a copy may differ from it.
PHRASE = 10
SENTENCE = 25
FLASH = 40
NOTICE = 80
BRIEF = 150
SHORT = 300

# Gaps in hours.
NEXT_DAY = 20
DAYS_LATER = 36
MUCH_LATER = 84


def objections(pairs: Pairs) -> dict[Finding, Flags]:
    """Which pairs each objection holds for. Of several, the first is reported."""
    return {
        Finding.UNRELATED: ~pairs.close,
        Finding.BOILERPLATE: (pairs.boilerplate > 0.5) & (pairs.containment < 0.5),
        Finding.TOO_LITTLE: pairs.containment < np.where(pairs.long["words"] < PHRASE, 1, LEAST_CONTAINMENT),
        Finding.OWN_OPENINGS: _own_openings(pairs),
        Finding.OFF_HEADLINE: _off_headline(pairs),
        Finding.OTHER_SUBJECT: _other_subject(pairs),
        Finding.OTHER_FIGURES: _other_figures(pairs),
        Finding.RECURRING: _recurring(pairs),
        Finding.QUOTED: _quoted(pairs),
    }


def _own_openings(pairs: Pairs) -> Flags:
    """Two reports over one footer. A copy with a rewritten opening still opens on the other's subject."""
    related = pairs.of_headlines("in_unshared") >= 0.15
    telling_headline = (pairs.same_headline >= 0.3) & (pairs.least("in_headline") >= 3)
    # Where the leads never meet, the shorter may be all there, further down.
    has_own_text = ((1 - pairs.containment) * pairs.words >= 15) | (pairs.short["lead_shared"] > 0.2)
    return (pairs.opening_match < 0.5) & has_own_text & ~related & ~telling_headline  # type: ignore[no-any-return]


def _off_headline(pairs: Pairs) -> Flags:
    """A cookie notice in place of two articles."""
    headlines_differ = (pairs.short["in_headline"] < pairs.short["terms"]) & (
        pairs.long["in_headline"] < pairs.long["terms"]
    )
    return headlines_differ & (pairs.about_other < 0.2) & (pairs.words < SHORT) & ~_same_numbers(pairs)


def _same_numbers(pairs: Pairs) -> Flags:
    """A table of results, or a notice, that was sent again: its figures vouch for it where its words are few."""
    table = (pairs.same_figures >= 6) & (pairs.same_headline >= 0.5) & (pairs.most("own_subjects") < 1)
    notice = (pairs.least("same_start") > 2) & (pairs.same_figures >= 2) & (pairs.changed_figures == 0)
    return table | (notice & (pairs.least("own_subjects") < 1))


def _other_subject(pairs: Pairs) -> Flags:
    """A template, filled in for another company, person or place."""
    is_flash, is_notice = pairs.long["words"] < FLASH, pairs.long["words"] < NOTICE
    one_pattern = pairs.same_headline >= 0.3
    headline_blank = one_pattern & (pairs.least("novel") >= 0.75)
    in_short_text = (
        (is_notice & (pairs.least("swapped_names") > 0))
        | (is_notice & one_pattern & (pairs.least("novel") > 0) & (pairs.changed_figures > 0))
        | (is_flash & headline_blank & (pairs.about_other < 0.5))
        | (is_flash & one_pattern & (pairs.most("own_subjects") >= 1) & (pairs.length_ratio > 0.75))
    )
    own_subjects = (pairs.least("own_subjects") >= 0.5) & (pairs.containment >= 0.7) & (pairs.long["words"] < BRIEF) & one_pattern
    return (pairs.least("swapped_subjects") > 0) | own_subjects | (in_short_text & ~_same_numbers(pairs))


def _other_figures(pairs: Pairs) -> Flags:
    """One changed figure is a correction, unless a short text was reworded around it too."""
    changed, outweigh = pairs.changed_figures, 3 * pairs.changed_figures > pairs.same_figures
    reworded = (pairs.long["words"] < NOTICE) & (pairs.containment < 0.7)
    # A few, in a long text that is otherwise whole, are the page's own: its date, its count of readers.
    furniture = (pairs.containment > 0.93) & (changed <= np.minimum(pairs.words / 70, 4))
    return outweigh & ((changed >= 2) | reworded) & ~furniture  # type: ignore[no-any-return]


def _recurring(pairs: Pairs) -> Flags:
    """The later and the shorter a text, the less it may differ before it is another day's news."""
    changed = pairs.changed_figures > 0
    return (
        ((pairs.words < NOTICE) & (pairs.hours > np.where(changed, NEXT_DAY, DAYS_LATER)))
        | ((pairs.words < BRIEF) & changed & (pairs.hours > DAYS_LATER))
        | ((pairs.hours > MUCH_LATER) & (pairs.containment < np.where(changed, 0.9, 0.75)))
    )


def _quoted(pairs: Pairs) -> Flags:
    """A digest, or a report that quotes another. A report that was cut opens as before, and fits its headline."""
    short, long = pairs.short, pairs.long
    preamble = long["passage_offset"] - short["passage_offset"]
    opens_it = (preamble <= np.maximum(20, 0.15 * pairs.words)) & (
        short["passage_words"] >= np.minimum(6, pairs.words / 2)
    )
    fit = share(long["in_other"], long["terms"])
    # One sentence is too short to hold much of any headline.
    misfit = np.where(opens_it, pairs.titled & (fit < 0.2) & (pairs.words > SENTENCE), fit < 0.55)
    return (pairs.length_ratio < 0.75) & misfit
