"""The `newsfold` command. Each subcommand imports what it needs when it runs, so that start-up stays quick."""

import gc
import importlib
import logging
import sys
from collections.abc import Iterator, Mapping

import click

from newsfold.consumers.runtime import tune_runtime
from newsfold.logs import start_logging
from newsfold.settings import LogSettings
from newsfold.stream.errors import NewsfoldError, UsageError

log = logging.getLogger(__name__)

# Each module of this folder, with the commands that it defines.
MODULES = {
    "demo": ["demo"],
    "vectors": ["vectors"],
    "files": ["cluster", "check"],
    "kafka": ["produce", "resend"],
    "service": ["run", "serve"],
    "follow": ["follow"],
    "reading": ["lookup", "explain", "topics", "stories", "search", "pickups"],
    "editing": ["delete", "separate", "join", "merge-stories", "move", "label", "corrections"],
    "upkeep": ["verify", "recenter", "drop", "reset"],
}


class LazyCommands(Mapping[str, click.Command]):
    """The commands by name. A module is imported only when one of its commands is asked for."""

    def __init__(self) -> None:
        self._modules = {name: f"newsfold.cli.{module}" for module, names in MODULES.items() for name in names}

    def __getitem__(self, name: str) -> click.Command:
        command: click.Command = getattr(importlib.import_module(self._modules[name]), name.replace("-", "_"))
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __len__(self) -> int:
        return len(self._modules)


COMMANDS = LazyCommands().values()


@click.group(
    commands=LazyCommands(), context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120}
)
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
