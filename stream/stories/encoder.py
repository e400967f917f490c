"""The sentence encoder of `--encoder`. Nothing of it is imported until it is used."""

import importlib.util
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.articles.article import Article
from newsfold.stream.errors import UsageError

TOKENS = 96  # The headline and lead.
CHARACTERS = 600  # Enough for that many tokens, so that the tokenizer reads no whole body.


class Encoder:
    def __init__(self, model: str) -> None:
        if not importlib.util.find_spec("sentence_transformers"):
            raise UsageError("--encoder needs the encoder extra: pip install 'newsfold[encoder]'")
        self._name = model

    @cached_property
    def model(self) -> Any:
        """On a GPU where there is one, which the library sees to."""
        from sentence_transformers import SentenceTransformer

        try:
            model = SentenceTransformer(self._name)
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise UsageError(f"cannot load --encoder {self._name}, as a folder or from the hub: {reason}") from None
        model.max_seq_length = min(model.max_seq_length or TOKENS, TOKENS)
        return model

    def encode(self, articles: Sequence[Article]) -> NDArray[np.float32]:
        """A row of length 1 for each article."""
        texts = [opening(article) for article in articles]
        return np.asarray(self.model.encode(texts, normalize_embeddings=True, show_progress_bar=False), np.float32)


def opening(article: Article) -> str:
    return f"{article.title[:CHARACTERS]}\n{article.text[:CHARACTERS]}"[:CHARACTERS]
