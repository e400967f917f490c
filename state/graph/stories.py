"""Merges stories and moves articles between them, for the story job. Editors' corrections come first."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from newsfold.state.graph.commit import Change, Conflict, StoryMerge, StoryMove, commit
from newsfold.state.graph.read import clusters_of, corrections_made
from newsfold.state.graph.records import TIME_DIGITS
from newsfold.state.graph.standing import all_standing
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script, chunks
from newsfold.stream.copies.forest import Forest

SIZES = Script("graph/lua/story_sizes.lua", writes=False)


class Regrouped(NamedTuple):
    merges: list[StoryMerge]
    moves: list[StoryMove]


def regroup(
    namespace: Namespace, now: int, merges: Sequence[StoryMerge] = (), moves: Sequence[StoryMove] = ()
) -> Regrouped:
    """Commit those that no editor has ruled out, merges first, and return them. Repeating it does no harm."""
    done = Regrouped([], [])
    for some_merges in chunks(merges):
        done.merges.extend(_commit_allowed(namespace, now, some_merges, ()).merges)
    for some_moves in chunks(moves):
        done.moves.extend(_commit_allowed(namespace, now, (), some_moves).moves)
    return done


def surviving_stories(namespace: Namespace, ids: Sequence[str]) -> list[str]:
    """The id that each story has now, after any merges."""
    if not (targets := namespace.read("redirects", ids, bytes.decode)):
        return list(ids)
    survivors = dict(zip(targets, surviving_stories(namespace, list(targets.values())), strict=True))
    return [survivors.get(id, id) for id in ids]


def story_sizes(namespace: Namespace, ids: Sequence[str]) -> list[int]:
    return [size for some in chunks(ids) for size in namespace.run(SIZES, some)]


def earliest_articles(namespace: Namespace, story: str, count: int) -> list[str]:
    places = namespace.client.zrangebylex(namespace.key("story-members"), f"[{story}\0", f"({story}\1", 0, count)
    return [place.partition(b"\0")[2][TIME_DIGITS:].decode() for place in places]


def _commit_allowed(
    namespace: Namespace, now: int, merges: Sequence[StoryMerge], moves: Sequence[StoryMove]
) -> Regrouped:
    while True:
        seen = corrections_made(namespace)
        allowed = Regrouped(_allowed_merges(namespace, merges), _allowed_moves(namespace, moves))
        with suppress(Conflict):
            commit(
                namespace, Change(now, corrections_seen=seen, story_merges=allowed.merges, story_moves=allowed.moves)
            )
            return allowed


def _allowed_merges(namespace: Namespace, merges: Sequence[StoryMerge]) -> list[StoryMerge]:
    """To move an article is to say that the story it left and the one it went to are different news."""
    moved = [made for made in all_standing(namespace) if made.action == "move"] if merges else []
    apart = [(made.origin, made.target) for made in moved if made.origin and made.target]
    if not apart:
        return list(merges)
    named = list({story for pair in (*apart, *merges) for story in pair})
    forest, allowed = Forest(), []
    for story, survivor in zip(named, surviving_stories(namespace, named), strict=True):
        forest.join(story, survivor)
    for merge in merges:
        ends = {forest.root(story) for story in merge}
        if not any(ends == {forest.root(origin), forest.root(target)} for origin, target in apart):
            forest.join(*merge)
            allowed.append(merge)
    return allowed


def _allowed_moves(namespace: Namespace, moves: Sequence[StoryMove]) -> list[StoryMove]:
    """An article that an editor has placed stays, as do those by which a correction names a story."""
    placed = [made for made in all_standing(namespace) if made.action in ("move", "merge-stories")] if moves else []
    if not placed:
        return list(moves)
    fixed = set(clusters_of(namespace, list({id for made in placed for id in made.named})).values())
    clusters = clusters_of(namespace, [move.article_id for move in moves])
    return [move for move in moves if move.article_id in clusters and clusters[move.article_id] not in fixed]
