"""Turns a batch's words into profiles, learning from them how common each word is."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.state.connection import Client
from newsfold.state.stories.frequencies import Frequencies
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.sources import source_key
from newsfold.stream.stories.profiles import Profiles, fingerprints, profiles
from newsfold.stream.stories.stems import Stems, stems_of
from newsfold.stream.stories.usage import LANGUAGE_MEMORY, SOURCE_MEMORY, Groups
from newsfold.stream.stories.weighing import Weights, weigh
from newsfold.stream.text.tfidf import unit_rows
from newsfold.stream.text.words import FEATURES, Terms

REMEMBERED_BATCHES = 16  # A batch that is tried again comes well within so many.


class Profiler:
    def __init__(self, client: Client, prefix: str) -> None:
        self._languages = Frequencies(client, prefix, "languages", LANGUAGE_MEMORY)
        self._sources = Frequencies(client, prefix, "sources", SOURCE_MEMORY)
        self._counted = deque[set[int]](maxlen=REMEMBERED_BATCHES)

    def profile(
        self, terms: Terms, articles: Sequence[Article], learn: NDArray[np.bool_]
    ) -> tuple[Profiles, "csr_array[np.float32]"]:
        """Count the articles marked in `learn`, each once. Also gives what `vectors` does."""
        stems, names = stems_of(terms), fingerprints(articles)
        keys = {source: source_key(source) for source in {article.source for article in articles}}
        sources = [keys[article.source] for article in articles]
        new = set(names[learn].tolist()).difference(*self._counted)
        is_new = np.array([name in new for name in names.tolist()], np.bool_)
        weights = self._weigh(terms, stems, sources, is_new & learn)
        self._counted.append(new)
        for frequencies in (self._languages, self._sources):
            frequencies.share_due()
        return profiles(terms, stems, weights, names, sources), _vectors(terms, stems, weights)

    def vectors(self, terms: Terms) -> "csr_array[np.float32]":
        """Unit rows of TF-IDF within each language, with the entries of `terms.counts`. Late words weigh nothing."""
        stems, size = stems_of(terms), len(terms.languages)
        return _vectors(terms, stems, self._weigh(terms, stems, [""] * size, np.zeros(size, np.bool_)))

    def share_all(self) -> None:
        for frequencies in (self._languages, self._sources):
            frequencies.share_all()

    def _weigh(self, terms: Terms, stems: Stems, sources: list[str], learn: NDArray[np.bool_]) -> Weights:
        by_language = Groups(stems, [language or "" for language in terms.languages])
        by_source = Groups(stems, [f"{one} {source}" for one, source in zip(terms.languages, sources, strict=True)])
        tables = self._languages.table, self._sources.table  # Loading may fail, so it comes before any counting.
        if count := int(np.count_nonzero(learn)):
            self._languages.count(by_language.cells(learn), count)
            self._sources.count(by_source.cells(learn), count)
        in_language, in_source = by_language.usage(tables[0]), by_source.usage(tables[1])
        # Articles without a source may come from any, so they have no habits beside the others.
        np.copyto(in_source.group, in_language.group, where=np.array([not source for source in sources], np.bool_))
        return weigh(stems, terms.languages, in_language, in_source)


def _vectors(terms: Terms, stems: Stems, weights: Weights) -> "csr_array[np.float32]":
    counts = terms.counts
    plain = np.full(counts.nnz + 1, np.finfo(np.float32).eps, np.float32)  # Pairs go to the last place.
    plain[stems.entries] = weights.plain
    return unit_rows(plain[:-1], counts.indices, counts.indptr, FEATURES)
