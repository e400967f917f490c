"""The `newsfold` command, with rjieba in place of our compiled jieba, for `benchmarks.speed.stories` to time."""

import itertools
import runpy

import numpy as np
import rjieba

from newsfold.stream.text import words


def split_chinese(_, texts, ends):
    """With the least work that rjieba allows, so without the words' costs."""
    text, bounds = texts.tobytes().decode("utf-32-le"), itertools.pairwise([0, *ends.tolist()])
    found = itertools.chain.from_iterable(rjieba.cut(text[start:end]) for start, end in bounds)
    lengths, splits = np.fromiter(map(len, found), np.int32), np.zeros(len(texts), np.int32)
    splits[lengths.cumsum() - lengths] = lengths
    return splits


if __name__ == "__main__":
    words.split_chinese, words.Segmenter._lexicon = split_chinese, None
    runpy.run_module("newsfold", run_name="__main__")
