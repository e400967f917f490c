"""Which of a record's keys holds which field of an article."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from newsfold.stream.articles.date_columns import may_be_publication, says_publication
from newsfold.stream.articles.names import FIELDS, bare, meaning
from newsfold.stream.articles.rejected import quoted
from newsfold.stream.errors import UsageError

KAFKA_KEY = "@key"
MISSING: Any = object()
UNNAMED = 100  # The rank of a key that was chosen for its values alone.

_RIVAL_RANKS = (0, 1)
_LISTED_KEYS = 30


class Place(NamedTuple):
    """Where a field may be."""

    rank: int
    order: int
    path: tuple[str, ...]


class Places(NamedTuple):
    """Where the fields are, in records that have a given set of keys."""

    of: dict[str, list[Place]]  # best first
    decisive: set[str]  # keys without which other keys would be read too

    def key(self, field: str) -> str:
        return self.of[field][0].path[0]

    @property
    def rivals(self) -> list[str]:
        """The keys with an equal claim to be the text, such as `body` and `content`. There is no guessing between."""
        places = self.of.get("text", [])
        best = sorted(place.path[0] for place in places if place.rank == places[0].rank in _RIVAL_RANKS)
        return best if len(best) > 1 else []

    @property
    def hold_an_article(self) -> bool:
        return "title" in self.of or "text" in self.of


def parse_mapping(specs: Iterable[str]) -> dict[str, str]:
    """Read the values of `--field`."""
    mapping = {}
    for spec in specs:
        field, equals, path = (part.strip() for part in spec.partition("="))
        if not equals or field not in FIELDS:
            raise UsageError(f"--field {quoted(spec)}: write FIELD=PATH, where FIELD is one of {', '.join(FIELDS)}")
        mapping[field] = path
    return mapping


def find_places(keys: Sequence[str], mapping: dict[str, str], dated: Collection[str] = ()) -> Places:
    """Place the mapped fields, then the others by their usual names. The keys in `dated` are known to hold dates.

    >>> places = find_places([" Headline", "doc", "when"], {"text": "doc.body"}, dated=["when"])
    >>> {field: best.path for field, [best] in places.of.items()}
    {'text': ('doc', 'body'), 'title': (' Headline',), 'published_at': ('when',)}
    """
    places = Places({}, set())
    for field, path in mapping.items():
        if paths := _mapped(keys, path):
            places.of[field] = [Place(rank - len(paths), 0, path) for rank, path in enumerate(paths)]
    taken = set(map(places.key, places.of))
    meanings = {key: meaning(key) for key in keys if key not in taken}
    claims = [(means, key) for key, means in meanings.items() if means and means.field not in mapping]
    for weak in (False, True):
        firm = {field: places.key(field) for field in places.of}
        for means, key in sorted(claim for claim in claims if bool(claim[0].unless) == weak):
            if stronger := [firm[field] for field in means.unless if field in firm]:
                places.decisive.add(stronger[0])
            else:
                places.of.setdefault(means.field, []).append(Place(means.rank, means.order, (key,)))
    if "id" not in mapping:
        _settle_id(places)
    if "published_at" not in mapping:
        _settle_date(places, [key for key in meanings if key in dated and not meanings[key]])
    return places


def _settle_id(places: Places) -> None:
    """An id comes from the best key or from none, so that it does not depend on which cells are empty."""
    ids = places.of.pop("id", [])
    best = [place for place in ids if place.rank == ids[0].rank]
    if len(best) == 1:
        places.of["id"] = best
    if len(ids) > 1:
        places.decisive.update(place.path[0] for place in best)


def _settle_date(places: Places, dated: list[str]) -> None:
    """Failing a usual name, take the one key that holds dates, or the one of them that speaks of publishing."""
    dated = list(filter(may_be_publication, dated))
    plain = list(filter(says_publication, dated)) or dated
    if "published_at" in places.of:
        places.decisive.update([places.key("published_at")] if dated else ())
        return
    if len(plain) == 1:
        places.of["published_at"] = [Place(UNNAMED, 0, (plain[0],))]
    places.decisive.update(plain if len(dated) > 1 else ())


def _mapped(keys: Sequence[str], path: str) -> list[tuple[str, ...]]:
    """What a `--field` path may mean: a key of that very name, a path of keys, or a key spelled much like it."""
    if path in ("", KAFKA_KEY):
        return []
    steps = tuple(path.split("."))
    paths = [option for option in ((path,), steps) if option[0] in keys]
    return list(dict.fromkeys(paths + [(key,) for key in keys if bare(key) == bare(path) != ""]))


def follow(value: Any, path: Sequence[str]) -> Any:
    """What a path leads to, or MISSING. A number picks from a list."""
    for step in path:
        if isinstance(value, list | tuple):
            value = {str(place): item for place, item in enumerate(value)}
        if not isinstance(value, Mapping):
            return MISSING
        value = value.get(step, MISSING)
    return value


def listed(keys: Iterable[str]) -> str:
    """Key names, for a message."""
    names = list(keys)
    return ", ".join(map(quoted, names[:_LISTED_KEYS])) + (", …" if len(names) > _LISTED_KEYS else "") or "none"
