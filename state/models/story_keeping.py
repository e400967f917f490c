"""Moved. This goes once its callers have switched."""

from newsfold.state.stories.keeping import expire_stories, story_terms

__all__ = ["expire_stories", "story_terms"]
