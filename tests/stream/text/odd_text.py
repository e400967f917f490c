"""Runs odd text through words, stories and keywords. A test starts it with numba's bounds checks on."""

import random
import sys

import numpy as np

from newsfold.state.connection import connect
from newsfold.state.namespace import Namespace
from newsfold.stream.articles.article import Article
from newsfold.stream.copies.keywords import KeywordSimilarity
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.stories.merging import Centroids, merges
from newsfold.stream.text.settings import WordSettings
from tests.events import Worker, report

PIECES = [*"a1.,  \0\u00ad\u0301ßﷺ一鿕鿖カーあกั𠀀\U0010ffff", "中华人民共和国", "B超", "3.5", "x" * 70]
DATES = [None, 0, -62_135_596_800_000, 253_402_300_799_000]


def main(url):
    draw = random.Random(0)
    every = "".join(chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000)
    texts = [every[start : start + 20_000] for start in range(0, len(every), 20_000)]
    texts += ["".join(draw.choices(PIECES, k=draw.randrange(40))) for _ in range(1500)]
    articles = [Article(str(number), "", text, draw.choice(DATES)) for number, text in enumerate(texts)]
    worker = Worker(Namespace(connect(url), "odd-text"), story_window=1000)
    assert worker.assign() == []
    assert all(worker.assign(*(Article(piece, piece) for piece in PIECES)))
    assert all(worker.assign(*articles, *(report(number // 3, number) for number in range(1500))))
    log = worker.stories._log
    for window in log.windows:
        parts = Centroids(window, log.scratch, 0, threshold=0.01)
        merges(parts, parts.stories, np.ones(len(parts.stories), bool))
    similarity = KeywordSimilarity(CopySettings(), WordSettings())
    bodies = similarity.sketch(articles[:200], 0).bodies
    assert len(similarity.judge(bodies, np.argwhere(np.ones((200, 200))))[0]) == 200**2


if __name__ == "__main__":
    main(sys.argv[1])
