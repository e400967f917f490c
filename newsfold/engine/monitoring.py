"""Finding articles, and who ran them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from newsfold.engine.catalogued import Catalogued
from newsfold.engine.inquiries import IS_DELETION, Inquiries
from newsfold.state.queries.pages import Page, check_bounds
from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NotFound

if TYPE_CHECKING:
    from newsfold.engine.records import Record
    from newsfold.state.queries.clusters import Cluster, Report
    from newsfold.state.queries.pickups import Pickup
    from newsfold.state.queries.search import Hits, Named

CHECKED_AT_ONCE = 250  # Other comparisons get their turn in between.


class Monitoring(Catalogued, Inquiries):
    def search(self, q: str, *, story: str | None = None, limit: int = 20, offset: int = 0) -> "Hits":
        """The articles whose headlines hold every word, counted and grouped by story. A whole id or URL finds that."""
        from newsfold.state.queries.search import search

        check_bounds(limit, offset)
        with self.catalog() as catalog:
            return search(catalog, q, limit, offset, story or "")

    def named(self, q: str) -> "Named | None":
        """The article or story that a whole id or a URL names. A cluster's id names one of its articles."""
        from newsfold.state.queries.search import find_named

        with self.catalog() as catalog:
            return find_named(catalog, q)[0]

    def pickups(self, records: "Iterable[Record]") -> list["Pickup"]:
        """A pickup report: a row for every stored copy of each record. It stores nothing."""
        from newsfold.engine.records import Records
        from newsfold.stream.articles.decode import Decoder

        articles = list(Records(records, Decoder(self.inputs), "record").each())
        return [row for rows in self.pickups_of(articles) for row in rows]

    def pickups_of(self, articles: Sequence[Article | Rejected]) -> Iterator[list["Pickup"]]:
        """As `pickups`, for records that have been read already: the rows of each in turn."""
        from newsfold.state.queries.pickups import Pickup, pickup_rows, who_ran
        from newsfold.state.scripts import chunks

        for some in chunks(articles, CHECKED_AT_ONCE):
            checks = self.check_articles([article for article in some if isinstance(article, Article)])
            with self.connected() as namespace:
                matches = [{m.id: m.relation for m in check.matches if m.relation != "apart"} for check in checks]
                found = iter(list(who_ran(namespace, matches)))
            for article in some:
                if isinstance(article, Rejected):
                    yield [Pickup("", "", rejection=str(article))]
                elif isinstance(article, Deletion):
                    yield [Pickup(article.id, "", rejection=IS_DELETION)]
                else:
                    yield pickup_rows(article.id, article.title, next(found))

    def copies_of(self, id: str | int, *, limit: int = 50, offset: int = 0) -> "Cluster":
        """A stored article's cluster, with its sources and members in order of publication. Raises `NotFound`."""
        from newsfold.state.queries.clusters import cluster

        check_bounds(limit, offset)
        with self.connected() as namespace:
            return cluster(namespace, str(id), limit, offset)

    def copies_in(self, cluster_id: str, *, limit: int = 50, offset: int = 0) -> "Cluster":
        """As `copies_of`, by cluster id. The id of one that was merged gives the cluster that it went into."""
        from newsfold.state.queries.articles import follow_redirects, member_ids
        from newsfold.state.queries.clusters import CLUSTER_ID
        from newsfold.state.queries.copies import cluster_rows

        if not CLUSTER_ID.fullmatch(cluster_id):
            raise NotFound(f"{cluster_id!r} is not a cluster id")
        with self.connected() as namespace:
            ids = member_ids(namespace, follow_redirects(namespace, cluster_id), 1)
        if not ids:  # A cluster of one is stored nowhere but on its article.
            with self.catalog() as catalog:
                ids = catalog.ids(cluster_rows(catalog, cluster_id)[:1])
        if not ids:
            raise NotFound(f"no cluster has the id {cluster_id!r}")
        return self.copies_of(ids[0], limit=limit, offset=offset)

    def most_copied(self, *, limit: int = 20, offset: int = 0) -> "Page[Report]":
        """The clusters with the most copies among recent articles."""
        from newsfold.state.queries.copies import most_copied, report_page

        check_bounds(limit, offset)
        with self.catalog() as catalog:
            return report_page(catalog, most_copied(catalog), limit, offset)
