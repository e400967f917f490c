"""Makes the table that the judge is fitted on: measures and verdicts, and no text.

    python -m training.measure PAIRS.tsv CORPUS.jsonl...

A labelled pair is measured as it is in service, among the other candidates that its later article meets.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click
import numpy as np
import pandas as pd

from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.copies import guarantees
from newsfold.stream.copies.compare import compare
from newsfold.stream.copies.features import features
from newsfold.stream.copies.pairs import Pairs
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.copies.text import TextSimilarity
from training.editing import shorten
from training.invented import invent
from training.table import EXTRA, EXTRA_PAIRS, LABELLED, TABLE

Group = list[bytes]  # The sketches of a pair, and then of the first one's other candidates.

INVENTED_OF_EACH_KIND = 60  # From each corpus that has pairs to score.
COPY = {"copy": 1.0, "unclear": 0.5}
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


def measure_corpus(name: str, articles: list[Article], labelled: pd.DataFrame) -> pd.DataFrame:
    places, examples = {article.id: place for place, article in enumerate(articles)}, []
    for is_shortened, rows in labelled.groupby(labelled["form"] == "shortened"):
        indexed = Indexed(shorten(articles, name) if is_shortened else articles)
        examples += [
            (kind, COPY.get(verdict, 0.0), indexed.group(*sorted((places[a], places[b]), reverse=True)))
            for kind, a, b, verdict in rows[["kind", "a", "b", "verdict"]].itertuples(index=False)
            if a in places and b in places
        ]
    for kind, is_copy, group in invent(articles, name, INVENTED_OF_EACH_KIND * any(labelled["kind"] == LABELLED)):
        examples.append((kind, float(is_copy), SIMILARITY.sketch(group, [0] * len(group)).bodies))

    kinds, verdicts, groups = zip(*examples, strict=True)
    pairs = _compare(groups)
    settled = guarantees.settle(pairs, np.ones(len(groups), np.bool_))
    ruling = np.where(settled == guarantees.UNSETTLED, np.nan, np.isin(settled, guarantees.JOINING))
    columns = {"corpus": name, "kind": kinds, "copy": verdicts, "ruling": ruling}
    return pd.DataFrame(columns | features(pairs))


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
    files = {LABELLED: pairs_file, EXTRA: extra}
    pairs = pd.concat(pd.read_table(path, dtype=str, na_filter=False).assign(kind=kind) for kind, path in files.items())
    pairs = pairs.reindex(columns=["corpus", "kind", "a", "b", "verdict", "form"])
    tables = [
        measure_corpus(path.stem, read_corpus(path, dict(reserve).get(path.stem)), own)
        for path in corpora
        if len(own := pairs[pairs["corpus"] == path.stem])
    ]
    if not tables:
        raise click.UsageError("The pairs file names none of these corpora.")
    pd.concat(tables).to_csv(output, index=False, float_format="%.3g")


if __name__ == "__main__":
    main()
