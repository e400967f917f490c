"""Commands that look after a namespace."""

import logging
import sys

import click

from newsfold.cli.options import Config, configured
from newsfold.cli.store import opened
from newsfold.consumers.files.lines import print_lines
from newsfold.state.settings import StoreSettings
from newsfold.stream.errors import NewsfoldError, NotFound, UsageError
from newsfold.stream.models.settings import ModelSettings

log = logging.getLogger(__name__)


@click.command()
@configured(StoreSettings)
def verify(config: Config) -> None:
    """Check the stored state's invariants, and print any that fail."""
    from newsfold.state.queries.usage import article_count
    from newsfold.state.verify.verify import findings

    with opened(config) as index, index.connected() as namespace:
        found, count = findings(namespace), article_count(namespace)
    print_lines(found)
    if found:
        raise NewsfoldError(f"{len(found):,} findings; docs/guarantees.md says how to rebuild")
    log.info("all is in order with %s articles", f"{count:,}")


@click.command()
@configured(StoreSettings, ModelSettings)
def recenter(config: Config) -> None:
    """Re-center the topics now."""
    from newsfold.consumers.jobs import models

    with opened(config) as index, index.writing() as namespace:
        print_lines([models.recenter(namespace, config[ModelSettings])])


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
@configured(StoreSettings)
def drop(config: Config, yes: bool) -> None:
    """Remove a namespace, after confirmation. It refuses while a service runs there."""
    from newsfold.engine.index import Index
    from newsfold.state import layout
    from newsfold.state.presence import refuse_if_served

    name = config[StoreSettings].namespace
    if click.get_current_context().get_parameter_source("namespace") is not click.ParameterSource.COMMANDLINE:
        raise UsageError("name the namespace to remove with --namespace")
    with Index(config) as index, index.connected() as namespace:
        refuse_if_served(namespace)
        if not yes and not click.confirm(f"Remove all that is stored in namespace {name}?", err=True):
            sys.exit(1)
        refuse_if_served(namespace)  # One may have started while the question stood.
        if not layout.drop(namespace):
            raise NotFound(f"nothing is stored in namespace {name}")
    log.info("removed namespace %s", name)


@click.command()
@click.option("--input-topic", "topic", required=True, help="The topic whose offsets are void.")
@configured(StoreSettings)
def reset(config: Config, topic: str) -> None:
    """Forget a topic's offsets, so that the next run reads it from --start. Articles stay."""
    from newsfold.state.layout import existing_layout
    from newsfold.state.partitions import Partitions

    with opened(config) as index, index.connected() as namespace:
        partitions = Partitions(namespace, existing_layout(namespace).shards)
        if partitions.topic_id(topic) is None:
            raise NotFound(f"namespace {namespace.name} has no offsets for {topic}")
        partitions.forget(topic)
    log.info("forgot the offsets of %s", topic)
