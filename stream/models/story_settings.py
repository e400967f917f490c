"""Moved. This goes once its callers have switched."""

from newsfold.stream.stories.settings import StorySettings

__all__ = ["StorySettings"]
