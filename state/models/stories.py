"""Moved. This goes once its callers have switched."""

from newsfold.state.stories.log import Stories

__all__ = ["Stories"]
