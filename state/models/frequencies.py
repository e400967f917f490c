"""Moved. This goes once its callers have switched."""

from newsfold.state.stories.frequencies import Frequencies

__all__ = ["Frequencies"]
