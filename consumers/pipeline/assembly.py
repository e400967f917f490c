"""Builds a pipeline from settings. What a setting leaves out is never imported."""

from contextlib import nullcontext

from newsfold.consumers.pipeline.pipeline import Pipeline, Timer
from newsfold.consumers.pipeline.recorded import recorded_recipe
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.state.layout import Layout
from newsfold.state.namespace import Namespace
from newsfold.stream.copies.choice import choose_similarity


def build_pipeline(
    namespace: Namespace, layout: Layout, recipe: Recipe, timed: Timer = nullcontext, *, whole_input: bool = False
) -> Pipeline:
    with recorded_recipe(namespace, layout, recipe) as recipe:
        similarity, enricher = choose_similarity(recipe.copies, recipe.words, layout.made_in), None
        if not recipe.pipeline.copies_only:
            from newsfold.consumers.enrich.enricher import Enricher

            enricher = Enricher(namespace, recipe, whole_input=whole_input)
    return Pipeline(namespace, layout.shards, similarity, layout.density, enricher, timed)
