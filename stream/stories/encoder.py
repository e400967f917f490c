"""The sentence encoder of `--encoder`. Nothing of it is imported until it is used."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.articles.article import Article
from newsfold.stream.errors import UsageError

TOKENS = 96  # The headline and lead.
CHARACTERS = 600  # Enough for that many tokens, so that the tokenizer reads no whole body.


@functools.lru_cache(maxsize=1)
def load_encoder(name: str) -> Any:
    """From a folder or the hub, onto a GPU where the library finds one."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise UsageError("--encoder needs the encoder extra: pip install 'newsfold[encoder]'") from None
    try:
        model = SentenceTransformer(name)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise UsageError(f"cannot load --encoder {name}, as a folder or from the hub: {reason}") from None
    model.max_seq_length = min(model.max_seq_length or TOKENS, TOKENS)
    return model


def encode(name: str, articles: Sequence[Article]) -> NDArray[np.float32]:
    """A row for each article, by the encoder of this name."""
    texts = [f"{article.title[:CHARACTERS]}\n{article.text[:CHARACTERS]}"[:CHARACTERS] for article in articles]
    return np.asarray(load_encoder(name).encode(texts, show_progress_bar=False), np.float32)
