"""Names an article's text, and tells an exact reprint from one that only has the same words."""

from xxhash import xxh3_64_digest, xxh3_64_intdigest

from newsfold.state.graph.commit import Link
from newsfold.stream.articles.article import Article

FULL, NEARLY_FULL = "ff", "fe"  # Strengths, with which evidence starts.


def ref_of(article: Article, id: str) -> bytes:
    """Names this id with the article's title and text."""
    return xxh3_64_digest(article.text.encode(), xxh3_64_intdigest(f"{len(id)} {id}{article.title}".encode()))


def favour_reprinted(article: Article, links: list[Link]) -> None:
    """An editor may separate two that differ only in case or quotes. A reprint of one must then go with that one."""
    full = [place for place, link in enumerate(links) if link.evidence.startswith(FULL)]
    if len(full) < 2:
        return
    inexact = [place for place in full if ref_of(article, links[place].other).hex() != links[place].other_ref]
    if len(inexact) == len(full):
        return
    for place in inexact:
        links[place] = links[place]._replace(evidence=NEARLY_FULL + links[place].evidence[len(FULL) :])
