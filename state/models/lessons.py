"""What the model job learns from: waiting lessons, and the sample of articles."""

from newsfold.state.models.waiting import MOST_BYTES, Waiting
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script

LESSONS_A_READ = 4  # A lesson may hold megabytes.
ARTICLES_A_READ = 400
PAGES_A_SCRIPT = 100

EXPIRE = Script("models/chunks.lua", "models/expire.lua")


def waiting_lessons(namespace: Namespace, most: int, most_bytes: int) -> dict[str, bytes]:
    """The oldest lessons by id, until about either limit is reached."""
    lessons, size, start = dict[str, bytes](), 0, "-"
    while len(lessons) < most and size < most_bytes:
        entries = namespace.client.xrange(namespace.key("lessons"), start, "+", LESSONS_A_READ)
        for name, fields in entries:
            lessons[name.decode()] = fields[b"data"]
            size, start = size + len(fields[b"data"]), f"({name.decode()}"
        if len(entries) < LESSONS_A_READ:
            break
    return lessons


def lesson_backlog(namespace: Namespace) -> int:
    """Batches whose lessons are not learned yet."""
    return int(namespace.client.xlen(namespace.key("lessons")))


def sample_pages(namespace: Namespace) -> list[bytes]:
    """Oldest first."""
    groups, articles = list[list[bytes]](), ARTICLES_A_READ
    for entry in namespace.client.lrange(namespace.key("models:sample"), 0, -1):
        if articles >= ARTICLES_A_READ:
            groups.append([])
            articles = 0
        _, count, chunk = entry.split()
        groups[-1].append(chunk)
        articles += int(count)
    return [page for group in groups for page in namespace.client.hmget(namespace.key("models:chunks"), group) if page]


def expire_models(namespace: Namespace, before: int) -> None:
    """Drop the word counts of the articles that arrived by this time, and the topics with the last of them."""
    while namespace.run(EXPIRE, [before, PAGES_A_SCRIPT]) == PAGES_A_SCRIPT:
        pass
    for model in MOST_BYTES:
        Waiting(namespace, model).expire(before)
