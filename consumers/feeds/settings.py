"""How feeds are polled."""

from datetime import timedelta
from typing import Annotated

from newsfold.stream.settings import Settings, about


class FollowSettings(Settings, frozen=True):
    interval: Annotated[
        timedelta, about("Time between two requests for one feed. A public site is asked once a minute at most.")
    ] = timedelta(minutes=10)
    feed_timeout: Annotated[timedelta, about("Longest time for a feed's whole reply.")] = timedelta(seconds=20)
    max_feed_bytes: Annotated[int, about("Refuse a feed's reply that is larger, once unpacked.", ge=1)] = 10_000_000
    once: Annotated[bool, about("Fetch each feed once and end, without the console.")] = False
