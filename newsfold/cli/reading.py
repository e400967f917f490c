"""Commands that read the stored state."""

import logging
from pathlib import Path
from typing import Any, get_args

import click
import msgspec

from newsfold.cli.files import conclude, files_argument
from newsfold.cli.options import Config, configured
from newsfold.cli.store import opened
from newsfold.consumers.files.lines import print_lines
from newsfold.consumers.files.settings import FileSettings
from newsfold.state.queries.filters import Order
from newsfold.state.settings import StoreSettings
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import NotFound
from newsfold.stream.settings import marked

log = logging.getLogger(__name__)


def valid_ids(_: click.Context, __: click.Parameter, given: str | tuple[str, ...]) -> str | tuple[str, ...]:
    try:
        "".join(given).encode()
    except UnicodeEncodeError:
        raise click.BadParameter("an id must be valid text") from None
    return given


first = click.argument("a", callback=valid_ids)
second = click.argument("b", callback=valid_ids)
ids_argument = click.argument("ids", nargs=-1, required=True, metavar="ID...", callback=valid_ids)
# Not the setting of that name: one that is meant for `cluster` must not have a list written over its results.
output_option = click.option(
    "--output", type=click.Path(path_type=Path), help="Write a .csv, .tsv, .parquet or .jsonl file instead."
)
limit_option = click.option("--limit", type=click.IntRange(1), default=20, help="List at most this many. Default: 20.")
TIMES = "A time, a date or an age such as 24h."


def refuse_missing(missing: list[str]) -> None:
    if missing:
        raise NotFound("no article has the id " + ", ".join(map(repr, missing)))


@click.command()
@ids_argument
@click.option("--members", is_flag=True, help="List each article's cluster, in order of publication.")
@configured(StoreSettings)
def lookup(config: Config, ids: tuple[str, ...], members: bool) -> None:
    """Print each article's current result."""
    with opened(config) as index:
        results = index.lookup(ids)
        lines = [msgspec.to_builtins(result) for result in results if result]
        for line in lines if members else ():
            line["members"] = index.copies_of(line["id"], limit=line["cluster_size"]).members.items
    print_lines(lines)
    refuse_missing([id for id, result in zip(ids, results, strict=True) if not result])


@click.command()
@first
@second
@configured(StoreSettings, CopySettings, without=marked(CopySettings, "stored"))
def explain(config: Config, a: str, b: str) -> None:
    """Say why two articles are or are not copies."""
    with opened(config) as index:
        print_lines([index.explain(a, b)])


@click.command()
@click.option("--limit", type=click.IntRange(1), help="List at most this many.")
@output_option
@configured(StoreSettings)
def topics(config: Config, limit: int | None, output: Path | None) -> None:
    """List the topics, with sizes, top terms and headlines."""
    from newsfold.consumers.files.output import Output
    from newsfold.state.queries.topics import Topic

    place = Output("--output", output)
    with opened(config) as index:
        place.write(Topic.__struct_fields__, [index.topics(limit)])


@click.command()
@click.option("--sort", type=click.Choice(get_args(Order)), default="size", help="Default: size.")
@click.option("--q", "-q", default="", callback=valid_ids, help="Words that one of the story's headlines holds.")
@click.option("--since", help=f"Its latest article is no earlier. {TIMES}")
@click.option("--until", help=f"Its first article is no later. {TIMES}")
@click.option("--label", help="The label of most of its articles.")
@click.option("--topic", help="The topic id of most of its articles.")
@click.option("--language", help="The language of most of its articles, such as en.")
@click.option("--source", help="A source that ran one of its articles.")
@click.option("--min-sources", type=click.IntRange(0, 2**31), help="The fewest sources.")
@limit_option
@output_option
@configured(StoreSettings, InputSettings, without=set(InputSettings.__struct_fields__) - {"timezone"})
def stories(config: Config, output: Path | None, **choices: Any) -> None:
    """List stories, ranked and filtered."""
    from newsfold.consumers.files.output import Output
    from newsfold.state.queries.stories import Story

    place = Output("--output", output)
    with opened(config) as index:
        place.write([name for name in Story.__struct_fields__ if name != "newest"], [index.stories(**choices)])


@click.command()
@click.argument("words", nargs=-1, required=True, callback=valid_ids)
@limit_option
@output_option
@configured(StoreSettings)
def search(config: Config, words: tuple[str, ...], limit: int, output: Path | None) -> None:
    """Find articles by the words of their headlines, or by an id or URL."""
    from newsfold.consumers.files.output import Output
    from newsfold.state.queries.articles import Headline

    place = Output("--output", output)
    with opened(config) as index:
        hits = index.search(" ".join(words), limit=limit)
    place.write(Headline.__struct_fields__, [hits.items])
    log.info("articles found: %s; stories: %s", f"{hits.total:,}", f"{hits.story_count:,}")


@click.command()
@files_argument
@output_option
@configured(StoreSettings, InputSettings, FileSettings, CopySettings, without=marked(CopySettings, "stored"))
def pickups(config: Config, files: tuple[str, ...], output: Path | None) -> None:
    """List every outlet, time and URL that ran each article of your files. Stores nothing."""
    from newsfold.consumers.files.output import Output
    from newsfold.consumers.files.read import Reader
    from newsfold.engine.records import BATCH_SIZE
    from newsfold.state.queries.pickups import Pickup

    reader = Reader(files, config[InputSettings], config[FileSettings])
    place = Output("--output", output, reader.files)
    with opened(config) as index:
        report = ([row for rows in index.pickups_of(batch) for row in rows] for batch in reader.batches(BATCH_SIZE))
        place.write(Pickup.__struct_fields__, report)
    conclude(reader)
