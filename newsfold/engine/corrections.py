"""Editors' corrections. Each lasts, and a running service journals it, so that a rebuild has it too."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from newsfold.engine.store import Store
from newsfold.state.queries.pages import check_bounds
from newsfold.stream.articles.settings import MAX_LENGTHS
from newsfold.stream.clock import iso, now
from newsfold.stream.corrections import Action, Correction
from newsfold.stream.errors import UsageError
from newsfold.stream.results import Result

if TYPE_CHECKING:
    from newsfold.state.graph.standing import Standing
    from newsfold.state.namespace import Namespace


class MadeCorrection(msgspec.Struct):
    """A correction that is in force."""

    action: Action
    ids: list[str]  # Its articles. For a merge, one of each story.
    stories: list[str]  # For a merge or a move: the story that was left, and the one that was joined.
    label: str | None
    made_at: str


class Corrections(Store):
    """An unknown id raises `NotFound`, as does undoing what was not done."""

    def delete(self, ids: Iterable[str | int]) -> list[Result]:
        """Retract articles, and re-evaluate their clusters. Gives a result for each one that was stored."""
        from newsfold.consumers.corrections.apply import retract
        from newsfold.engine.records import id_list

        with self.pipeline("copies only") as pipeline:
            # A deletion covers its own millisecond, in which the caller may yet add the article again.
            deleted = retract(pipeline, list(dict.fromkeys(id_list(ids))), now() - 1)
            return _results(pipeline.namespace, *deleted)

    def separate(self, a: str | int, b: str | int, *, undo: bool = False) -> list[Result]:
        """Declare that two articles are not copies, whatever links them later. Gives their results."""
        return self._correct_pair("separate", str(a), str(b), undo)

    def join(self, a: str | int, b: str | int, *, undo: bool = False) -> list[Result]:
        """Declare that two articles are copies, which makes one cluster of theirs. Gives their results."""
        return self._correct_pair("join", str(a), str(b), undo)

    def merge_stories(self, a: str, b: str, *, undo: bool = False) -> str:
        """Make one story of two. Gives the id that survives or, with `undo`, the one that is a story again."""
        from newsfold.consumers.corrections.stories import merge_stories, unmerge_stories

        with self.writing() as namespace:
            return (unmerge_stories if undo else merge_stories)(namespace, a, b, now())

    def move(self, id: str | int, story_id: str | None = None, *, undo: bool = False) -> Result:
        """Move an article and its copies to another story or, with none, to one of their own."""
        from newsfold.consumers.corrections import making, stories

        with self.writing() as namespace:
            if undo:
                making.undo(namespace, "move", [str(id)], now())
            else:
                stories.move(namespace, str(id), story_id, now())
            return _results(namespace, str(id))[0]

    def label(self, id: str | int, label: str | None = None, *, undo: bool = False) -> Result:
        """Give an article a label, which holds whatever its records and the classifier say."""
        from newsfold.consumers.corrections import making

        label = (label or "").strip()
        if not (undo or 0 < len(label) <= MAX_LENGTHS["label"]):
            raise UsageError(f"give a label of 1 to {MAX_LENGTHS['label']} characters")
        with self.writing() as namespace:
            if undo:
                making.undo(namespace, "label", [str(id)], now())
            else:
                making.stored(namespace, str(id))
                making.make(namespace, Correction("label", [str(id)], now(), label=label))
            return _results(namespace, str(id))[0]

    def corrections(self, count: int | None = 100, offset: int = 0) -> list[MadeCorrection]:
        """Those that are in force, newest first. A `count` of None gives all."""
        from newsfold.state.graph.standing import newest_first

        check_bounds(count, offset)
        with self.connected() as namespace:
            page = itertools.islice(newest_first(namespace), offset, None if count is None else offset + count)
            return list(map(_as_made, page))

    def undo(self, made: MadeCorrection) -> None:
        """Take back one that `corrections` listed."""
        from newsfold.consumers.corrections.making import undo

        if made.action == "delete":
            raise UsageError("a deleted article is not kept: to bring it back, send it again")
        with self.writing() as namespace:
            undo(namespace, made.action, sorted(made.ids), now())

    def _correct_pair(self, action: Action, a: str, b: str, undo: bool) -> list[Result]:
        from newsfold.consumers.corrections import copies, making

        with self.writing() as namespace:
            if undo:
                making.undo(namespace, action, copies.pair(a, b), now())
            else:
                (copies.join if action == "join" else copies.separate)(namespace, a, b, now())
            return _results(namespace, a, b)


def _as_made(correction: "Standing") -> MadeCorrection:
    stories = [correction.origin, correction.target] if correction.origin and correction.target else []
    return MadeCorrection(correction.about, correction.ids, stories, correction.label, iso(correction.at))


def _results(namespace: "Namespace", *ids: str) -> list[Result]:
    from newsfold.state.queries.results import current_results

    return current_results(namespace, ids)
