"""Commands that change the stored state. A running service publishes what they change."""

import logging

import click

from newsfold.cli.options import Config, configured
from newsfold.cli.reading import ids_argument, refuse_missing, valid_ids
from newsfold.cli.store import stored_namespace
from newsfold.consumers.files.lines import print_lines
from newsfold.state.settings import StoreSettings
from newsfold.stream.clock import now
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import NotFound, UsageError
from newsfold.stream.settings import marked
from newsfold.stream.text.settings import WordSettings

log = logging.getLogger(__name__)


@click.command()
@ids_argument
@configured(StoreSettings, CopySettings, without=marked(CopySettings, "stored"))
def delete(config: Config, ids: tuple[str, ...]) -> None:
    """Retract articles, and re-evaluate their clusters."""
    from newsfold.consumers.pipeline.assembly import stored_pipeline
    from newsfold.consumers.pipeline.editing import retract
    from newsfold.state.queries.results import current_results

    with stored_namespace(config) as namespace:
        deleted = retract(stored_pipeline(namespace, config[CopySettings], WordSettings()), ids, now())
        print_lines(current_results(namespace, deleted))
    refuse_missing(sorted(set(ids).difference(deleted)))


@click.command()
@click.argument("a", callback=valid_ids)
@click.argument("b", callback=valid_ids)
@click.option("--undo", is_flag=True, help="Let them be copies again.")
@configured(StoreSettings)
def separate(config: Config, a: str, b: str, undo: bool) -> None:
    """Declare that two articles are not copies, whatever links them later."""
    from newsfold.state.graph.read import read_records
    from newsfold.state.graph.separations import separate_now, separated_from
    from newsfold.state.queries.results import current_results

    if a == b:
        raise UsageError("name two different articles")
    with stored_namespace(config) as namespace:
        if not undo:
            refuse_missing(sorted({a, b}.difference(read_records(namespace, [a, b]))))
        elif b not in separated_from(namespace, a):
            raise NotFound(f"{a!r} and {b!r} are not separated")
        separate_now(namespace, a, b, now(), undo=undo)
        print_lines(current_results(namespace, [a, b]))


COMMANDS = [delete, separate]
