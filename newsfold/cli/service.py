"""Commands that keep running: the service, and its API and console alone."""

import functools
import logging
import signal
import threading
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from newsfold.cli.options import Config, configured
from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.consumers.pipeline.settings import RECIPE, PipelineSettings
from newsfold.consumers.registry.settings import RegistrySettings
from newsfold.consumers.service.settings import Plan, ServiceSettings
from newsfold.logs import start_logging
from newsfold.settings import LogSettings
from newsfold.state.settings import StoreSettings
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.clock import MILLISECOND
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import NewsfoldError, UsageError
from newsfold.stream.settings import marked
from newsfold.web.settings import HttpSettings

if TYPE_CHECKING:
    from newsfold.consumers.kafka.broker import Broker
    from newsfold.consumers.service.supervisor import Supervisor

log = logging.getLogger(__name__)


@click.command()
@configured(KafkaSettings, StoreSettings, HttpSettings, ServiceSettings, InputSettings, RegistrySettings, *RECIPE)
def run(config: Config) -> None:
    """Run the service: articles from Kafka, results to Kafka and Redis."""
    from newsfold.consumers.service.supervisor import Supervisor

    if config[KafkaSettings].stories_topic and config[PipelineSettings].copies_only:
        raise UsageError("--copies-only finds no stories for --stories-topic")
    stop, start_worker_logging = stop_signal(), functools.partial(start_logging, config[LogSettings])
    with closing(Supervisor(config[PipelineSettings].workers, start_worker_logging)) as supervisor:
        _supervise(config, supervisor, stop)


def _supervise(config: Config, supervisor: "Supervisor", stop: threading.Event) -> None:
    from newsfold.consumers.kafka.broker import Broker
    from newsfold.consumers.registry.messages import MessageDecoder
    from newsfold.consumers.service.running import RunningService
    from newsfold.engine.index import Index
    from newsfold.state.connection import with_every_node
    from newsfold.state.retention.retention import retention
    from newsfold.web.server import listen, serving

    inputs, registry, http = config[InputSettings], config[RegistrySettings], config[HttpSettings]
    MessageDecoder(inputs, registry)  # Checks them.
    with ExitStack() as stack:
        listener = stack.enter_context(listen(http))
        index = stack.enter_context(Index(config, making=bool(config[StoreSettings].state)))
        with index.writing() as namespace:
            url, kept_for = with_every_node(index.url, namespace.client), retention(namespace)
        broker = stack.enter_context(Broker(config[KafkaSettings].for_namespace(index.name), kept_for))
        broker.ensure_topics()
        service = RunningService(supervisor, broker)
        stack.enter_context(service.announced(namespace, url))
        stack.callback(supervisor.stop)  # Before the store goes, and before `drop` is let through.
        kafka = replace(broker.settings, kafka=broker.addresses)
        supervisor.begin(
            Plan(url, index.name, kafka, inputs, registry, config[ServiceSettings], index.recipe, broker.retention)
        )
        stack.enter_context(serving(listener, http, index, service))
        _warn_of_short_topics(broker)
        supervisor.run(stop)


def _warn_of_short_topics(broker: "Broker") -> None:
    for topic in broker.settings.input_topic:
        with suppress(NewsfoldError):  # Not every user may read a topic's configuration.
            if (kept := broker.kept_for(topic)) and kept < broker.retention:
                log.warning(
                    "%s keeps messages for less time than newsfold keeps articles, so a rebuild cannot be whole: "
                    "set its retention.ms to %d or more",
                    topic,
                    broker.retention // MILLISECOND,
                )


@click.command()
@configured(StoreSettings, HttpSettings, InputSettings, CopySettings, without=marked(CopySettings, "stored"))
def serve(config: Config) -> None:
    """Serve the HTTP API and the console alone."""
    from newsfold.engine.index import Index
    from newsfold.web.server import listen, serving

    http, stop = config[HttpSettings], stop_signal()
    with (
        listen(http) as listener,
        Index(config, making=bool(config[StoreSettings].state)) as index,
        serving(listener, http, index),
    ):
        stop.wait()


def stop_signal() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # On a thread, because the code that the signal interrupted may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop
