"""What `demo` prints: the four answers, read back from the stored state."""

import difflib
from collections.abc import Iterator

from rich.console import Console
from rich.table import Table
from rich.text import Text

from newsfold.engine.index import Index
from newsfold.state.graph.read import read_records
from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import StoredArticle, stored_articles
from newsfold.state.queries.story_table import all_stories
from newsfold.state.queries.topics import topics

MOST_ROWS = 5  # Of each section, so that the tour stays short.
TERMS = 6

Row = tuple[str, Text]  # A short note, and what it is about.


def print_tour(index: Index, namespace: Namespace, ids: list[str]) -> None:
    console = Console(highlight=False, markup=False)
    articles = stored_articles(namespace, ids)
    shown = [article for article in articles if not article.is_duplicate]
    console.print(f"{len(articles)} articles in English and Chinese fold into {len(shown)} reports.", style="bold")
    console.print("The sample is fiction written by a language model: none of it happened.", style="dim")
    sections = {
        "Copies, folded under the article to show": _copies(articles, shown),
        "Look-alikes, kept apart": _look_alikes(index, shown),
        "Stories: reports of one event, whoever wrote them": _stories(namespace),
        "Topics: broad themes, found without labels": _topics(namespace),
        "Labels, learned from the articles that came with one": _labels(namespace, articles),
    }
    for heading, rows in sections.items():
        table = Table.grid(padding=(0, 1))
        table.add_column(justify="right", style="cyan", min_width=14, no_wrap=True)
        table.add_column(overflow="fold")
        for row in rows:
            table.add_row(*row)
        console.print(f"\n{heading}", style="bold")
        console.print(table)


def _copies(articles: list[StoredArticle], shown: list[StoredArticle]) -> Iterator[Row]:
    for report in sorted(shown, key=lambda article: -article.cluster_size)[:MOST_ROWS]:
        yield _outlet(report), Text(report.title)
        for copy in articles:
            if copy.is_duplicate and copy.cluster_id == report.cluster_id:
                yield _outlet(copy), Text(f"+ {copy.title}", "dim")


def _look_alikes(index: Index, shown: list[StoredArticle]) -> Iterator[Row]:
    """Reports whose headlines are nearly the same, and the reason that `explain` gives."""
    firsts: dict[str, StoredArticle] = {}
    told = set()
    for article in shown:
        alike = difflib.get_close_matches(article.title, firsts, 1)
        if not alike:
            firsts[article.title] = article
        elif (first := firsts[alike[0]]).id not in told:
            told.add(first.id)
            yield first.id, Text(first.title)
            yield article.id, Text(article.title)
            yield "", Text(f"({index.explain(first.id, article.id).reason})", "yellow")


def _stories(namespace: Namespace) -> Iterator[Row]:
    for story in list(all_stories(namespace))[:MOST_ROWS]:
        yield f"{story.reports} reports", Text(story.headline)


def _topics(namespace: Namespace) -> Iterator[Row]:
    for topic in topics(namespace, MOST_ROWS):
        yield f"{topic.size} articles", Text(", ".join(topic.top_terms[:TERMS]))


def _labels(namespace: Namespace, articles: list[StoredArticle]) -> Iterator[Row]:
    records = read_records(namespace, [article.id for article in articles])
    guessed = {article.label: article for article in articles if not records[article.id].content.label}
    for article in list(guessed.values())[:MOST_ROWS]:
        yield f"{article.label} {article.label_confidence:4.0%}", Text(article.title)


def _outlet(article: StoredArticle) -> str:
    return article.source.removesuffix(".example")
