"""What other programs put around an article: a database's change event, a search hit, or a response with many."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from newsfold.stream.articles.fields import find_places, listed
from newsfold.stream.articles.python_values import as_json
from newsfold.stream.articles.rejected import Rejected, quoted
from newsfold.stream.articles.values import parse_object

Record = Mapping[str, Any]

DELETED = "__deleted"
# A record that is an envelope, and yet has a title or a text, has an object or a list under one of these.
ENVELOPE_KEYS = frozenset({"payload", "before", "after", "_source", "fields"})
# Beside a title or a summary, only such an array makes a record a feed. Any other may hold related articles.
USUAL_ARRAYS = frozenset(
    {"items", "item", "entries", "entry", "articles", "results", "data", "docs", "hits", "posts", "news", "value"}
)
MOST_WRAPPINGS = 3  # Such as pages, of clusters, of articles.
LAST_BODY_RANK = 3  # Later ranks are summaries, which a feed has too.

_OPERATIONS = ("c", "r", "u", "d", "t")
_NEVER_ARTICLES = frozenset({"links", "tags", "authors", "categories", "errors", "warnings", "hubs", "feed", "schema"})
_DEEPEST_ARRAY = 4
_ITEMS_TRIED = 5


def unwrap(record: Record, mapped: Collection[str] = ()) -> tuple[Record, bool]:
    """The article's own fields, and whether it is deleted. The keys in `mapped` stay, for `--field` to follow.

    >>> unwrap({"schema": {}, "payload": {"op": "d", "before": {"id": 3}, "after": None}})
    ({'id': 3}, True)
    """
    row, deleted = record, False
    if "schema" in row and isinstance(row.get("payload"), Mapping):  # Kafka Connect's JSON
        row = row["payload"]
    if ("after" in row or "before" in row) and as_json(row.get("op")) in _OPERATIONS:  # Debezium
        deleted = row["op"] == "d"
        change = row.get("before" if deleted else "after")
        if isinstance(change, str):  # from MongoDB
            change = parse_object(change.encode(errors="replace"))
        if not isinstance(change, Mapping) and not deleted:
            raise Rejected("malformed", f"the change event has no row: its op is {quoted(row['op'])}")
        event = {**row, "after": change}
        record, row = event if row is record else {"payload": event}, change or {}
    elif "_index" in row and isinstance(row.get("_source"), Mapping) and "_source" not in mapped:  # Elasticsearch
        row = {"_id": row.get("_id"), **row["_source"]}
    elif "webTitle" in row and isinstance(row.get("fields"), Mapping):  # The Guardian
        row = {**row, "text": row["fields"].get("bodyText") or row["fields"].get("body")}
    if row is not record:
        row = {**row, **{key: record[key] for key in mapped if key in record and key not in row}}
    return row, deleted or str(as_json(row.get(DELETED))).lower() in ("true", "1", "1.0")


def find_array(record: Record, mapping: dict[str, str]) -> tuple[str, list[Any]] | None:
    """The array that holds a record's articles, and its path, unless the record is itself an article.

    >>> find_array({"status": "ok", "articles": {"page": 1, "results": [{"title": "Rain"}]}}, {})
    ('articles.results', [{'title': 'Rain'}])
    """
    places = find_places(tuple(map(str, record)), mapping)
    is_feed = "jsonfeed.org" in str(record.get("version"))
    if places.hold_an_article:
        if any(place.rank <= LAST_BODY_RANK for place in places.of.get("text", ())):
            return None
        record = {key: value for key, value in record.items() if key in USUAL_ARRAYS and isinstance(value, list)}
    arrays = dict(_arrays(record, "", _DEEPEST_ARRAY))
    full = [path for path, items in arrays.items() if _are_articles(items, mapping, _DEEPEST_ARRAY)]
    if len(full) > 1:
        raise Rejected("malformed", f"the articles could be in any of {listed(full)}; choose with --array NAME")
    empty = [path for path, items in arrays.items() if not items and path.rpartition(".")[2] in USUAL_ARRAYS]
    found = full or (empty if is_feed or not places.hold_an_article else [])
    return (found[0], arrays[found[0]]) if found else None


def _arrays(record: Record, path: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, value in record.items():
        if key in _NEVER_ARTICLES and (key != "feed" or isinstance(value, Mapping)):
            continue
        if isinstance(value, list):
            yield f"{path}{key}", value
        elif isinstance(value, Mapping) and depth:
            yield from _arrays(value, f"{path}{key}.", depth - 1)


def _are_articles(items: list[Any], mapping: dict[str, str], depth: int) -> bool:
    """Whether the items are articles, or groups of them."""
    for item in items[:_ITEMS_TRIED]:
        if isinstance(item, Mapping):
            keys = list(item)
            with suppress(Rejected):
                keys += unwrap(item)[0]
            if find_places(tuple(map(str, keys)), mapping).hold_an_article:
                return True
            if depth and any(_are_articles(inner, mapping, 0) for _, inner in _arrays(item, "", 0)):
                return True
    return False
