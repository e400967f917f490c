"""All story work, as the pipeline and the jobs see it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.state.namespace import Namespace
from newsfold.state.stories import log
from newsfold.state.stories.frequencies import Frequencies
from newsfold.stream.articles.article import Article
from newsfold.stream.stories.settings import StorySettings
from newsfold.stream.text.languages import language_of
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.words import Segmenter, Terms


class Stories:
    def __init__(self, namespace: Namespace, words: WordSettings, settings: StorySettings) -> None:
        self._segmenter = Segmenter(words)
        self._frequencies = Frequencies(namespace)
        self._log = log.Stories(namespace, settings)

    def read(self, articles: Sequence[Article]) -> Terms:
        """The articles' words and languages. It needs no Redis, and any thread may call it."""
        return replace(self._segmenter.read(articles), languages=[language_of(article) for article in articles])

    def assign(
        self, terms: Terms, articles: Sequence[Article], learn: NDArray[np.bool_], now: int
    ) -> tuple[list[str | None], "csr_array[np.float32]"]:
        """Each article's story id, and its unit TF-IDF row, with the entries of `terms.counts`."""
        vectors = self._frequencies.weigh(terms, learn)
        return self._log.assign(terms, vectors, articles, learn, now), vectors

    def weigh(self, terms: Terms) -> "csr_array[np.float32]":
        """The same rows, with nothing learned or assigned."""
        return self._frequencies.weigh(terms, np.zeros(terms.counts.shape[0], np.bool_))

    def release(self) -> None:
        """Let another worker take over the periodic pass."""

    def merge(self, now: int) -> None:
        """The periodic pass, for a thread beside `assign`. Of all the workers that call it, one does the work."""

    def finish(self, now: int) -> None:
        """The same pass, at once, from the thread that assigns: for the end of a file."""
