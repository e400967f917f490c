"""Makes the table that the judge is fitted on: measures and verdicts, and no text.

    python -m training.measure PAIRS.tsv CORPUS.jsonl...

A labelled pair is measured as it is in service, among the other candidates that its later article meets.
"""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.labelled_pairs import Pair, read_pairs
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.copies import guarantees
from newsfold.stream.copies.compare import compare
from newsfold.stream.copies.features import features
from newsfold.stream.copies.pairs import Pairs
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.copies.text import TextSimilarity
from training.invented import invent
from training.shortened import plain_verdicts, shorten
from training.table import EXTRA, EXTRA_PAIRS, LABELLED, SHORTENED, TABLE

Group = list[bytes]  # The sketches of a pair, and then of the first one's other candidates.

# From each corpus:
INVENTED_OF_EACH_KIND = 90
SHORTENED_TRIED, MOST_SHORTENED = 12_000, 600
LEAST_ALIKE = 0.45  # A shortened pair with less in common teaches nothing.
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SIMILARITY = TextSimilarity(CopySettings())


class Indexed:
    """A corpus's sketches, and whom each meets in buckets that keep their first member and their newest."""

    def __init__(self, articles: Sequence[Article]) -> None:
        keys, self.bodies = SIMILARITY.sketch(articles, [0] * len(articles))
        buckets: defaultdict[int, list[int]] = defaultdict(list)
        self.met: list[set[int]] = []
        for place, own in enumerate(keys.tolist()):
            joined = [buckets[key] for key in own if key]
            self.met.append({other for members in joined for other in members[:1] + members[1 - SIMILARITY.depth :]})
            for members in joined:
                members.append(place)

    def group(self, later: int, earlier: int) -> Group:
        return [self.bodies[place] for place in (later, earlier, *self.met[later] - {earlier})]


def measure_corpus(name: str, articles: list[Article], labelled: dict[str, list[Pair]]) -> pd.DataFrame:
    indexed, places = Indexed(articles), {article.id: place for place, article in enumerate(articles)}
    examples = [
        (kind, pair.is_copy, indexed.group(*sorted((places[pair.a], places[pair.b]), reverse=True)))
        for kind, pairs in labelled.items()
        for pair in pairs
        if pair.a in places and pair.b in places
    ]
    examples += _shortened(name, articles, indexed)
    for kind, is_copy, group in invent(articles, name, INVENTED_OF_EACH_KIND):
        examples.append((kind, is_copy, SIMILARITY.sketch(group, [0] * len(group)).bodies))

    kinds, verdicts, groups = zip(*examples, strict=True)
    pairs = _compare(groups)
    settled = guarantees.settle(pairs, np.ones(len(groups), np.bool_))
    ruling = np.where(settled == guarantees.UNSETTLED, np.nan, np.isin(settled, guarantees.JOINING))
    columns = {"corpus": name, "kind": kinds, "is_copy": verdicts, "ruling": ruling}
    return pd.DataFrame(columns | features(pairs))


def _shortened(name: str, articles: list[Article], whole: Indexed) -> list[tuple[str, bool, Group]]:
    short = Indexed(shorten(articles, name))
    ends = [(later, earlier) for later, met in enumerate(short.met) for earlier in sorted(met)]
    ends = random.Random(name).sample(ends, min(len(ends), SHORTENED_TRIED))
    if not ends:
        return []
    alike = _compare([short.group(*pair) for pair in ends])
    copies, others = plain_verdicts(_compare([whole.group(*pair) for pair in ends]))
    telling = np.flatnonzero((copies | others) & (np.maximum(alike.headline_match, alike.overlap) >= LEAST_ALIKE))
    return [(SHORTENED, copies[at], short.group(*ends[at])) for at in telling[:MOST_SHORTENED]]


def _compare(groups: Sequence[Group]) -> Pairs:
    """The first two sketches of each group, among the rest."""
    starts = np.cumsum([0, *map(len, groups)])[:-1].tolist()
    places = np.array([(at, at + n) for at, group in zip(starts, groups, strict=True) for n in range(1, len(group))])
    sides, headers = compare([body for group in groups for body in group], places)
    wanted = places[:, 1] == places[:, 0] + 1
    return Pairs(sides[wanted], headers[places[wanted]])


def read_corpus(path: Path, before: datetime | None) -> list[Article]:
    decoder, limit = Decoder(InputSettings()), before.timestamp() * 1000 if before else math.inf
    articles = (decoder.decode(line, str(number)) for number, line in enumerate(path.read_bytes().splitlines()))
    return [article for article in articles if (article.published_at or 0) < limit]


@click.command(help=__doc__)
@click.argument("pairs_file", type=FILE)
@click.argument("corpora", type=FILE, nargs=-1, required=True)
@click.option("--extra", type=FILE, default=EXTRA_PAIRS, help="More pairs, to fit on and never to score on.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default=TABLE, show_default=True)
@click.option(
    "--reserve",
    type=(str, click.DateTime(["%Y-%m-%d%z"])),
    multiple=True,
    help="A corpus and a date, such as 2023-10-12Z. Its articles from then on stay unseen, for later tests.",
)
def main(
    pairs_file: Path, corpora: tuple[Path, ...], extra: Path, output: Path, reserve: list[tuple[str, datetime]]
) -> None:
    tables = [
        measure_corpus(
            path.stem,
            read_corpus(path, dict(reserve).get(path.stem)),
            {LABELLED: pairs, EXTRA: read_pairs(extra, [path])},
        )
        for path in corpora
        if (pairs := read_pairs(pairs_file, [path]))
    ]
    if not tables:
        raise click.UsageError("The pairs file names none of these corpora.")
    pd.concat(tables).to_csv(output, index=False, float_format="%.3g")


if __name__ == "__main__":
    main()
