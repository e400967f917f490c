"""The earlier home of `retract`, until its callers have switched."""

from newsfold.consumers.corrections.apply import retract

__all__ = ["retract"]
