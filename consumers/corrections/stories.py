"""An editor says that two stories are one, or that an article belongs to another."""

from xxhash import xxh3_64_hexdigest

from newsfold.consumers.corrections.making import make, stored, undo
from newsfold.state.graph.read import clusters_of
from newsfold.state.graph.standing import all_standing
from newsfold.state.graph.stories import earliest_articles, story_sizes, surviving_stories
from newsfold.state.namespace import Namespace
from newsfold.stream.corrections import Correction
from newsfold.stream.errors import NotFound, UsageError

NAMING_ARTICLES = 7  # A rebuild takes the story that has most of them, as some may be gone or elsewhere.
SOUGHT_AMONG = 200


def merge_stories(namespace: Namespace, a: str, b: str, now: int) -> str:
    """Returns the id that survives: the larger story's, or else the first's."""
    a, b = _existing(namespace, a), _existing(namespace, b)
    if a == b:
        raise UsageError("name two different stories: these are one already")
    ours, theirs = story_sizes(namespace, [a, b])
    survivor, merged = (a, b) if ours >= theirs else (b, a)
    into, among = (
        _naming(namespace, story) or earliest_articles(namespace, story, NAMING_ARTICLES)
        for story in (survivor, merged)
    )
    make(namespace, Correction("merge-stories", sorted((into[0], among[0])), now, among=among, into=into))
    return survivor


def unmerge_stories(namespace: Namespace, a: str, b: str, now: int) -> str:
    """Returns the id that is a story again."""
    for made in all_standing(namespace):
        if made.action == "merge-stories" and made.origin and {made.origin, made.target} == {a, b}:
            undo(namespace, "merge-stories", made.ids, now)
            return made.origin
    raise NotFound(f"no editor has merged the stories {a!r} and {b!r}")


def move(namespace: Namespace, id: str, story: str | None, now: int) -> None:
    """With no story, the article gets one of its own."""
    [record] = stored(namespace, id)
    if not record.story:
        raise UsageError(f"{id!r} was stored with --copies-only, so it has no story")
    target = _existing(namespace, story) if story else "s" + xxh3_64_hexdigest(f"{id} {now}".encode())
    into = _naming(namespace, target, record.cluster)
    for copy, cluster in _moved(namespace).items():
        if cluster == record.cluster and copy != id:  # Copies share one story, so the later word holds.
            undo(namespace, "move", [copy], now)
    make(namespace, Correction("move", [id], now, into=into, new_story=None if into else target))


def _existing(namespace: Namespace, story: str) -> str:
    [survivor] = surviving_stories(namespace, [story])
    if story_sizes(namespace, [survivor]) == [0]:
        raise NotFound(f"no story has the id {story!r}")
    return survivor


def _naming(namespace: Namespace, story: str, other_than: str = "") -> list[str]:
    """Articles of different clusters that came to be in a story by themselves, as they will again in a rebuild."""
    unfit = {other_than, *_moved(namespace).values()}
    by_cluster: dict[str, str] = {}
    for id, cluster in clusters_of(namespace, earliest_articles(namespace, story, SOUGHT_AMONG)).items():
        if cluster not in unfit:
            by_cluster.setdefault(cluster, id)
    return list(by_cluster.values())[:: max(1, len(by_cluster) // NAMING_ARTICLES)][:NAMING_ARTICLES]


def _moved(namespace: Namespace) -> dict[str, str]:
    """The cluster of each article that an editor has moved."""
    return clusters_of(namespace, [made.ids[0] for made in all_standing(namespace) if made.action == "move"])
