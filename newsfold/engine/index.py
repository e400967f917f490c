"""The one engine behind Python, the commands and the web app."""

from newsfold.engine.articles import Articles
from newsfold.engine.corrections import Corrections
from newsfold.engine.front_page import FrontPage
from newsfold.engine.inquiries import Inquiries
from newsfold.engine.monitoring import Monitoring


class Index(Articles, FrontPage, Monitoring, Inquiries, Corrections):
    """A namespace of articles, with their copies, stories, topics and labels. `newsfold.open` gives one.

    It is safe to share between threads. Close it, or use it in a `with` block.
    """
