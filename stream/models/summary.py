"""How a topic is described to the user."""

import msgspec


class TopicSummary(msgspec.Struct, array_like=True, gc=False):
    id: str
    terms: list[str]  # Strongest first.
    article_ids: list[str]  # Most typical first. Some may have been deleted since.
    share: float  # Of the sample.
