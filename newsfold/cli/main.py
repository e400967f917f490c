"""The `newsfold` command. Each subcommand imports what it needs when it runs, so that start-up stays quick."""

import gc
import logging
import sys

import click

from newsfold.cli import demo, editing, files, follow, kafka, reading, service, upkeep, vectors
from newsfold.consumers.runtime import tune_runtime
from newsfold.logs import start_logging
from newsfold.settings import LogSettings
from newsfold.stream.errors import NewsfoldError, UsageError

log = logging.getLogger(__name__)

COMMANDS = [
    demo.demo,
    vectors.vectors,
    *(c for part in (files, kafka, service, follow, reading, editing, upkeep) for c in part.COMMANDS),
]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="newsfold")
def newsfold() -> None:
    """Find copies, stories, topics and labels in a stream of news.

    Every setting is a flag, a NEWSFOLD_* variable and a key in a TOML file (--config).
    """


def main() -> None:
    tune_runtime()
    start_logging(LogSettings())
    try:
        newsfold(prog_name="newsfold")
    except NewsfoldError as error:
        log.error("%s", error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        gc.freeze()  # Or the way out spends a tenth of a second on looking for cycles.
