"""Every setting of every command. Each group is declared beside the code that it steers."""

from typing import Annotated, Literal

from newsfold.consumers.feeds.settings import FollowSettings
from newsfold.consumers.files.settings import FileSettings, OutputSettings
from newsfold.consumers.kafka.settings import KafkaSettings, ProduceSettings
from newsfold.consumers.pipeline.settings import RECIPE, PipelineSettings
from newsfold.consumers.registry.settings import RegistrySettings
from newsfold.consumers.service.settings import ServiceSettings
from newsfold.state.settings import KeepSettings, StoreSettings
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.models.settings import ModelSettings
from newsfold.stream.settings import Settings, about
from newsfold.stream.stories.settings import StorySettings
from newsfold.stream.text.settings import WordSettings
from newsfold.web.settings import HttpSettings


class LogSettings(Settings, frozen=True):
    log_format: Annotated[Literal["text", "json"], about("Form of the lines on standard error.")] = "text"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], about("Least level that is logged.")] = "info"


INDEX = (StoreSettings, InputSettings, *RECIPE)  # What `newsfold.open` takes.

GROUPS: dict[str, tuple[type[Settings], ...]] = {
    "State": (StoreSettings, KeepSettings),
    "Pipeline": (PipelineSettings, CopySettings),
    "Words, stories and topics": (WordSettings, StorySettings, ModelSettings),
    "Input and output": (InputSettings, FileSettings, OutputSettings),
    "Kafka": (KafkaSettings, RegistrySettings, ServiceSettings, ProduceSettings),
    "Feeds": (FollowSettings,),
    "HTTP and logs": (HttpSettings, LogSettings),
}
