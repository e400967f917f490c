"""A small feed with known stories: dated, date-only and undated, in two languages."""

import random
from datetime import UTC, datetime, timedelta

from newsfold.state.graph.stories import StoryMerge, regroup
from tests.harness import Feed
from tests.news import words

END = datetime(2020, 5, 9, 12, 30, tzinfo=UTC)


def write_up(event, number, hours_ago=None, **fields):
    """Write-ups of one event share its words, in another order each: one story, and no copies."""
    rng = random.Random(f"{event} {number}")
    own = rng.sample(words(random.Random(event), 24), 20)
    text = own * 2 + words(rng, 30)
    rng.shuffle(text)
    record = {"id": f"{event}-{number}", "title": " ".join([event, *own[:5]]), "text": " ".join(own[:8] + text) + "."}
    if hours_ago is not None:
        record["published_at"] = (END - timedelta(hours=hours_ago)).isoformat()
    return record | {"source": f"paper{number}", "url": f"https://paper{number}.example/{event}"} | fields


def newsroom():
    """`flood` is the largest, `strike` has the most sources, `vote` grows fastest, and `memo` has no date."""
    return [
        *(write_up("flood", n, 100 - n, source=f"Paper{n % 2}", label="weather", language="en") for n in range(6)),
        *(write_up("strike", n, 29 - 2 * n, label="labour", language="en") for n in range(5)),
        *(write_up("vote", n, n, label="politics", language="de") for n in range(3)),
        *(write_up("memo", n, source="desk", label="labour", language="en") for n in range(2)),
    ]


def send(feed, records):
    """And make one story of each event, which so few articles may not teach the story model to do."""
    feed.send(records)
    with feed.index.catalog() as catalog:
        results = feed.results(catalog.articles.rows)
    story_of = {}
    pairs = [(story_of.setdefault(id.partition("-")[0], r.story_id), r.story_id) for id, r in sorted(results.items())]
    regroup(feed.namespace, feed.now, [StoryMerge(*pair) for pair in pairs if pair[0] != pair[1]])
    return feed


def filled(redis_url, records):
    return send(Feed(redis_url, copies_only=False), records)


def events(stories):
    return [(story["headline"] if isinstance(story, dict) else story.headline).split()[0] for story in stories]
