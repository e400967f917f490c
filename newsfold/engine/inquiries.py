"""Questions about copies. None of them stores anything."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from newsfold.engine.store import Store
from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.rejected import Rejected

if TYPE_CHECKING:
    from newsfold.consumers.copies.check import Check
    from newsfold.consumers.copies.explain import Explanation
    from newsfold.engine.records import Record

IS_DELETION = "the record is a deletion"


class Inquiries(Store):
    def check(self, record: "Record") -> "Check":
        """Which stored articles a record matches, the strongest first. Raises `Rejected` if it is no article."""
        from newsfold.stream.articles.decode import Decoder

        return self.check_article(Decoder(self.inputs).convert(record, "check"))

    def check_article(self, article: Article) -> "Check":
        """As `check`, for one that has been read already."""
        if isinstance(article, Deletion):
            raise Rejected("no_text", IS_DELETION)
        return self.check_articles([article])[0]

    def check_articles(self, articles: list[Article]) -> list["Check"]:
        """As `check_article`, for many. Deletions are left out."""
        from newsfold.consumers.copies.check import Check, check_articles
        from newsfold.state.layout import stored_layout

        articles = [article for article in articles if type(article) is not Deletion]
        with self.connected() as namespace:
            if not stored_layout(namespace):
                return [Check(article.id, []) for article in articles]
        with self.comparing() as pipeline:
            return check_articles(pipeline, articles)

    def explain(self, a: str | int, b: str | int) -> "Explanation":
        """Why two stored articles are or are not copies. Raises `NotFound` if either is not stored."""
        from newsfold.consumers.copies.explain import explain

        with self.connected() as namespace, ExitStack() as stack:
            return explain(namespace, str(a), str(b), lambda: stack.enter_context(self.comparing()))
