"""Commands that read the stored state."""

import logging

import click
import msgspec

from newsfold.cli.options import Config, configured
from newsfold.cli.store import stored_namespace
from newsfold.consumers.files.lines import print_lines
from newsfold.state.settings import StoreSettings
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import NotFound
from newsfold.stream.settings import marked
from newsfold.stream.text.settings import WordSettings

log = logging.getLogger(__name__)


def valid_ids(_: click.Context, __: click.Parameter, given: str | tuple[str, ...]) -> str | tuple[str, ...]:
    try:
        "".join(given).encode()
    except UnicodeEncodeError:
        raise click.BadParameter("an id must be valid text") from None
    return given


ids_argument = click.argument("ids", nargs=-1, required=True, metavar="ID...", callback=valid_ids)


def refuse_missing(missing: list[str]) -> None:
    if missing:
        raise NotFound("no article has the id " + ", ".join(map(repr, missing)))


@click.command()
@ids_argument
@click.option("--members", is_flag=True, help="List each article's cluster, in order of publication.")
@configured(StoreSettings)
def lookup(config: Config, ids: tuple[str, ...], members: bool) -> None:
    """Print each article's current result."""
    from newsfold.state.queries.articles import headlines, member_ids
    from newsfold.state.queries.results import current_results

    with stored_namespace(config) as namespace:
        results = current_results(namespace, ids)
        lines = [msgspec.structs.asdict(result) for result in results if result.cluster_id]
        for line in lines if members else ():
            line["members"] = headlines(namespace, member_ids(namespace, line["cluster_id"]) or [line["id"]])
    print_lines(lines)
    refuse_missing([result.id for result in results if not result.cluster_id])


@click.command()
@click.argument("a", callback=valid_ids)
@click.argument("b", callback=valid_ids)
@configured(StoreSettings, CopySettings, without=marked(CopySettings, "stored"))
def explain(config: Config, a: str, b: str) -> None:
    """Say why two articles are or are not copies."""
    from newsfold.consumers.pipeline import inquiries
    from newsfold.consumers.pipeline.assembly import stored_pipeline

    with stored_namespace(config) as namespace:
        copies = config[CopySettings]
        print_lines([inquiries.explain(namespace, a, b, lambda: stored_pipeline(namespace, copies, WordSettings()))])


@click.command()
@click.option("--limit", type=click.IntRange(1), help="List at most this many.")
@configured(StoreSettings)
def topics(config: Config, limit: int | None) -> None:
    """List the topics, with sizes, top terms and headlines."""
    from newsfold.state.queries import topics as queries

    with stored_namespace(config) as namespace:
        print_lines(queries.topics(namespace, limit))


@click.command()
@click.option("--sort", type=click.Choice(["size", "growth"]), default="size", help="Default: size.")
@click.option("--limit", type=click.IntRange(1), default=20, help="List at most this many. Default: 20.")
@configured(StoreSettings)
def stories(config: Config, sort: str, limit: int) -> None:
    """List the largest or the fastest growing stories."""
    from newsfold.state.queries.stories import growing_stories, largest_stories

    with stored_namespace(config) as namespace:
        print_lines((largest_stories if sort == "size" else growing_stories)(namespace, limit))


COMMANDS = [lookup, explain, topics, stories]
