"""The evidence kept with each verdict, and how it reads. `explain` and `check` print it."""

from enum import IntEnum
from typing import Any

import msgspec

EVIDENCE_BYTES, KEYWORD_EVIDENCE_BYTES = 13, 2
FULL = 255  # The byte for a share of 1.
STEPS_PER_DOUBLING = 16  # Lengths and time gaps are kept as a logarithm, to within about 2%.
TITLED, UNTIMED, SAME_TEXT = 1, 2, 4  # The bits of the byte at FLAGS_AT.
FLAGS_AT, HOURS_AT, LONGER_WORDS_AT = 4, 10, 12

NOTICE_WORDS = 80  # A shorter text may be a routine notice, which says the same each time.
SAME_DAY_HOURS = 20


class Reason(IntEnum):
    """Why a pair was joined or not. Stored links hold these numbers."""

    COPY = 0
    ABRIDGED = 1
    TOO_LITTLE = 2
    BOILERPLATE = 3
    OWN_OPENINGS = 4
    OFF_HEADLINE = 5
    OTHER_SUBJECT = 6
    OTHER_FIGURES = 7
    RECURRING = 8
    QUOTED = 9
    UNRELATED = 10  # Ruled out by containment alone, so nothing else was compared.
    DEVELOPED = 11
    IDENTICAL = 12
    SAME_PAGE = 13
    GENERIC = 14
    OTHER_HEADLINE = 15
    DOUBTFUL = 16
    INSTALMENT = 17


WORDING = {
    Reason.COPY: "the same report",
    Reason.ABRIDGED: "the shorter is a flash or an abridgement of the longer",
    Reason.TOO_LITTLE: "they have too little in common",
    Reason.BOILERPLATE: "what they share is boilerplate, found in unrelated articles too",
    Reason.OWN_OPENINGS: "each opens with a report of its own, and they share only what follows",
    Reason.OFF_HEADLINE: "the headlines differ, and the shared text is about neither",
    Reason.OTHER_SUBJECT: "the same wording, about another name or subject",
    Reason.OTHER_FIGURES: "the same wording, with other figures",
    Reason.RECURRING: "the same wording on another day, which is a new event",
    Reason.QUOTED: "the longer holds the shorter, but is a digest or another report",
    Reason.UNRELATED: "they have almost no text in common",
    Reason.DEVELOPED: "they share passages, but each has much text of its own",
    Reason.IDENTICAL: "the same report, word for word",
    Reason.SAME_PAGE: "the same web page, by its address",
    Reason.GENERIC: "a headline this short does not say which article it is",
    Reason.OTHER_HEADLINE: "much the same text, under headlines that say different things",
    Reason.INSTALMENT: "the same headline with another number, as in a series",
    Reason.DOUBTFUL: "they are alike, but not enough to hide one behind the other",
}


class Evidence(msgspec.Struct, omit_defaults=True):
    """Why two articles are or are not copies. Shares run from 0 to 1; what was not measured is None."""

    reason: str
    strength: float  # The probability of a copy, which the strictness setting cuts; for keywords, the Jaccard estimate.
    containment: float | None = None  # The share of the shorter's text that is in the longer, boilerplate aside.
    boilerplate: float | None = None  # The share of the shorter's text that was set aside.
    headline_match: float | None = None  # The share of headline words that are in the other's headline or lead.
    opening_match: float | None = None  # The share of the first 20 words in the other's lead; the better of the two.
    same_figures: int | None = None
    changed_figures: int | None = None
    swapped_names: int | None = None
    hours_apart: float | None = None
    shorter_words: int | None = None
    longer_words: int | None = None


def describe(evidence: bytes) -> Evidence:
    """Read the bytes that a similarity's `judge` gave for a pair.

    >>> describe(bytes([51, 1]))
    ... # doctest: +ELLIPSIS
    Evidence(reason='enough keywords in common', strength=0.2, ...)
    """
    if not evidence:
        return Evidence("an editor joined them", 1.0)
    if len(evidence) == KEYWORD_EVIDENCE_BYTES:
        jaccard, linked = evidence
        return Evidence("enough keywords in common" if linked else "too few keywords in common", _share(jaccard))
    strength, reason, contained, boilerplate, flags, headline, opening, same, changed, names, *logs = evidence
    hours, shorter, longer = map(_amount, logs)
    rough = Evidence(
        WORDING[Reason(reason)],
        _share(strength),
        containment=_share(contained),
        hours_apart=None if flags & UNTIMED else round(hours, 1),
        shorter_words=round(shorter),
        longer_words=round(longer),
    )
    if reason == Reason.UNRELATED:
        return rough
    return msgspec.structs.replace(
        rough,
        boilerplate=_share(boilerplate),
        headline_match=_share(headline) if flags & TITLED else None,
        opening_match=_share(opening),
        same_figures=same,
        changed_figures=changed,
        swapped_names=names,
    )


def are_notices(evidence: Any) -> Any:
    """For each row of (pairs, bytes). Keywords have neither this byte nor the next function's."""
    return (_amount(evidence[:, LONGER_WORDS_AT : LONGER_WORDS_AT + 1]) < NOTICE_WORDS).any(axis=1)


def are_days_apart(evidence: Any) -> Any:
    return (_amount(evidence[:, HOURS_AT : HOURS_AT + 1]) >= SAME_DAY_HOURS).any(axis=1)


def _amount(byte: Any) -> Any:
    """Hours or words, from their byte or an array of such."""
    return 2 ** (byte / STEPS_PER_DOUBLING) - 1


def _share(byte: int) -> float:
    return round(byte / FULL, 2)
