"""All that shapes a pipeline."""

from typing import Annotated

import msgspec

from newsfold.state.settings import KeepSettings
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.models.settings import ModelSettings
from newsfold.stream.models.story_settings import StorySettings
from newsfold.stream.settings import Settings, about
from newsfold.stream.text.settings import WordSettings


class PipelineSettings(Settings, frozen=True):
    copies_only: Annotated[bool, about("Find copies alone: no stories, topics or labels.")] = False
    workers: Annotated[
        int, about("For `run`, processes in the consumer group. For `cluster`, threads that sketch.", ge=1, le=256)
    ] = 1


class Recipe(msgspec.Struct, frozen=True):
    pipeline: PipelineSettings = msgspec.field(default_factory=PipelineSettings)
    copies: CopySettings = msgspec.field(default_factory=CopySettings)
    keep: KeepSettings = msgspec.field(default_factory=KeepSettings)
    words: WordSettings = msgspec.field(default_factory=WordSettings)
    stories: StorySettings = msgspec.field(default_factory=StorySettings)
    models: ModelSettings = msgspec.field(default_factory=ModelSettings)
