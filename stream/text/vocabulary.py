"""Word lists: the stop words and common words that ship, and the user's own dictionary and stop list."""

import math
import re
from pathlib import Path

from newsfold.stream.errors import UsageError
from newsfold.stream.text import chinese, lexicon
from newsfold.stream.text.fold import code_points, fold
from newsfold.stream.text.lexicon import COST_UNIT, LONGEST_WORD, MOST_EXTRA_CHARACTERS, NO_WORD, Lexicon

STOP_WORDS = Path(__file__).with_name("stop_words.txt")
COMMON_WORDS = Path(__file__).with_name("common_words.txt")

_ENTRY = re.compile(r"(.+?)(?:\s([0-9]{1,18}))?(?:\s[a-z]+)?")  # A word, its count and its part of speech.


def read_words(path: Path) -> list[str]:
    """The words of a list. White space separates them, and a line that starts with # is a comment."""
    return [word for line in _lines(path) if not line.startswith("#") for word in line.split()]


def read_dictionary(path: Path) -> dict[str, int | None]:
    """The words of a dictionary in jieba's format, each with its count if it has one."""
    entries = {match[1]: match[2] and int(match[2]) for match in map(_ENTRY.fullmatch, _lines(path)) if match}
    if max(map(len, entries), default=0) > LONGEST_WORD:
        raise UsageError(f"{path} has a word of more than {LONGEST_WORD} characters: put one word on each line")
    if sum(map(len, entries)) > MOST_EXTRA_CHARACTERS:
        raise UsageError(f"{path} has more than {MOST_EXTRA_CHARACTERS:,} characters of words")
    return {word: count if isinstance(count, int) else None for word, count in entries.items()}


def build_lexicon(dictionary: dict[str, int | None]) -> Lexicon:
    """jieba's words and the user's. A word without a count becomes just likelier than any way to split it."""
    known = lexicon.jieba_lexicon(sum(map(len, dictionary)))
    route, walks = chinese.new_route(LONGEST_WORD), chinese.new_walks()
    for word, count in dictionary.items():
        points = code_points(word).copy()
        if count is None:
            chinese.look_up(known.trie, points, route, walks)
            cost = min(chinese.find_route(known, points, 0, len(points), route) - 1, known.rarest)
        else:
            cost = max(known.rarest - round(math.log(count) * COST_UNIT), 1) if count else NO_WORD
        lexicon.insert(known.trie, points, cost, True)
    return known


def _lines(path: Path) -> list[str]:
    try:
        return [line.strip() for line in fold(path.read_text("utf-8-sig")).splitlines()]
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text") from None
