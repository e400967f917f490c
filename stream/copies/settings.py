"""Settings of copy detection."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from newsfold.stream.settings import Settings, about

Strictness = Literal["loose", "normal", "strict"]

DEFAULT_BANDS = 12
DEFAULT_MIN_PTS = {"text": 2, "keywords": 15}


class CopySettings(Settings, frozen=True, kw_only=True):
    strictness: Annotated[
        Strictness,
        about("How alike copies must be: strict makes fewer wrong merges, loose misses fewer copies."),
    ] = "normal"
    judge: Annotated[
        Path | None, about("A file with a model of your own that decides what is a copy. Default: the shipped one.")
    ] = None
    similarity: Annotated[
        Literal["text", "keywords"],
        about("What articles are compared by: their running text, or their top TF-IDF keywords.", stored=True),
    ] = "text"
    min_pts: Annotated[
        Annotated[int, Meta(ge=2)] | None,
        about("DBSCAN's density: an article and its copies. Default: 2, or 15 for keywords.", stored=True),
    ] = None
    eps: Annotated[
        float, about("With keywords: the least estimated Jaccard similarity that links two articles.", gt=0, le=1)
    ] = 0.045
    keywords: Annotated[
        int, about("With keywords: how many are taken from an article.", stored=True, ge=10, le=1000)
    ] = 100
    bands: Annotated[
        Annotated[int, Meta(ge=1, le=128)] | None,
        about(
            f"The most LSH buckets that a text joins. Default: the namespace's own, or {DEFAULT_BANDS}. "
            "Ignored with keywords.",
            stored=True,
        ),
    ] = None
    rows: Annotated[
        int,
        about("MinHash values in a band. More finds fewer pairs. Ignored with keywords.", stored=True, ge=1, le=16),
    ] = 1

    @property
    def density(self) -> int:
        """The `min_pts` in force."""
        return self.min_pts or DEFAULT_MIN_PTS[self.similarity]

    def settled(self, recorded: Mapping[str, Any]) -> "CopySettings":
        """With `min_pts` and `bands` filled in. `recorded` is the namespace's settings, and empty for a new one."""
        return replace(self, min_pts=self.density, bands=self.bands or recorded.get("bands") or DEFAULT_BANDS)
