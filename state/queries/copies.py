"""Questions about clusters that only the catalog can answer."""

import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.articles import UNDATED
from newsfold.state.catalog.catalog import Catalog, highest
from newsfold.state.queries.articles import follow_redirects
from newsfold.state.queries.clusters import Report, reports
from newsfold.state.queries.pages import Page, next_offset

RECENT_ARTICLES = 50_000


def most_copied(catalog: Catalog) -> NDArray[np.intp]:
    """An article of each cluster that has several recent ones. The cluster with the most comes first."""
    recent = highest(catalog.articles.sequence, RECENT_ARTICLES)
    recent = recent[catalog.articles.copied[recent]]
    _, latest, counts = np.unique(catalog.articles.cluster[recent], return_index=True, return_counts=True)
    order = np.lexsort((latest, -counts))
    return recent[latest[order[counts[order] > 1]]]


def cluster_rows(catalog: Catalog, cluster_id: str) -> NDArray[np.intp]:
    """The articles of the cluster that has this id, or of the one that it was merged into."""
    return np.flatnonzero(catalog.articles.cluster == hash(follow_redirects(catalog.namespace, cluster_id)))


def earliest_of_each_cluster(catalog: Catalog, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """In order of publication, and the undated last."""
    published = catalog.articles.published[rows]
    rows = rows[np.lexsort((catalog.articles.sequence[rows], published, published == UNDATED))]
    return rows[np.sort(np.unique(catalog.articles.cluster[rows], return_index=True)[1])]


def report_page(catalog: Catalog, rows: NDArray[np.intp], limit: int, offset: int) -> Page[Report]:
    """The clusters of some of these articles."""
    found = reports(catalog.namespace, catalog.ids(rows[offset : offset + limit]))
    return Page(found, next_offset(len(rows), limit, offset))
