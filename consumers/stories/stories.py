"""All story work, as the pipeline and the jobs see it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from newsfold.consumers.stories.assigning import Incoming, assign
from newsfold.consumers.stories.profiling import Profiler
from newsfold.consumers.stories.regrouping import Regrouper
from newsfold.state.lease import Lease
from newsfold.state.namespace import Namespace
from newsfold.state.stories.keeping import log_prefix
from newsfold.state.stories.log import StoryLog
from newsfold.stream.articles.article import Article
from newsfold.stream.stories.encoder import encode
from newsfold.stream.stories.settings import StorySettings
from newsfold.stream.text.languages import language_of
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.words import Segmenter, Terms

ARTICLES_PER_TURN = 1000  # No more than the smallest window.


class Stories:
    def __init__(self, namespace: Namespace, words: WordSettings, settings: StorySettings) -> None:
        self._namespace, self._settings, self._prefix = namespace, settings, log_prefix(namespace)
        self._segmenter = Segmenter(words)
        self._profiler = Profiler(namespace.client, self._prefix)
        self._log = self._new_log()
        self._lease = Lease(namespace, "stories")
        self._background: Regrouper | None = None

    def read(self, articles: Sequence[Article]) -> Terms:
        """The articles' words and languages. It needs no Redis, and any thread may call it."""
        return replace(self._segmenter.read(articles), languages=[language_of(article) for article in articles])

    def assign(
        self, terms: Terms, articles: Sequence[Article], learn: NDArray[np.bool_], now: int
    ) -> tuple[list[str], "csr_array[np.float32]"]:
        """Each article's story id, and what `weigh` gives. Those that are not to `learn` from are known copies."""
        if len(articles) > ARTICLES_PER_TURN:
            half = len(articles) // 2
            rows = np.arange(len(articles))
            parts = [
                self.assign(terms.take(rows[part]), articles[part], learn[part], now)
                for part in (slice(half), slice(half, None))
            ]
            return parts[0][0] + parts[1][0], vstack([parts[0][1], parts[1][1]], format="csr")
        originals = [article for article, is_original in zip(articles, learn, strict=True) if is_original]
        encodings = encode(self._settings.encoder, originals) if self._settings.encoder and originals else None
        profiles, vectors = self._profiler.profile(terms, articles, learn)
        incoming = Incoming(articles, terms, profiles, learn, encodings, now)
        return assign(self._namespace, self._log, incoming, float(self._settings.story_threshold)), vectors

    def weigh(self, terms: Terms) -> "csr_array[np.float32]":
        """Unit rows of TF-IDF within each article's language, with the entries of `terms.counts`."""
        return self._profiler.vectors(terms)

    def merge(self, now: int) -> int:
        """The periodic pass, for a thread beside `assign`. Returns how many stories it merged away.

        Of all the workers that call it, one does the work. It has a copy of the log to itself, so no batch waits.
        """
        if not self._lease.hold():
            self._background = None
            return 0
        self._background = self._background or self._new_regrouper(self._new_log())
        return self._background.run(now, last=False)

    def finish(self, now: int) -> int:
        """The same pass, from the thread that assigns, once its batches are committed: for the end of a file."""
        self._profiler.share_all()
        return self._new_regrouper(self._log).run(now, last=True)

    def release(self) -> None:
        """Let another worker take over the periodic pass."""
        self._lease.release()

    def _new_log(self) -> StoryLog:
        return StoryLog(self._namespace.client, self._prefix, self._settings.story_window)

    def _new_regrouper(self, log: StoryLog) -> Regrouper:
        return Regrouper(self._namespace, log, float(self._settings.story_threshold))
