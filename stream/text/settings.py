"""The user's own vocabulary."""

from pathlib import Path
from typing import Annotated

from newsfold.stream.settings import Settings, about


class WordSettings(Settings, frozen=True):
    dictionary: Annotated[
        Path | None, about("Extra Chinese words in jieba's format: a word a line, then optionally its frequency.")
    ] = None
    stop_words: Annotated[Path | None, about("Extra words for stories, topics and labels to ignore, one a line.")] = (
        None
    )
