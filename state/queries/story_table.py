"""Every story as a row of a table."""

from collections.abc import Iterator

import msgspec
import numpy as np

from newsfold.state.catalog.keeper import CatalogKeeper
from newsfold.state.namespace import Namespace
from newsfold.state.queries.filters import StoryFilter
from newsfold.state.queries.story_lists import list_stories


class StoryRow(msgspec.Struct):
    story_id: str
    headline: str
    first_published: str | None
    last_published: str | None
    articles: int
    reports: int  # Copy clusters.
    sources: int
    url: str
    source_count: int  # The same as `sources`, under the name that it has everywhere else.
    language: str | None
    label: str | None
    topic_id: str | None


def all_stories(namespace: Namespace) -> Iterator[StoryRow]:
    """The largest first."""
    with CatalogKeeper().current(namespace) as catalog:
        one_of_each_cluster = np.unique(catalog.articles.cluster, return_index=True)[1]
        reports = np.bincount(catalog.articles.story[one_of_each_cluster], minlength=catalog.stories.length)
        for story in list_stories(catalog, StoryFilter(), "size", None, 0):
            yield StoryRow(
                story.story_id,
                story.headline,
                story.first_published,
                story.last_published,
                story.size,
                int(reports[catalog.story_row(story.story_id)]),
                story.source_count,
                story.url,
                story.source_count,
                story.language,
                story.label,
                story.topic_id,
            )
