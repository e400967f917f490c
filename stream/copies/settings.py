"""Settings of copy detection."""

from typing import Annotated, Literal

from msgspec import Meta

from newsfold.stream.settings import Settings, about

Strictness = Literal["loose", "normal", "strict"]

DEFAULT_MIN_PTS = {"text": 2, "keywords": 15}


class CopySettings(Settings, frozen=True, kw_only=True):
    strictness: Annotated[
        Strictness,
        about("How alike copies must be: strict makes fewer wrong merges, loose misses fewer copies."),
    ] = "normal"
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
        int, about("LSH bands: the buckets that an article joins. Ignored with keywords.", stored=True, ge=1, le=128)
    ] = 16
    rows: Annotated[
        int,
        about("MinHash values in a band. More finds fewer pairs. Ignored with keywords.", stored=True, ge=1, le=16),
    ] = 1

    @property
    def density(self) -> int:
        """The `min_pts` in force."""
        return self.min_pts or DEFAULT_MIN_PTS[self.similarity]
