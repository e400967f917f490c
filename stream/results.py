"""What newsfold says about an article."""

from typing import Literal

import msgspec

Status = Literal["new", "updated", "unchanged", "stale", "moved", "deleted", "rejected"]
Role = Literal["core", "border", "noise"]


class Answers(msgspec.Struct, array_like=True, gc=False):
    """What the models say about an article. Each is None until its model exists."""

    story_id: str | None = None
    topic_id: str | None = None
    label: str | None = None
    label_confidence: float | None = None
    language: str | None = None


class Result(msgspec.Struct, gc=False):
    """An article's place among the others. A deleted article has only `id`, `status` and `version`."""

    id: str
    status: Status
    cluster_id: str | None = None
    role: Role | None = None
    is_duplicate: bool = False
    shown_id: str | None = None
    original_id: str | None = None
    cluster_size: int = 0
    source_count: int = 0
    story_id: str | None = None
    topic_id: str | None = None
    label: str | None = None
    label_confidence: float | None = None
    language: str | None = None
    version: int | msgspec.UnsetType = msgspec.UNSET
    rejection: str | msgspec.UnsetType = msgspec.UNSET  # Why a record that was given in Python was `rejected`.
