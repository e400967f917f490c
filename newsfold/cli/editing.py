"""Editors' commands. A running service publishes and journals what they change."""

import click

from newsfold.cli.options import Config, configured
from newsfold.cli.reading import first, ids_argument, refuse_missing, second, valid_ids
from newsfold.cli.store import opened
from newsfold.consumers.files.lines import print_lines
from newsfold.state.settings import StoreSettings
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import UsageError
from newsfold.stream.settings import marked

article = click.argument("id", callback=valid_ids)
undoable = click.option("--undo", is_flag=True, help="Take that back.")


@click.command()
@ids_argument
@configured(StoreSettings, CopySettings, without=marked(CopySettings, "stored"))
def delete(config: Config, ids: tuple[str, ...]) -> None:
    """Retract articles, and re-evaluate their clusters."""
    with opened(config) as index:
        print_lines(deleted := index.delete(ids))
    refuse_missing(sorted(set(ids).difference(result.id for result in deleted)))


@click.command()
@first
@second
@undoable
@configured(StoreSettings)
def separate(config: Config, a: str, b: str, undo: bool) -> None:
    """Declare that two articles are not copies, whatever links them later."""
    with opened(config) as index:
        print_lines(index.separate(a, b, undo=undo))


@click.command()
@first
@second
@undoable
@configured(StoreSettings)
def join(config: Config, a: str, b: str, undo: bool) -> None:
    """Declare that two articles are copies."""
    with opened(config) as index:
        print_lines(index.join(a, b, undo=undo))


@click.command()
@first
@second
@undoable
@configured(StoreSettings)
def merge_stories(config: Config, a: str, b: str, undo: bool) -> None:
    """Declare that two stories are one, and print the id that survives."""
    with opened(config) as index:
        print_lines([{"story_id": index.merge_stories(a, b, undo=undo)}])


@click.command()
@article
@click.argument("story", default="", callback=valid_ids)
@click.option("--alone", is_flag=True, help="To a story of its own, in place of STORY.")
@undoable
@configured(StoreSettings)
def move(config: Config, id: str, story: str, alone: bool, undo: bool) -> None:
    """Move an article and its copies to another story."""
    if not undo and bool(story) == alone:
        raise UsageError("give either a story's id or --alone")
    with opened(config) as index:
        print_lines([index.move(id, story or None, undo=undo)])


@click.command()
@article
@click.argument("label", default="", callback=valid_ids)
@undoable
@configured(StoreSettings)
def label(config: Config, id: str, label: str, undo: bool) -> None:
    """Give an article a label that lasts."""
    with opened(config) as index:
        print_lines([index.label(id, label, undo=undo)])


@click.command()
@configured(StoreSettings)
def corrections(config: Config) -> None:
    """List the corrections that are in force, newest first."""
    with opened(config) as index:
        print_lines(index.corrections(None))
