"""Commands that read files: cluster and check."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeVar

import click

from newsfold.cli.options import Config, configured
from newsfold.cli.store import opened
from newsfold.consumers.files.settings import FileSettings, OutputSettings
from newsfold.consumers.pipeline.settings import RECIPE, PipelineSettings
from newsfold.state.settings import StoreSettings
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import UsageError
from newsfold.stream.settings import marked
from newsfold.stream.text.settings import WordSettings

if TYPE_CHECKING:
    from newsfold.consumers.files.read import Reader

log = logging.getLogger(__name__)

Batch = TypeVar("Batch")

SOME_REJECTED = 3
READ_AT_ONCE = 500
files_argument = click.argument("files", nargs=-1, required=True, metavar="FILE...")


@click.command()
@files_argument
@configured(OutputSettings, InputSettings, FileSettings, StoreSettings, *RECIPE, without=["max_memory"])
def cluster(config: Config, files: tuple[str, ...]) -> None:
    """Cluster files (- is standard input), and print a result for each record."""
    from newsfold.consumers.files.ahead import reading_ahead
    from newsfold.consumers.files.read import Reader
    from newsfold.consumers.files.write import Writer
    from newsfold.engine.articles import Articles
    from newsfold.engine.records import BATCH_SIZE

    output = config[OutputSettings]
    if output.stories and config[PipelineSettings].copies_only:
        raise UsageError("--copies-only finds no stories for --stories to list")
    reader = Reader(files, config[InputSettings], config[FileSettings], keep_rows=output.needs_rows)
    writer = Writer(output, reader)
    # `Articles` is the one part of `Index` that it needs, and loads sooner.
    with reading_ahead(reader, BATCH_SIZE) as begin, Articles(config, making=True) as index:
        arrivals = begin(index.sketching())
        with ExitStack() as stack:
            # That process starts an embedded server, which a user of --redis may not have.
            if not (config[PipelineSettings].copies_only or config[StoreSettings].redis):
                from newsfold.cli.first_run import compiling_ahead

                stack.enter_context(compiling_ahead())
            arrivals = stack.enter_context(progress(reader, arrivals))
            results = index.cluster_arrivals(arrivals, keep=bool(output.stories or not index.temporary))
        if output.stories:
            from newsfold.state.queries.story_table import StoryRow, all_stories

            with index.connected() as namespace:
                writer.write(results, all_stories(namespace), StoryRow)
        else:
            writer.write(results)
    conclude(reader)


@click.command()
@files_argument
@configured(
    *(OutputSettings, StoreSettings, InputSettings, FileSettings, CopySettings, WordSettings),
    without=["annotate", "unique", "stories", *marked(CopySettings, "stored")],
)
def check(config: Config, files: tuple[str, ...]) -> None:
    """Print which stored articles each record matches. Stores nothing."""
    from newsfold.consumers.copies.check import Check
    from newsfold.consumers.files.output import Output
    from newsfold.consumers.files.read import Reader

    reader = Reader(files, config[InputSettings], config[FileSettings])
    output = Output("--output", config[OutputSettings].output, reader.files)
    with opened(config) as index:
        output.write_nested(Check, map(index.check_articles, reader.batches(READ_AT_ONCE)))
    conclude(reader)


@contextmanager
def progress(reader: "Reader", batches: Iterator[Batch]) -> Iterator[Iterator[Batch]]:
    """The same batches, which move a bar if there is a terminal. Any thread may read them."""
    if not sys.stderr.isatty():
        yield batches
        return
    from rich.console import Console
    from rich.progress import Progress

    def counted(batch: Batch) -> Batch:
        bar.update(task, completed=reader.tally.bytes_read, description=f"{reader.tally.accepted:,} articles")
        return batch

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Reading", total=reader.size)
        yield map(counted, batches)


def conclude(reader: "Reader") -> None:
    for line in reader.summary():
        log.warning("%s", line)
    if reader.tally.rejected:
        sys.exit(SOME_REJECTED)
