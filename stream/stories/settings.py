"""Settings of stories."""

from typing import Annotated

from newsfold.stream.settings import Settings, about


class StorySettings(Settings, frozen=True):
    story_threshold: Annotated[
        float, about("The least similarity at which an article joins a story. Higher gives narrower ones.", gt=0, le=1)
    ] = 0.21
    story_window: Annotated[
        int,
        about("A story closes when this many articles pass without one joining it.", ge=1000, le=16_000_000),
    ] = 250_000
    encoder: Annotated[
        str | None,
        about("A sentence encoder, by hub name or folder, which lets stories cross languages.", stored=True),
    ] = None
