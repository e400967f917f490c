"""Gives arriving articles their stories, in a turn at the log."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.state.graph.stories import surviving_stories
from newsfold.state.namespace import Namespace
from newsfold.state.stories.keeping import set_story_terms
from newsfold.state.stories.log import StoryLog
from newsfold.stream.articles.article import Article
from newsfold.stream.stories.dates import set_days
from newsfold.stream.stories.meanings import meanings_of
from newsfold.stream.stories.moving import NARROWLY
from newsfold.stream.stories.naming import top_terms
from newsfold.stream.stories.notes import Notes
from newsfold.stream.stories.placing import REPEATED, Placements, place
from newsfold.stream.stories.profiles import Profiles, whole_words
from newsfold.stream.stories.steps import story_ids, story_numbers
from newsfold.stream.stories.window import BACKFILL, LIVE
from newsfold.stream.text.words import Terms

# A turn takes some milliseconds. This is how long a worker that dies in one holds up the others. One that overruns
# its turn asks for twice as long, so that it gets through in the end.
TURN_MILLISECONDS, LONGEST_TURN_MILLISECONDS = 1000, 32_000


class Incoming(NamedTuple):
    articles: Sequence[Article]
    terms: Terms
    profiles: Profiles
    learn: NDArray[np.bool_]  # The others are copies, and leave the story that they join as it was.
    encodings: NDArray[np.float32] | None  # Of those to learn from.
    now: int


def assign(namespace: Namespace, log: StoryLog, incoming: Incoming, threshold: float) -> list[str]:
    milliseconds = TURN_MILLISECONDS
    while True:
        log.take_turn(milliseconds)
        placed, notes = _place(namespace, log, incoming, threshold)
        if log.append(notes, incoming.now):
            break
        milliseconds = min(2 * milliseconds, LONGEST_TURN_MILLISECONDS)
    ids = story_ids(placed.steps["story"])
    set_story_terms(namespace, _new_terms(incoming, placed, ids), incoming.now)
    return ids


def _place(namespace: Namespace, log: StoryLog, incoming: Incoming, threshold: float) -> tuple[Placements, list[Notes]]:
    alone = incoming.profiles.steps.copy()
    homes = set_days(alone, [article.published_at for article in incoming.articles], log.windows, incoming.now)
    spellings = [alone["keywords"], *([whole_words(incoming.terms, incoming.profiles)] if log.has_format_1 else [])]
    windows = log.windows[LIVE], log.windows[BACKFILL]
    placed = place(windows, log.scratch, alone, spellings, homes, incoming.learn, threshold)

    # A story that was merged away lives on under the survivor's id, since its redirect will not last for ever.
    joined = np.unique(placed.steps["story"][placed.margins != 0])
    survivors = story_numbers(surviving_stories(namespace, story_ids(joined)))
    if renamed := dict(zip(joined[joined != survivors].tolist(), survivors[joined != survivors].tolist(), strict=True)):
        placed.steps["story"] = [renamed.get(story, story) for story in placed.steps["story"].tolist()]
        for lane, window in enumerate(windows):
            stories, slots = window.steps["story"], log.turn_slots(lane)
            stories[slots] = [renamed.get(story, story) for story in stories[slots].tolist()]
    alone["story"] = placed.steps["story"]
    return placed, [_notes(incoming, alone, placed, homes == lane) for lane in range(len(windows))]


def _notes(incoming: Incoming, alone: NDArray[np.void], placed: Placements, at_home: NDArray[np.bool_]) -> Notes:
    noted = at_home & incoming.learn & (placed.margins != REPEATED)
    narrow = np.flatnonzero(noted & (placed.margins > 0) & (placed.margins < NARROWLY))
    articles = alone[narrow]
    articles["behind"] = np.count_nonzero(noted) - noted.cumsum()[narrow]
    notes = Notes([incoming.articles[row].id for row in narrow.tolist()], articles.tobytes())
    if incoming.encodings is not None and noted.any():
        languages = [incoming.terms.languages[row] for row in np.flatnonzero(noted).tolist()]
        meanings = meanings_of(alone[noted], languages, incoming.encodings[noted[incoming.learn]])
        notes.meanings, notes.dimensions = meanings.tobytes(), incoming.encodings.shape[1]
    return notes


def _new_terms(incoming: Incoming, placed: Placements, ids: list[str]) -> dict[str, str]:
    """Each story that was joined, with its new top terms, if any."""
    # With an encoder, two stories of one article may merge, and nothing could name them then.
    joined = placed.margins > 0 if incoming.encodings is None else placed.margins != REPEATED
    if not joined.any():
        return {}
    # The terms are renewed each time that the story doubles. A story of copies alone needs some too.
    sizes = placed.steps["size"]
    renamed = np.flatnonzero(joined & ((sizes == 2) | incoming.learn & (sizes & sizes - 1 == 0)))
    terms = top_terms(incoming.terms, incoming.profiles, placed.steps, renamed)
    found = dict.fromkeys((ids[row] for row in np.flatnonzero(joined).tolist()), "")
    return found | dict(zip((ids[row] for row in renamed.tolist()), terms, strict=True))
