"""`--similarity keywords`: articles are alike as far as their top TF-IDF keywords overlap."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.articles.article import Article
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.copies.similarity import Sketches, Verdicts
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import scramble
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.tfidf import tf_idf
from newsfold.stream.text.weights import FrequencyTable
from newsfold.stream.text.words import FEATURES, Segmenter

FEWEST_KEYWORDS = 10  # An article with fewer links to nothing.
# A word in one article of 20 is as good a keyword as any rarer one, and is likelier to be shared, so it wins a tie.
# Without this cap, a long article's keywords are words that no other article holds.
RARE_ENOUGH, TIE_BREAK = 3, 0.001
REMEMBERED = 100_000  # Articles: more than can be under way when a worker goes back to its last offset.
BANDS = 96  # Of one MinHash value each: two sets with a Jaccard similarity of 0.045 share one 99 times in 100.


class KeywordSimilarity:
    """MinHash finds the candidates. The sketch is the set of hashed keywords, which is no larger than a signature.

    >>> similarity = KeywordSimilarity(CopySettings(similarity="keywords"), WordSettings())
    >>> texts = [" ".join(f"w{n}" for n in range(start, start + 30)) for start in (0, 15)]
    >>> sketches = similarity.sketch([Article(text, text) for text in texts], [0, 0])
    >>> similarity.judge(sketches.bodies, np.array([[1, 0]])).evidence.tolist()  # 15 of 45, in 255ths, and linked.
    [[85, 1]]
    """

    repeatable = False  # Keywords depend on the articles seen before.
    hides = False

    def __init__(self, settings: CopySettings, words: WordSettings) -> None:
        self._settings = settings
        self._segmenter = Segmenter(words)
        self._frequencies = FrequencyTable()
        self._counted: OrderedDict[int, None] = OrderedDict()

    @property
    def depth(self) -> int:
        return 2 * self._settings.density

    def sketch(self, articles: Sequence[Article], received: Sequence[int], *, learn: bool = True) -> Sketches:
        terms = self._segmenter.read(articles)
        if learn:
            self._frequencies.learn(terms, np.array([self._is_new(article) for article in articles], np.bool_))
        counts, rarity = terms.counts, self._frequencies.rarity(terms)
        weights = tf_idf(counts.data, np.minimum(rarity, RARE_ENOUGH) - TIE_BREAK * rarity)
        initials = terms.text[terms.mentions["start"]]
        is_word = (initials < ord("0")) | (initials > ord("9"))
        bands, bodies = np.zeros((len(articles), BANDS), np.int64), []
        for row in range(len(articles)):
            entries = counts.indptr[row] + np.flatnonzero(is_word[counts.indptr[row] : counts.indptr[row + 1]])
            wanted = self._settings.keywords if len(entries) >= FEWEST_KEYWORDS else 0
            keywords = counts.indices[entries[np.argsort(-weights[entries], kind="stable")[:wanted]]]
            _minhash(keywords, bands[row])
            bodies.append(keywords.astype("<i4").tobytes())
        return Sketches(bands.view(np.uint64), bodies)

    def judge(self, bodies: Sequence[bytes], pairs: NDArray[np.int64], *, explaining: bool = True) -> Verdicts:
        keywords = np.frombuffer(b"".join(bodies), "<i4")
        bounds = np.cumsum([0, *map(len, bodies)]) // keywords.itemsize
        jaccard = np.empty(len(pairs))
        _jaccard(keywords, bounds, np.ascontiguousarray(pairs), np.zeros(FEATURES, np.uint8), jaccard)
        linked = jaccard >= self._settings.eps
        evidence = np.column_stack([np.rint(jaccard * 255), linked]).astype(np.uint8)
        return Verdicts(np.where(linked, Relation.COPY, Relation.APART).astype(np.uint8), evidence)

    def _is_new(self, article: Article) -> bool:
        """False for one that was counted lately, as those of a repeated batch were."""
        key = hash((article.id, article.title, article.text))
        if key in self._counted:
            return False
        self._counted[key] = None
        if len(self._counted) > REMEMBERED:
            self._counted.popitem(last=False)
        return True


@kernel
def _hash(keyword: int, band: int) -> int:
    once = scramble(band * FEATURES + keyword + 1)
    return scramble(once ^ once >> 32)


@kernel
def _minhash(keywords: NDArray[np.int32], bands: NDArray[np.int64]) -> None:
    for band in range(len(bands) if len(keywords) else 0):
        least = _hash(keywords[0], band)
        for keyword in keywords:
            least = min(least, _hash(keyword, band))
        bands[band] = least


@kernel
def _jaccard(
    keywords: NDArray[np.int32],
    bounds: NDArray[np.int64],
    pairs: NDArray[np.int64],
    held: NDArray[np.uint8],
    found: NDArray[np.float64],
) -> None:
    marked = keywords[:0]
    for pair in range(len(pairs)):
        article, candidate = pairs[pair, 0], pairs[pair, 1]
        if pair == 0 or article != pairs[pair - 1, 0]:
            for keyword in marked:
                held[keyword] = 0
            marked = keywords[bounds[article] : bounds[article + 1]]
            for keyword in marked:
                held[keyword] = 1
        shared = 0
        for at in range(bounds[candidate], bounds[candidate + 1]):
            shared += held[keywords[at]]
        found[pair] = shared / max(len(marked) + bounds[candidate + 1] - bounds[candidate] - shared, 1)
