"""Commands that write to the input topic: produce and resend."""

import logging

import click

from newsfold.cli.files import READ_AT_ONCE, conclude, files_argument, progress
from newsfold.cli.options import Config, configured
from newsfold.consumers.files.settings import FileSettings
from newsfold.consumers.kafka.settings import KafkaSettings, ProduceSettings
from newsfold.consumers.registry.settings import RegistrySettings
from newsfold.state.settings import KeepSettings, StoreSettings
from newsfold.stream.articles.settings import InputSettings

log = logging.getLogger(__name__)

LEFT_OUT = {
    "superseded": "whose articles have since been sent again or deleted",
    "cut": "that were cut to fit the dead-letter topic",
    "foreign": "that did not come from an --input-topic",
}


@click.command()
@files_argument
@configured(
    ProduceSettings,
    InputSettings,
    FileSettings,
    KafkaSettings,
    KeepSettings,
    without=["group", "start", "stories_topic", "shards", "max_memory"],
)
def produce(config: Config, files: tuple[str, ...]) -> None:
    """Feed files to the input topic, keyed by id. A topic that it creates keeps them for --retention."""
    from newsfold.consumers.files.read import Reader
    from newsfold.consumers.kafka import produce as producing
    from newsfold.consumers.kafka.broker import Broker
    from newsfold.stream.articles.encode import encode

    reader, kafka = Reader(files, config[InputSettings], config[FileSettings]), config[KafkaSettings]
    topic = kafka.input_topic[0]
    read = reader.batches(1 if "-" in files else READ_AT_ONCE)  # A pipe's next line may be long in coming.
    with Broker(kafka, config[KeepSettings].retention) as broker, progress(reader, read) as batches:
        messages = ((article.id.encode(), encode(article)) for batch in batches for article in batch)
        sent, too_large = producing.produce(broker, topic, messages, config[ProduceSettings].rate)
    for key in too_large:
        reader.refuse(key.decode(), f"too large for the max.message.bytes of {topic}")
    log.info("sent %s articles to %s", f"{sent:,}", topic)
    conclude(reader)


@click.command()
@configured(
    KafkaSettings, StoreSettings, InputSettings, RegistrySettings, without=["redis", "state", "start", "stories_topic"]
)
def resend(config: Config) -> None:
    """Send the dead letters back to the input topic, each once. Give it the service's settings."""
    from newsfold.consumers.kafka.broker import Broker
    from newsfold.consumers.service import resend as resending
    from newsfold.consumers.service.messages import MessageReader

    with Broker(config[KafkaSettings].for_namespace(config[StoreSettings].namespace)) as broker:
        fates = resending.resend(broker, MessageReader(config[InputSettings], config[RegistrySettings]))
    log.info("sent %s messages of %s again", f"{fates.pop('sent', 0):,}", broker.settings.dead_letter_topic)
    for fate, count in fates.items():
        log.warning("left out %s %s", f"{count:,}", LEFT_OUT[fate])
