"""The command that takes news straight from feeds."""

import logging
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from newsfold.cli.files import SOME_REJECTED
from newsfold.cli.options import Config, configured
from newsfold.cli.service import stop_signal
from newsfold.consumers.feeds.settings import FollowSettings
from newsfold.consumers.kafka.settings import DEFAULT_RETENTION, KafkaSettings
from newsfold.consumers.pipeline.settings import RECIPE
from newsfold.state.settings import KeepSettings, StoreSettings
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import UsageError
from newsfold.web.settings import HttpSettings

if TYPE_CHECKING:
    from newsfold.engine.index import Index

log = logging.getLogger(__name__)

Deliver = Callable[[list[Article]], object]

_UNUSED = ["field", "max_memory", "group", "start", "results_topic", "events_topic", "dead_letter_topic"]


@click.command()
@click.argument("feeds", nargs=-1, required=True, metavar="FEEDS...")
@configured(FollowSettings, StoreSettings, HttpSettings, KafkaSettings, InputSettings, *RECIPE, without=_UNUSED)
def follow(config: Config, feeds: tuple[str, ...]) -> None:
    """Poll RSS, Atom and JSON feeds, and serve the console.

    Each of FEEDS is a URL, a file with one on each line, or an OPML file. The articles are stored under --state or
    --redis. With --kafka or --input-topic, they go to the input topic instead.
    """
    from newsfold.consumers.feeds import follow as following
    from newsfold.consumers.feeds.listing import listed_feeds
    from newsfold.consumers.feeds.subscription import Subscription
    from newsfold.engine.index import Index
    from newsfold.web.server import listen, serving

    settings, http, stop = config[FollowSettings], config[HttpSettings], stop_signal()
    subscriptions = [Subscription(url, settings, config[InputSettings]) for url in listed_feeds(feeds)]
    to_kafka, has_store = (config.given.keys() & names for names in ({"kafka", "input_topic"}, {"redis", "state"}))
    if settings.once and not (to_kafka or has_store):
        raise UsageError("--once needs a place for the articles: --state, --redis or --kafka")
    with ExitStack() as stack:
        serves = not settings.once and (has_store or not to_kafka)
        listener = stack.enter_context(listen(http)) if serves else None
        index = stack.enter_context(Index(config, making=not to_kafka))
        deliver = _to_topic(config[KafkaSettings], stack, stop) if to_kafka else _to_index(index, config[KeepSettings])
        if listener:
            stack.enter_context(serving(listener, http, index))
        following.follow(subscriptions, deliver, stop, once=settings.once)
    if settings.once and any(feed.failures for feed in subscriptions):
        sys.exit(SOME_REJECTED)


def _to_index(index: "Index", keep: KeepSettings) -> Deliver:
    """Feeds never end, so a namespace that is made for them gets the service's retention. Any other keeps its own."""
    from newsfold.state.layout import stored_layout
    from newsfold.state.retention.retention import retention

    with index.connected() as namespace:
        is_new = not stored_layout(namespace)
    with index.writing() as namespace:
        if is_new:
            retention(namespace, keep.retention or DEFAULT_RETENTION)
    if index.temporary:
        log.warning("nothing is kept after this run; give --state FOLDER to keep it")
    return index.add_articles


def _to_topic(kafka: KafkaSettings, stack: ExitStack, stop: threading.Event) -> Deliver:
    from newsfold.consumers.kafka.broker import Broker
    from newsfold.consumers.kafka.produce import ALREADY_MAPPED
    from newsfold.consumers.kafka.sender import TooLarge
    from newsfold.stream.articles.encode import encode

    broker, topic = stack.enter_context(Broker(kafka)), kafka.input_topic[0]
    broker.ensure_topics([topic])
    sender = stack.enter_context(broker.sender(stop.is_set))

    def send(articles: list[Article]) -> None:
        for article in articles:
            sender.send(topic, article.id.encode(), encode(article), [ALREADY_MAPPED])
        try:
            sender.flush()
        except TooLarge as error:
            log.warning("rejected %d articles: too large for the max.message.bytes of %s", len(error.keys), topic)

    return send
