"""Commands that keep running: the service, and its API and console alone."""

import functools
import signal
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from newsfold.cli.options import Config, configured
from newsfold.cli.store import any_namespace, recipe, server_url
from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.consumers.service.settings import Plan, ServiceSettings
from newsfold.logs import start_logging
from newsfold.settings import RECIPE, LogSettings
from newsfold.state.settings import StoreSettings
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.settings import marked
from newsfold.web.settings import HttpSettings


@click.command()
@configured(KafkaSettings, StoreSettings, HttpSettings, ServiceSettings, InputSettings, *RECIPE)
def run(config: Config) -> None:
    """Run the service: articles from Kafka, results to Kafka and Redis."""
    from newsfold.consumers.kafka.broker import Broker
    from newsfold.consumers.pipeline.assembly import ensure_namespace
    from newsfold.consumers.service.supervisor import Supervisor
    from newsfold.state.retention.retention import retention
    from newsfold.stream.articles.decode import Decoder
    from newsfold.web.server import listen, serving

    name, stop = config[StoreSettings].namespace, stop_signal()
    Decoder(config[InputSettings])  # Checks them.
    with ExitStack() as stack:
        listener = stack.enter_context(listen(config[HttpSettings]))
        url = stack.enter_context(server_url(config[StoreSettings]))
        namespace = stack.enter_context(any_namespace(StoreSettings(redis=url, namespace=name)))
        kafka = config[KafkaSettings].for_namespace(name)
        plan = Plan(url, name, kafka, config[InputSettings], config[ServiceSettings], recipe(config))
        ensure_namespace(namespace, plan.recipe)
        with Broker(kafka) as broker:
            broker.ensure_topics(retention=retention(namespace))
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="newsfold-")))
        supervisor = Supervisor(plan, folder, functools.partial(start_logging, config[LogSettings]))
        stack.enter_context(closing(supervisor))
        stack.enter_context(serving(listener, config[HttpSettings], url, name, config[CopySettings], supervisor))
        supervisor.run(stop)


@click.command()
@configured(StoreSettings, HttpSettings, CopySettings, without=marked(CopySettings, "stored"))
def serve(config: Config) -> None:
    """Serve the HTTP API and the console alone."""
    from newsfold.web.server import listen, serving

    store, http, stop = config[StoreSettings], config[HttpSettings], stop_signal()
    with (
        listen(http) as listener,
        server_url(store) as url,
        serving(listener, http, url, store.namespace, config[CopySettings]),
    ):
        stop.wait()


def stop_signal() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # On a thread, because the code that the signal interrupted may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


COMMANDS = [run, serve]
