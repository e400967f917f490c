"""Clusters a JSON Lines file with another MinHash library, as its user would, and prints a line per article.

Each library gets batches through its own bulk calls, and clusters are the connected components of its matches.
"""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

Record = dict[str, Any]
# Indexes a batch of texts under their positions in the file, and returns the positions that each one matches.
Matcher = Callable[[list[int], list[str]], list[list[int]]]

BATCH_SIZE = 500
PERMUTATIONS = 126  # Divisible by every row count in `banding`.
DATASKETCH_PERMUTATIONS = 128  # Its default; it chooses its own banding.
SHINGLE_WORDS, SHINGLE_CHARACTERS = 3, 5
SNIFFED_CHARACTERS = 200
TOPICS = 20
HASHED_FEATURES = 1 << 17

HAN = "\u4e00-\u9fff"
HAN_CHARACTER = re.compile(f"[{HAN}]")
WORD = re.compile(r"\w+")
HAN_RUN_OR_WORD = re.compile(rf"([{HAN}]+)|([^\W\d{HAN}]{{2,}})")


def is_chinese(text: str) -> bool:
    return bool(HAN_CHARACTER.search(text, 0, SNIFFED_CHARACTERS))


def shingles(text: str) -> list[str]:
    if is_chinese(text):
        found = [text[at : at + SHINGLE_CHARACTERS] for at in range(len(text) - SHINGLE_CHARACTERS + 1)]
    else:
        words = WORD.findall(text.lower())
        found = list(map(" ".join, zip(*(words[skip:] for skip in range(SHINGLE_WORDS)), strict=False)))
    return found or [text]


def banding(threshold: float) -> tuple[int, int]:
    """Bands and rows that make a pair at `threshold` a likely candidate."""
    rows = 7 if threshold >= 0.65 else 3 if threshold >= 0.35 else 2
    return PERMUTATIONS // rows, rows


def gaoya_matcher(options: argparse.Namespace, first_text: str) -> Matcher:
    from gaoya.minhash import MinHashStringIndex

    analyzer, size = ("char", SHINGLE_CHARACTERS) if is_chinese(first_text) else ("word", SHINGLE_WORDS)
    bands, rows = banding(options.threshold)
    index = MinHashStringIndex(
        hash_size=32,
        jaccard_threshold=options.threshold,
        num_bands=bands,
        band_size=rows,
        analyzer=analyzer,
        lowercase=True,
        ngram_range=(size, size),
        id_container="vec",
    )

    def match(positions: list[int], texts: list[str]) -> list[list[int]]:
        index.par_bulk_insert_docs(positions, texts)
        return index.par_bulk_query(texts)

    return match


def rensa_matcher(options: argparse.Namespace, _first_text: str) -> Matcher:
    from rensa import RMinHash, RMinHashLSH

    index = RMinHashLSH(options.threshold, PERMUTATIONS, banding(options.threshold)[0])
    stored: list[RMinHash] = []

    def match(positions: list[int], texts: list[str]) -> list[list[int]]:
        batch = RMinHash.from_token_sets(list(map(shingles, texts)), PERMUTATIONS, 1)
        stored.extend(batch)
        index.insert_pairs(list(zip(positions, batch, strict=True)))
        # Its index returns candidates unchecked.
        return [
            [other for other in candidates if minhash.jaccard(stored[other]) >= options.threshold]
            for minhash, candidates in zip(batch, index.query_all(batch), strict=True)
        ]

    return match


def datasketch_matcher(options: argparse.Namespace, _first_text: str) -> Matcher:
    from datasketch import MinHash, MinHashLSH

    on_redis = {"type": "redis", "basename": b"p", "redis": {"unix_socket_path": options.redis_socket}}
    storage = on_redis if options.redis_socket else None
    index = MinHashLSH(options.threshold, DATASKETCH_PERMUTATIONS, storage_config=storage)

    def match(positions: list[int], texts: list[str]) -> list[list[int]]:
        encoded = [list(map(str.encode, shingles(text))) for text in texts]
        batch = MinHash.bulk(encoded, num_perm=DATASKETCH_PERMUTATIONS)
        with index.insertion_session() as inserts:
            for position, minhash in zip(positions, batch, strict=True):
                inserts.insert(position, minhash, check_duplication=False)
        return list(map(index.query, batch))

    return match


MATCHERS = {"gaoya": gaoya_matcher, "rensa": rensa_matcher, "datasketch": datasketch_matcher}


class Models:
    """Topics and labels from rjieba and scikit-learn, learned a batch at a time."""

    def __init__(self, labels: list[str]) -> None:
        import rjieba
        from sklearn.cluster import MiniBatchKMeans
        from sklearn.feature_extraction.text import HashingVectorizer
        from sklearn.naive_bayes import ComplementNB

        def words(text: str) -> list[str]:
            runs = HAN_RUN_OR_WORD.findall(text.lower())
            return [w for han, word in runs for w in (rjieba.cut(han, False) if han else (word,)) if len(w) > 1]

        self.labels = labels
        self.vectorizer = HashingVectorizer(analyzer=words, n_features=HASHED_FEATURES, alternate_sign=False, norm=None)
        self.bayes = ComplementNB()
        self.kmeans = MiniBatchKMeans(TOPICS, n_init=1, random_state=0)

    def answer(self, articles: list[Record]) -> list[Record]:
        from sklearn.preprocessing import normalize

        counts = self.vectorizer.transform(f"{article.get('title', '')} {article['text']}" for article in articles)
        taught = {row: article["label"] for row, article in enumerate(articles) if "label" in article}
        if taught:
            self.bayes.partial_fit(counts[list(taught)], list(taught.values()), classes=self.labels)
        topics = self.kmeans.partial_fit(normalize(counts)).labels_.tolist()
        labels = self.bayes.predict(counts).tolist() if hasattr(self.bayes, "classes_") else [""] * len(articles)
        return [{"topic_id": topic, "label": label} for topic, label in zip(topics, labels, strict=True)]


class Components:
    """Union-find over positions."""

    def __init__(self, size: int) -> None:
        self.parents = list(range(size))

    def root(self, position: int) -> int:
        parents = self.parents
        while (parent := parents[position]) != position:
            parents[position] = parents[parent]
            position = parents[position]
        return position

    def join(self, one: int, other: int) -> None:
        self.parents[self.root(other)] = self.root(one)


def cluster(articles: list[Record], options: argparse.Namespace) -> list[Record]:
    match = MATCHERS[options.peer](options, articles[0]["text"])
    models = Models(sorted({article["label"] for article in articles if "label" in article})) if options.full else None
    components = Components(len(articles))
    answers: list[Record] = []
    for start in range(0, len(articles), BATCH_SIZE):
        batch = articles[start : start + BATCH_SIZE]
        positions = list(range(start, start + len(batch)))
        for position, matches in zip(positions, match(positions, [article["text"] for article in batch]), strict=True):
            for other in matches:
                components.join(position, other)
        answers += models.answer(batch) if models else [{}] * len(batch)
    return [{"id": article["id"], "cluster_id": components.root(n), **answers[n]} for n, article in enumerate(articles)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=MATCHERS)
    parser.add_argument("file", type=Path)
    parser.add_argument("--threshold", type=float, default=0.5, help="the Jaccard similarity that makes a match")
    parser.add_argument("--redis-socket", help="keep datasketch's index in the Redis on this Unix socket")
    parser.add_argument("--full", action="store_true", help="also give each article a topic and a label")
    options = parser.parse_args()
    articles = msgspec.json.Decoder().decode_lines(options.file.read_bytes())
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(cluster(articles, options)))


if __name__ == "__main__":
    main()
