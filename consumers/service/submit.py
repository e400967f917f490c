"""Takes articles through the input topic, so that a rebuild has them, and waits for their results."""

import time
from collections import defaultdict, deque
from collections.abc import Sequence

import msgspec

from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.produce import ALREADY_MAPPED
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.encode import encode
from newsfold.stream.errors import Unavailable
from newsfold.stream.results import Result

WAIT_SECONDS = 20
POLL_MS = 100


def submit(broker: Broker, articles: Sequence[Article]) -> list[Result]:
    """One result for each article, in order. Any thread may call it."""
    settings, deadline = broker.settings, time.monotonic() + WAIT_SECONDS
    rows: defaultdict[bytes | None, deque[int]] = defaultdict(deque)
    results: dict[int, Result] = {}
    ends = broker.end_offsets([settings.results_topic])
    with broker.reading_from(ends) as consumer, broker.sender(lambda: time.monotonic() > deadline) as sender:
        for row, article in enumerate(articles):
            rows[key := article.id.encode()].append(row)
            sender.send(settings.input_topic[0], key, encode(article), [ALREADY_MAPPED])
        sender.flush()
        while len(results) < len(articles):
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"the articles are queued in {settings.input_topic[0]} and need not be sent again, "
                    f"but {len(articles) - len(results)} had no result within {WAIT_SECONDS} s"
                )
            for messages in consumer.poll(POLL_MS).values():
                for message in messages:
                    if rows.get(message.key):
                        result = msgspec.json.decode(message.value or b"", type=Result)
                        if result.status != "moved":
                            results[rows[message.key].popleft()] = result
    return [results[row] for row in range(len(articles))]
