"""Stories and topics, ready to render."""

from typing import TYPE_CHECKING, get_args

from newsfold.engine.catalogued import Catalogued
from newsfold.state.queries.pages import check_bounds
from newsfold.stream.errors import NotFound, UsageError

if TYPE_CHECKING:
    from newsfold.state.queries.filters import Order, Time
    from newsfold.state.queries.stories import WholeStory
    from newsfold.state.queries.story_lists import StoryList
    from newsfold.state.queries.topics import Topic


class FrontPage(Catalogued):
    def stories(
        self,
        sort: "Order" = "size",
        *,
        q: str | None = None,
        since: "Time" = None,
        until: "Time" = None,
        label: str | None = None,
        topic: str | None = None,
        language: str | None = None,
        source: str | None = None,
        min_sources: int | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> "StoryList":
        """The stories that pass every filter given, ranked by `size`, `sources`, `growth` or the `latest` article.

        It is a list, whose `total` counts them whatever the `limit`. `q` is words that one headline must hold. `since`
        and `until` take a time, a date or an age such as `"24h"`.
        """
        from newsfold.state.queries.filters import Order, StoryFilter, read_time
        from newsfold.state.queries.story_lists import list_stories

        if sort not in get_args(Order):
            raise UsageError(f"sort must be one of {', '.join(get_args(Order))}")
        check_bounds(limit, offset)
        wanted = StoryFilter(
            q=(q or "").strip(),
            since=read_time("since", since, self.inputs.timezone),
            until=read_time("until", until, self.inputs.timezone),
            label=label or "",
            topic=topic or "",
            language=language or "",
            source=source or "",
            min_sources=min_sources or 0,
        )
        with self.catalog() as catalog:
            return list_stories(catalog, wanted, sort, limit, offset)

    def story(self, story_id: str, *, limit: int = 50, offset: int = 0) -> "WholeStory":
        """A story with its copy clusters. A merged story's id gives the survivor. Raises `NotFound`."""
        from newsfold.state.queries.story_lists import whole_story

        check_bounds(limit, offset)
        with self.catalog() as catalog:
            if story := whole_story(catalog, story_id, limit, offset):
                return story
        raise NotFound(f"no story has the id {story_id!r}")

    def topics(self, limit: int | None = None) -> list["Topic"]:
        """The current topics, the largest first. `stories(topic=...)` opens one."""
        from newsfold.state.queries.topics import topics

        check_bounds(limit)
        with self.connected() as namespace:
            return topics(namespace, limit)
