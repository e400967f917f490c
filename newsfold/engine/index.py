"""The one engine behind Python, the commands and the web app."""

from newsfold.engine.articles import Articles
from newsfold.engine.corrections import Corrections
from newsfold.engine.inquiries import Inquiries


class Index(Articles, Inquiries, Corrections):
    """A namespace of articles, with their copies, stories, topics and labels. `newsfold.open` gives one.

    It is safe to share between threads. Close it, or use it in a `with` block.
    """
