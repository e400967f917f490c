"""What scikit-learn's side of a comparison shares: its words, and the table that it is printed in."""

import math
import re
from collections.abc import Iterable

import rjieba

from benchmarks.runs import Record

RUNS = re.compile(r"([\u4e00-\u9fff]+)|([^\W\d_\u4e00-\u9fff]{2,})")


def words_of(record: Record) -> list[str]:
    """Words of two characters or more, by jieba where the text is Chinese."""
    text = f"{record.get('title') or ''}\n{record.get('text') or ''}".lower()
    words = (word for han, other in RUNS.findall(text) for word in (rjieba.cut(han) if han else [other]))
    return [word for word in words if len(word) > 1]


def print_row(name: str, cells: Iterable[str | float]) -> None:
    """A row of a Markdown table."""
    shown = (("" if math.isnan(cell) else f"{cell:.3f}") if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {name} | {' | '.join(shown)} |", flush=True)
