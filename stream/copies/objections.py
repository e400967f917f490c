"""The ways in which two articles can share much of their text and still be different news."""

import numpy as np

from newsfold.stream.copies.compare import LEAST_CONTAINMENT
from newsfold.stream.copies.evidence import Finding
from newsfold.stream.copies.leads import WHOLE_HEADLINE_TERMS
from newsfold.stream.copies.pairs import Flags, Pairs, share
from newsfold.stream.copies.settings import Strictness

# Lengths in words. The shorter a text, the less a copy may differ from it.
NAME = 4
PHRASE = 10
OWN_WORDS = 15  # More than a byline.
SENTENCE = 25
FLASH = 40
NOTICE = 80
BRIEF = 150
SHORT = 300

MUCH_SHORTER = 0.65  # A ratio of lengths.
ABOUT_HALF = 0.45  # Likewise.
REWORDED = 0.7  # A containment.
ONE_PATTERN = 0.3  # Headlines that share this much of their words may be one form, filled in twice.

# The containment under which a new headline and lead make a new report.
DEVELOPED_BELOW: dict[Strictness, float] = {"loose": 0, "normal": REWORDED, "strict": 0.9}

# Gaps in hours.
NEXT_DAY = 20
DAYS_LATER = 36
MUCH_LATER = 84


def objections(pairs: Pairs, strictness: Strictness) -> dict[Finding, Flags]:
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
        Finding.DEVELOPED: _developed(pairs) & (pairs.containment < DEVELOPED_BELOW[strictness]),
    }


def _own_openings(pairs: Pairs) -> Flags:
    """Two reports over one footer. A copy with a rewritten opening still opens on the other's subject."""
    # Openings with no phrase in common need more of the headlines' words to show that they have one subject.
    needed = np.where(pairs.opening_match < 0.15, 0.4, 0.15)
    related = (pairs.of_headlines("in_preamble") >= needed) & (pairs.most("in_preamble") > 1)
    same_headline = (pairs.same_headline >= ONE_PATTERN) & (pairs.least("in_headline") >= 3)
    headline_vouches = same_headline & ((pairs.about_other >= 0.15) | (pairs.containment > 0.95))
    # Where the leads never meet, the shorter may be all there, further down.
    has_own_text = ((1 - pairs.containment) * pairs.words >= OWN_WORDS) | (pairs.short["lead_shared"] > 0.2)
    # A list of headlines may hold words of either opening.
    unlike_headlines = pairs.titled & (pairs.same_headline < 0.1)
    unlike = unlike_headlines & (pairs.least("opening_shared") < 0.25)
    opposed: Flags = (pairs.opening_match < np.where(unlike, 0.7, 0.5)) & has_own_text & ~related & ~headline_vouches
    # Nor do such words count if the headlines have none in common, and the shared text starts well into both.
    meet_late = (pairs.least("passage_offset") >= OWN_WORDS) | (pairs.most("lead_shared") < 0.1)
    opposed |= unlike_headlines & meet_late & (pairs.opening_match < 0.85) & (pairs.length_ratio > 0.8)
    return opposed


def _off_headline(pairs: Pairs) -> Flags:
    """A cookie notice in place of two articles."""
    short, long = pairs.short, pairs.long
    headlines_differ = (short["in_headline"] < short["terms"]) & (long["in_headline"] < long["terms"])
    best_fit = np.maximum(share(short["in_lead"], short["terms"]), share(long["in_lead"], long["terms"]))
    neither_fits = (best_fit < 0.2) & (pairs.words < SHORT)
    # The very same body under two headlines is more suspect, and a word or two may fit by chance.
    one_body = (pairs.length_ratio > 0.96) & (pairs.words < 2 * SHORT)
    poor_fit = pairs.about_other < np.where(pairs.words < SHORT, 0.3, 0.2)
    is_flash = (pairs.words <= SENTENCE) & (pairs.length_ratio < MUCH_SHORTER)
    opposed: Flags = headlines_differ & (neither_fits | (one_body & poor_fit)) & ~is_flash & ~_same_numbers(pairs)
    return opposed


def _same_numbers(pairs: Pairs) -> Flags:
    """A table of results, or a notice, that was sent again: its figures vouch for it where its words are few."""
    table = (pairs.same_figures >= 6) & (pairs.same_headline >= 0.5)
    notice = (pairs.least("same_start") > 2) & (pairs.same_figures >= 2) & (pairs.changed_figures == 0)
    # Only if the headline names the subject. Otherwise the text does, and its words count.
    bare = (pairs.about_other < 0.35) & (pairs.most("own_subjects") < 1)
    vouched: Flags = (table | notice) & bare
    return vouched


