"""What the model is shown of a pair. After a change here, train it again: see `training/`."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies.pairs import Flags, Pairs, Values, share

HEADLINE_WORTH = 30  # Words of text.
UNTITLED = 0.5  # Without two headlines, their shares stand where they say nothing either way.

Features = dict[str, NDArray[np.number]]


def features(pairs: Pairs) -> Features:
    # Where one is only a headline there are no texts to compare, and the headlines must decide.
    of_texts = _only(pairs.headlines_only == 0, _texts(pairs) | _leads(pairs), 0)
    return _circumstances(pairs) | of_texts | _headlines(pairs)


def _only(measured: Flags, features: Features, otherwise: float) -> Features:
    return {name: np.where(measured, values, otherwise) for name, values in features.items()}


def table(pairs: Pairs) -> Values:
    """(pairs, features)"""
    return np.array(list(features(pairs).values()), np.float32).T.copy()


def _circumstances(pairs: Pairs) -> Features:
    return {
        "hours": pairs.hours,
        "same_site": pairs.same_site.astype(np.float32),
        "same_slug": pairs.same_slug.astype(np.float32),
        "headlines_only": pairs.headlines_only,
        "shorter_words": pairs.words,
        "longer_words": pairs.long["words"],
        "length_ratio": pairs.length_ratio,
        "headline_in_text": pairs.overlap * (pairs.headlines_only == 1),
        # One number for how alike they are overall, which trees would need many steps to make of two.
        "likeness": _likeness(pairs),
        "fewest_terms": pairs.least["terms"],
    }


def _likeness(pairs: Pairs) -> NDArray[np.floating]:
    headlines = (pairs.of_headlines("in_headline") + pairs.headline_match + pairs.most["in_order"]) / 3
    texts = (pairs.containment + pairs.short["lead_shared"] / 2 + pairs.most["lead_terms_shared"] / 2) / 2
    text_weight = np.where(pairs.headlines_only, 0, pairs.words / (pairs.words + HEADLINE_WORTH * pairs.titled + 1e-3))
    return np.asarray(text_weight * texts + (1 - text_weight) * headlines)


def _texts(pairs: Pairs) -> Features:
    short, long, least, most = pairs.short, pairs.long, pairs.least, pairs.most
    return {
        "overlap": pairs.overlap,
        "containment": pairs.containment,
        "longer_overlap": share(long["shared"], long["sampled"]),
        "boilerplate": pairs.boilerplate,
        "shared_words": pairs.overlap * pairs.words,
        "own_words": (1 - pairs.overlap) * pairs.words,
        "breaks": share(short["breaks"], short["sampled"]),
        # Shared text in whole blocks is copied, and in scraps it is rewritten from one statement.
        "block_words": pairs.overlap * pairs.words / (short["breaks"] / 2 + 1),
        "unbroken": (short["shared"] - short["breaks"] / 2) / (short["sampled"] + 2),
        "own_start": share(short["own_start"], short["sampled"]),
        "longer_own_start": share(long["own_start"], long["sampled"]),
        "own_end": share(short["own_end"], short["sampled"]),
        "own_run": share(short["own_run"], short["sampled"]),
        "shared_early": short["shared_early"],
        "longer_shared_early": long["shared_early"],
        "shared_late": short["shared_late"],
        "longer_shared_late": long["shared_late"],
        "longer_own_end": share(long["own_end"], long["sampled"]),
        "longer_own_run": share(long["own_run"], long["sampled"]),
        # Two write-ups of one statement share what they quote, and little else.
        "shared_quoted": most["shared_quoted"] / (short["shared"] + 1),
        "unquoted_overlap": (short["shared"] - short["shared_quoted"]) / (short["sampled"] - short["quoted"] + 1),
        "quoted": share(short["quoted"], short["sampled"]),
        "sampled": short["sampled"],
        "same_figures": least["same_figures"],
        "changed_figures": least["changed_figures"],
        "most_changed_figures": most["changed_figures"],
        "changed_share": share(least["changed_figures"], least["changed_figures"] + least["same_figures"]),
        "same_share": least["same_figures"] / (least["figures"] + 1),
        "own_figures": least["figures"] - least["same_figures"],
    }


def _leads(pairs: Pairs) -> Features:
    least, most = pairs.least, pairs.most
    return {
        "lead_shared": pairs.short["lead_shared"],
        "longer_lead_shared": pairs.long["lead_shared"],
        "least_opening_shared": least["opening_shared"],
        "most_opening_shared": most["opening_shared"],
        "least_lead_terms": least["lead_terms_shared"],
        "most_lead_terms": most["lead_terms_shared"],
        "least_own_terms": least["own_terms_shared"],
        "most_own_terms": most["own_terms_shared"],
        "passage_words": most["passage_words"],
        "least_passage_offset": least["passage_offset"],
        "preamble": pairs.long["passage_offset"] - pairs.short["passage_offset"],
        "own_names": least["own_names"],
        "swaps": least["swaps"],
        "swapped_topics": least["swapped_topics"],
        "swapped_subjects": least["swapped_subjects"],
        "swapped_names": least["swapped_names"],
    }


def _headlines(pairs: Pairs) -> Features:
    least, most = pairs.least, pairs.most

    def shares(measure: str) -> tuple[Values, Values]:
        """Of the headline where it is the lower share, and of the other."""
        one, other = (share(side[measure], side["terms"]) for side in (pairs.short, pairs.long))
        return np.minimum(one, other), np.maximum(one, other)

    in_headline, in_other, in_lead = shares("in_headline"), shares("in_other"), shares("in_lead")
    matches: Features = {
        "least_in_headline": in_headline[0],
        "most_in_headline": in_headline[1],
        "least_in_other": in_other[0],
        "most_in_other": in_other[1],
        "least_in_lead": in_lead[0],
        "most_in_lead": in_lead[1],
        "least_in_order": least["in_order"],
        "most_in_order": most["in_order"],
    }
    differences: Features = {
        "least_novel": least["novel"],
        "most_novel": most["novel"],
        "least_own_subjects": least["own_subjects"],
        "most_own_subjects": most["own_subjects"],
        "least_own_numbers": least["own_numbers"],
        "most_own_numbers": most["own_numbers"],
        "least_differing": least["differing"],
        "most_differing": most["differing"],
        "least_missing": least["missing"],
        "most_missing": most["missing"],
        "negations": most["negations"],
        "own_prefixes": least["own_prefix"],
        "own_suffixes": least["own_suffix"],
        "affix_subjects": least["affix_subjects"],
        "affix_numbers": least["affix_numbers"],
        "lost_fit": pairs.of_headlines("in_own_lead") - pairs.of_headlines("in_lead"),
    }
    return (
        _only(pairs.titled, matches, UNTITLED)
        | _only(pairs.titled, differences, 0)
        | {
            "in_preamble": pairs.of_headlines("in_preamble"),
            "same_start": least["same_start"],
            "same_terms": least["in_headline"],
        }
    )
