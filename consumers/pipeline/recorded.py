"""Keeps a namespace's settings with it, so that every command and program treats its articles alike."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import asdict

from newsfold.consumers.pipeline.settings import RECIPE, Recipe
from newsfold.state.layout import Layout, ensure_layout, remembered_file, stored_layout
from newsfold.state.namespace import Namespace
from newsfold.state.retention.retention import retention
from newsfold.stream.errors import UsageError
from newsfold.stream.settings import marked

FIXED = [name for group in RECIPE for name in marked(group, "stored") if name != "shards"]
FILES = ("dictionary", "stop_words", "judge")
REMEMBERED = ("strictness", "eps", *FILES)


def ensure_namespace(namespace: Namespace, recipe: Recipe) -> Layout:
    """Make the namespace, or check that the recipe fits it. Then record what the recipe changes."""
    made = stored_layout(namespace)
    settings = made.settings if made else {}
    whole = Recipe(**settings | recipe.given)
    values = whole.values | asdict(whole.copies.settled(settings))
    if (encoder := recipe.given.get("encoder")) and not settings.get("encoder"):
        from newsfold.stream.stories.encoder import load_encoder

        load_encoder(encoder)  # A name that is wrong must not be recorded.
    given = {name: recipe.given[name] for name in REMEMBERED if name in recipe.given}
    given |= {name: _content(given[name]) for name in FILES if name in given}
    layout = ensure_layout(namespace, {name: values[name] for name in FIXED}, recipe.keep.shards, given)
    retention(namespace, recipe.keep.retention)
    return layout


@contextmanager
def recorded_recipe(namespace: Namespace, layout: Layout, recipe: Recipe) -> Iterator[Recipe]:
    """The recipe, completed by the namespace. Its remembered files can be read until the block ends."""
    settings: dict[str, Any] = layout.remembered | recipe.given | layout.settings
    with ExitStack() as stack:
        for name in FILES:
            if name in layout.remembered and name not in recipe.given:
                del settings[name]
                if content := remembered_file(namespace, name):
                    settings[name] = Path(stack.enter_context(TemporaryDirectory(prefix="newsfold-")), name)
                    settings[name].write_bytes(content)
        yield Recipe(**settings)


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
