"""All that shapes a pipeline."""

from typing import Annotated, Any

from newsfold.state.settings import KeepSettings
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.models.settings import ModelSettings
from newsfold.stream.settings import Config, Settings, about
from newsfold.stream.stories.settings import StorySettings
from newsfold.stream.text.settings import WordSettings


class PipelineSettings(Settings, frozen=True):
    copies_only: Annotated[bool, about("Find copies alone: no stories, topics or labels.")] = False
    workers: Annotated[
        int, about("For `run`, processes in the consumer group. For `cluster`, batches sketched at once.", ge=1, le=256)
    ] = 1


RECIPE = (PipelineSettings, CopySettings, KeepSettings, WordSettings, StorySettings, ModelSettings)


class Recipe:
    """The groups that a pipeline is built from. A namespace's recorded settings stand in for any not `given`."""

    def __init__(self, **settings: Any) -> None:
        config = Config(settings)
        self.pipeline, self.copies, self.keep = config[PipelineSettings], config[CopySettings], config[KeepSettings]
        self.words, self.stories, self.models = config[WordSettings], config[StorySettings], config[ModelSettings]
        self.values = {name: getattr(config[group], name) for group in RECIPE for name in group.__struct_fields__}
        self.given = {name: value for name, value in self.values.items() if name in config.given}