def _other_subject(pairs: Pairs) -> Flags:
    """A template, filled in for another company, person or place."""
    one_form = (pairs.containment >= REWORDED) & (pairs.length_ratio > 0.8)
    own_subjects = (pairs.least("own_subjects") >= 0.5) & (pairs.least("same_start") < WHOLE_HEADLINE_TERMS)
    names = pairs.least("swapped_names")
    other_names = ((names > 0) & (pairs.long["words"] < NOTICE)) | ((names > 1) & one_form & (pairs.words < SHORT))
    # A flash that was cut from a report is about nothing that the report lacks.
    own_flash = (pairs.words < NOTICE) & (pairs.short["own_subjects"] > 0.35 * pairs.short["terms"])
    # Signs have no capitals to tell a name from a byline, so without headlines a notice's first words must agree.
    first_words_differ = (pairs.least("passage_offset") > 0) & (pairs.most("passage_offset") <= NAME)
    bare_notices = ~pairs.titled & (pairs.long["words"] < NOTICE) & (pairs.length_ratio > 0.9)
    opposed: Flags = (
        (pairs.least("swapped_subjects") > 0)
        | (first_words_differ & bare_notices & (pairs.changed_figures == 0))
        | (own_flash & ((pairs.containment < 0.8) | (pairs.same_headline >= ONE_PATTERN)))
        | (one_form & (pairs.same_headline >= 0.5) & (pairs.least("swapped_topics") > 0))
        | (one_form & (pairs.same_headline >= ONE_PATTERN) & own_subjects & (pairs.words < BRIEF))
        | ((other_names | _other_headline(pairs)) & ~_same_numbers(pairs))
    )
    return opposed


def _other_headline(pairs: Pairs) -> Flags:
    """The text of a very short notice may leave it to the headline to say whom it is about."""
    novel = pairs.least("novel")
    with_a_figure = (pairs.long["words"] < NOTICE) & (novel > 0) & (pairs.changed_figures > 0)
    alone = (novel >= 0.75) & (pairs.about_other < 0.5)
    on_one_side = (pairs.most("own_subjects") >= 1) & (pairs.length_ratio > 0.8)
    opposed: Flags = with_a_figure | ((pairs.long["words"] < FLASH) & (alone | on_one_side))
    return opposed & (pairs.same_headline >= ONE_PATTERN)


def _other_figures(pairs: Pairs) -> Flags:
    """One changed figure is a correction, unless a short text was reworded around it too."""
    changed, outweigh = pairs.changed_figures, 3 * pairs.changed_figures > pairs.same_figures
    reworded = (pairs.long["words"] < NOTICE) & (pairs.containment < REWORDED)
    # A few, in a long text that is otherwise whole, are the page's own: its date, its count of readers.
    furniture = (pairs.containment > 0.93) & (changed <= np.minimum(pairs.words / 70, 4))
    # With no headline to vouch for it, a notice is another of a series if words differ as well as a figure.
    in_series = ~pairs.titled & (pairs.long["words"] < NOTICE) & (pairs.most("changed_figures") > 0)
    own_words = np.minimum(*((1 - side["lead_shared"]) * side["words"] for side in (pairs.short, pairs.long)))
    opposed: Flags = (outweigh & ((changed >= 2) | reworded) & ~furniture) | (in_series & (own_words.round() > 3))
    return opposed


def _recurring(pairs: Pairs) -> Flags:
    """The later and the shorter a text, the less it may differ before it is another day's news."""
    changed, hours = pairs.changed_figures > 0, pairs.hours
    needed = np.select([changed & (hours > MUCH_LATER), hours > DAYS_LATER, hours > NEXT_DAY], [0.9, 0.8, REWORDED])
    opposed: Flags = (
        (pairs.containment < needed)
        | ((pairs.words < NOTICE) & (hours > np.where(changed, NEXT_DAY, DAYS_LATER)))
        | ((pairs.words < BRIEF) & changed & (hours > DAYS_LATER))
    )
    return opposed


def _quoted(pairs: Pairs) -> Flags:
    """A digest, or a report that quotes another. A report that was cut opens as before, and fits its headline."""
    short, long = pairs.short, pairs.long
    preamble = long["passage_offset"] - short["passage_offset"]
    allowed = np.clip(pairs.words / 2, 11, 20)  # A dateline, a byline, a caption.
    allowed = np.maximum(allowed, 0.15 * pairs.words * (pairs.length_ratio >= ABOUT_HALF))
    opens_it = (preamble <= allowed) & (short["passage_words"] >= np.minimum(6, pairs.words / 2))
    opens_it |= long["opening_shared"] >= 0.55
    fit = share(long["in_other"], long["terms"])
    # One sentence is too short to hold much of any headline.
    first_item = pairs.titled & (fit < 0.2) & (pairs.words > SENTENCE) & (pairs.length_ratio < ABOUT_HALF)
    # Whatever the headline says, a later item must be most of the text, which no two items can be.
    later_item = pairs.length_ratio < np.where(fit < 0.55, 0.75, 1 - ABOUT_HALF)
    return np.where(opens_it, first_item, later_item)


def _developed(pairs: Pairs) -> Flags:
    """A story that has moved on keeps its background paragraphs, but its headline and lead tell what is new."""
    new_leads = (pairs.most("lead_shared") < 0.4) & (pairs.least("novel") >= 1)
    new_subjects = pairs.least("own_subjects") >= 1
    half_new = (pairs.containment < 0.5) & (pairs.most("novel") >= 1.5)
    opposed: Flags = new_leads | new_subjects | half_new
    return opposed
