"""Picks the way to compare articles. The other way is never imported."""

from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.copies.similarity import Similarity
from newsfold.stream.text.settings import WordSettings


def choose_similarity(settings: CopySettings, words: WordSettings, made_in: int) -> Similarity:
    """`made_in` is the format that the namespace was made in, which decides its bucket keys."""
    if settings.similarity == "keywords":
        from newsfold.stream.copies.keywords import KeywordSimilarity

        return KeywordSimilarity(settings, words)
    from newsfold.stream.copies.text import TextSimilarity

    return TextSimilarity(settings, made_in)
