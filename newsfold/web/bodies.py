"""What is posted, read as articles with the server's input settings."""

from xxhash import xxh3_64_hexdigest

from newsfold.stream.articles.article import Article
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import NewsfoldError, UsageError

MOST_ARTICLES, MOST_CHARACTERS = 10_000, 64_000_000  # A compressed file may unpack to any size.
LONGEST_HEADLINE = 200  # Characters.


def posted_article(body: bytes, inputs: InputSettings) -> Article:
    """It may have the feed's field names or the usual ones. The reading that finds more of it holds."""
    from newsfold.stream.articles.decode import Decoder

    readings, rejections = [], []
    for settings in dict.fromkeys((inputs, _usual_names(inputs))):
        try:
            readings.append(Decoder(settings).decode(body, "check"))
        except Rejected as rejection:
            rejections.append(rejection)
    if not readings:
        raise rejections[0]
    return max(readings, key=lambda article: len(article.title) + len(article.text))


def posted_articles(body: bytes, inputs: InputSettings) -> list[Article | Rejected]:
    """One record in JSON, or a list. If one is posted alone and is no article, that is the answer."""
    if not body.strip():
        raise UsageError("post one article or a list, in JSON")
    # The name goes into the id of a record that has none, so it differs from one request to the next.
    articles = uploaded_articles(body, f"posted-{xxh3_64_hexdigest(body)}", inputs)
    match articles:
        case [Rejected() as only] if only.reason == "malformed" or not body.lstrip().startswith(b"["):
            raise only
    return articles


def uploaded_articles(content: bytes, name: str, inputs: InputSettings) -> list[Article | Rejected]:
    from newsfold.consumers.files.read import read_content

    articles: list[Article | Rejected] = []
    room = MOST_CHARACTERS
    try:
        for article in read_content(content, name, inputs):
            articles.append(article)
            room -= len(article.text) if isinstance(article, Article) else 0
            if len(articles) > MOST_ARTICLES or room < 0:
                raise UsageError(f"one request takes {MOST_ARTICLES:,} articles, and {MOST_CHARACTERS:,} characters")
    except NewsfoldError as error:
        raise UsageError(str(error)) from None
    return articles


def pasted_article(text: str, inputs: InputSettings) -> Article:
    """The first line is the headline, unless it is too long for one."""
    from newsfold.stream.articles.decode import Decoder

    first, _, rest = text.partition("\n")
    title, body = (first, rest) if len(first) <= LONGEST_HEADLINE else ("", text)
    return Decoder(_usual_names(inputs)).convert({"id": "pasted", "title": title, "text": body}, "pasted")


def _usual_names(inputs: InputSettings) -> InputSettings:
    return InputSettings(max_article_bytes=inputs.max_article_bytes)
