"""Keeps a chain of links from hiding an article behind one that it is no copy of.

A link puts an article into a cluster, where readers see only the shown article. So a link that leaves any doubt must
be borne out by the shown article too. Even a sure link leaves some if the texts are short: an alert that comes every
few hours is each time the same as the last, and would be hidden for good behind one that is days old.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from newsfold.stream.copies.evidence import FULL, are_days_apart
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.similarity import Verdicts

SURE = 0.95 * FULL  # A link this strong joins two that are as good as one text, so they stay together.
BORNE_OUT = 0.3 * FULL  # Less than a link needs, as the link is evidence too.
OTHER_DAYS_NEWS = -1  # In place of the strength of two that are no copies and a day apart, which bears no link out.

Pair = tuple[int, int]


class Joined(NamedTuple):
    """A pair that the judge has joined. Articles are numbers, in any order that is the same for all."""

    article: int
    candidate: int
    relation: int
    strength: int
    is_notice: bool = False

    @property
    def needs(self) -> float:
        """The least strength that must lie between the articles that are shown, and between this one and those."""
        return BORNE_OUT if self.strength < SURE else 0 if self.is_notice else OTHER_DAYS_NEWS


def support(verdicts: Verdicts) -> list[int]:
    """What each pair gives towards a link's `needs`. They must be explained, or some would lack their hours."""
    is_other = (verdicts.relations == Relation.APART) & are_days_apart(verdicts.evidence)
    return list(np.where(is_other, OTHER_DAYS_NEWS, verdicts.evidence[:, 0].astype(np.int64)).tolist())


def borne_out(
    links: Sequence[Joined], shown: Mapping[int, int], strengths: Callable[[list[Pair]], Sequence[int]]
) -> list[bool]:
    """Which of `links`, sorted by article, to keep. `shown` has the stored candidates that another is shown for.

    >>> chain = [Joined(1, 0, Relation.COPY, 200), Joined(2, 1, Relation.COPY, 200)]
    >>> borne_out(chain, {}, lambda pairs: [0] * len(pairs)), borne_out(chain, {}, lambda pairs: [99] * len(pairs))
    ([True, False], [True, True])
    """
    known = {_pair(link.article, link.candidate): link.strength for link in links}
    while True:  # Each verdict can change which others are needed, but seldom does.
        asked: set[Pair] = set()
        kept = _follow(links, dict(shown), known, asked)
        if not asked:
            return kept
        known.update(zip(wanted := sorted(asked), strengths(wanted), strict=True))


def _follow(links: Sequence[Joined], shown: dict[int, int], known: dict[Pair, int], asked: set[Pair]) -> list[bool]:
    """Build the clusters as the graph will. A pair that is not `known` is added to `asked`, and passes for now."""

    def fits(a: int, b: int, needs: float) -> bool:
        if a != b and _pair(a, b) not in known and needs > OTHER_DAYS_NEWS:
            asked.add(_pair(a, b))
        return known.get(_pair(a, b), FULL) >= needs

    kept = [True] * len(links)
    for article, group in groupby(range(len(links)), key=lambda at: links[at].article):
        for at in sorted(group, key=lambda at: -links[at].strength):
            candidate, relation, needs = links[at].candidate, links[at].relation, links[at].needs
            if relation == Relation.ABRIDGED_BY:  # The candidate is the one that would be hidden.
                continue
            ours, theirs = _root(shown, article), _root(shown, candidate)
            is_direct = (ours, theirs) == (article, candidate)
            kept[at] = is_direct or ours == theirs or (fits(article, theirs, needs) and fits(ours, theirs, needs))
            if kept[at] and ours != theirs and (relation == Relation.COPY or ours == article):
                shown[ours] = theirs
    return kept


def _root(shown: dict[int, int], article: int) -> int:
    while article in shown:
        article = shown[article]
    return article


def _pair(a: int, b: int) -> Pair:
    return (a, b) if a > b else (b, a)
