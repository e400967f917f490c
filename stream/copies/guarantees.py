"""The few verdicts that are not left to the model, as the docs promise them and a probability promises nothing."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells, wide
from newsfold.stream.copies.compare import PAGE_FIT
from newsfold.stream.copies.distinct import distinct
from newsfold.stream.copies.evidence import NOTICE_WORDS, SAME_DAY_HOURS, Reason
from newsfold.stream.copies.pairs import Flags, Pairs, share

UNSETTLED = -1
JOINING = (Reason.IDENTICAL, Reason.SAME_PAGE)

NEXT_WEEK_HOURS = 6.5 * 24
TEMPLATE_WORDS = 150
BLURB_WORDS = 300  # A cookie notice or a series' description is shorter.
SERIAL_WORDS = 4  # A number with its day and month.
COLUMN_TERMS = 5  # A column's standing headline has no more.
GENERIC_WORDS = 2
SOME_TEXT, MOST_TEXT, ALL_TEXT = 0.5, 0.8, 0.9  # Shares.
MOST_VERSIONS = 3  # A URL under more headlines than this is a section's or a show's.


def settle(pairs: Pairs, names_one_page: Flags) -> NDArray[np.int64]:
    """The reason that settles each pair, or UNSETTLED. Of several, the first counts."""
    is_notice, same_day = pairs.long["words"] < NOTICE_WORDS, pairs.hours < SAME_DAY_HOURS
    # A page that is written anew each day, such as a forecast, is new news at an old URL.
    fits = np.minimum(*(share(side["in_other"], side["terms"]) for side in (pairs.short, pairs.long))) >= PAGE_FIT
    related = np.where(same_day, fits | (pairs.overlap > SOME_TEXT), pairs.overlap > ALL_TEXT)
    same_page = pairs.same_page & names_one_page & related
    ruled_out = pairs.most["close"] == 0  # Nothing was measured for the model to go on.
    replaced = pairs.least["replaced"]
    only_names_differ = (replaced > 0) & (replaced == pairs.most["swaps"]) & (pairs.least["lead_shared"] > MOST_TEXT)
    in_prefixes = (pairs.least["own_prefix"] > 0) & (pairs.least["affix_numbers"] > 0)  # "Episode 12: ..."
    renumbered = ((pairs.least["own_numbers"] > 0) | in_prefixes) & (pairs.most["missing"] <= SERIAL_WORDS)
    only_boilerplate = (pairs.boilerplate > ALL_TEXT) & (pairs.long["words"] < BLURB_WORDS) & (pairs.least["novel"] > 0)
    refigured = pairs.least["changed_figures"] > np.maximum(pairs.least["same_figures"], 1)  # One is a correction.
    standing_headline = pairs.titled & (pairs.least["terms"] <= COLUMN_TERMS) & (pairs.same_site > 0)
    next_column = standing_headline & (pairs.headlines_only == 0) & (pairs.short["lead_shared"] < 1)
    rules = {
        Reason.IDENTICAL: pairs.identical & (same_day | ~is_notice | same_page),
        Reason.SAME_PAGE: same_page,
        Reason.BOILERPLATE: (ruled_out & (pairs.least["footer_words"] > 0)) | only_boilerplate,
        Reason.UNRELATED: ruled_out,
        # The model sees only cells, and a name can share its cell with another name or with any word.
        Reason.OTHER_SUBJECT: (pairs.most["look_alike"] > 0) | (is_notice & only_names_differ),
        Reason.OTHER_FIGURES: refigured & (pairs.long["words"] < TEMPLATE_WORDS) & (pairs.headlines_only == 0),
        # On one day and over a text, another number in the headline may be a correction.
        Reason.INSTALMENT: renumbered & (~same_day | (pairs.headlines_only == 2)),
        Reason.RECURRING: is_notice & ((pairs.hours > NEXT_WEEK_HOURS) | (~same_day & next_column)),
    }
    # "Weather" or "Letters" does not say which article it heads.
    generic = (pairs.headlines_only > 0) & (pairs.least["words"] <= GENERIC_WORDS) & ~same_page
    return np.select([generic, *rules.values()], [Reason.GENERIC, *rules], UNSETTLED)


def names_one_page(headers: Cells) -> Flags:
    """For each sketch, whether its URL is one article's, as far as the sketches at hand show."""
    pages = wide(headers, body.PAGE)
    versions = distinct(pages << 16 | headers[:, body.CORE_CHECK]) >> 16
    return np.searchsorted(versions, pages, "right") - np.searchsorted(versions, pages) <= MOST_VERSIONS
