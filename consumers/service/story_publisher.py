"""Publishes each story that has changed, at least once, keyed by its id."""

import msgspec

from newsfold.consumers import metrics
from newsfold.consumers.kafka.broker import Sender
from newsfold.state.graph.story_changes import StoryChanges
from newsfold.state.lease import Lease
from newsfold.state.namespace import Namespace
from newsfold.state.queries.stories import describe_stories

READER = "stories-topic"
AT_ONCE = 500


class StoryPublisher:
    """One worker at a time does it, so that a story's last message is its latest state."""

    def __init__(self, namespace: Namespace, sender: Sender, topic: str) -> None:
        self._namespace, self._sender, self._topic = namespace, sender, topic
        self._changes, self.lease = StoryChanges(namespace, READER), Lease(namespace, READER)

    def step(self) -> bool:
        """True if more are waiting. A story that was merged away or has lost its last article gets a tombstone."""
        if not (self.lease.hold() and (taken := self._changes.take(AT_ONCE))):
            return False
        token = self.lease.token
        stories = {story.story_id: story for story in describe_stories(self._namespace, list(taken))}
        for id in taken:
            self._sender.send(self._topic, id.encode(), msgspec.json.encode(stories[id]) if id in stories else None)
        self._sender.flush()
        metrics.STORIES_PUBLISHED.inc(len(taken))
        if self.lease.hold() and self.lease.token == token:
            self._changes.done(taken)
        else:  # These may have landed after another worker's newer ones.
            self._changes.mark(list(taken))
        return len(taken) == AT_ONCE


def stop_following(namespace: Namespace) -> None:
    """Or the changes would pile up for a topic that is no longer wanted."""
    StoryChanges(namespace, READER).close()
