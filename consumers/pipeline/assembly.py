"""Builds a pipeline from settings. What a setting leaves out is never imported."""

from contextlib import nullcontext

import msgspec

from newsfold.consumers.pipeline.pipeline import Pipeline, Timer
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.state.layout import Layout, ensure_layout, existing_layout
from newsfold.state.namespace import Namespace
from newsfold.state.retention.retention import retention
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.copies.similarity import Similarity
from newsfold.stream.settings import marked
from newsfold.stream.text.settings import WordSettings


def ensure_namespace(namespace: Namespace, recipe: Recipe) -> Layout:
    """Make the namespace, or check that the recipe fits it."""
    fixed = {name: getattr(recipe.copies, name) for name in marked(CopySettings, "stored")}
    layout = ensure_layout(namespace, fixed | {"min_pts": recipe.copies.density}, recipe.keep.shards)
    retention(namespace, recipe.keep.retention)
    return layout


def open_pipeline(namespace: Namespace, recipe: Recipe, timed: Timer = nullcontext) -> Pipeline:
    layout = ensure_namespace(namespace, recipe)
    similarity, enricher = _similarity(recipe.copies, recipe.words), None
    if not recipe.pipeline.copies_only:
        from newsfold.consumers.enrich import Enricher

        enricher = Enricher(namespace, recipe.words, recipe.stories, recipe.models)
    return Pipeline(namespace, layout.shards, similarity, recipe.copies.density, enricher, timed)


def stored_pipeline(namespace: Namespace, copies: CopySettings, words: WordSettings) -> Pipeline:
    """For commands on a namespace that exists: copies only, and with the settings that it was made with."""
    layout = existing_layout(namespace)
    copies = msgspec.structs.replace(copies, **layout.settings)
    return Pipeline(namespace, layout.shards, _similarity(copies, words), copies.density)


def _similarity(copies: CopySettings, words: WordSettings) -> Similarity:
    if copies.similarity == "keywords":
        from newsfold.stream.copies.keywords import KeywordSimilarity

        return KeywordSimilarity(copies, words)
    from newsfold.stream.copies.text import TextSimilarity

    return TextSimilarity(copies)
