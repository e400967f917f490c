"""What stories cost.

    python -m benchmarks.speed.stories merge CORPUS... [--articles 250000]
    python -m benchmarks.speed.stories encoder CORPUS... --encoder MODEL [--articles 1000]
    python -m benchmarks.speed.stories chinese CORPUS...

merge:   the pass over a full window that has had none, as a new worker runs it, then one after 1,000 more articles.
encoder: `newsfold.cluster` with the encoder, beside the loaded encoder alone on the same articles.
chinese: the whole `cluster` command, beside the same with rjieba in place of our compiled jieba.
"""

import itertools
import sys

import newsfold
from benchmarks.baselines import print_row
from benchmarks.runs import corpus
from benchmarks.speed.timing import endless, median_seconds, parser, seconds
from newsfold.consumers.pipeline.batch import Batch
from newsfold.consumers.stories.stories import Stories
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.clock import now
from newsfold.stream.stories.encoder import encode
from newsfold.stream.stories.settings import StorySettings

BATCH = 1000
RJIEBA = "benchmarks.speed.stories_rjieba"


def articles_of(records, index):
    decoder = Decoder(index.inputs)
    return [decoder.convert(record, record["id"]) for record in records]


def merge(path, count):
    records = endless(path)
    with newsfold.open() as index, index.pipeline("whole input") as pipeline:

        def add(count):
            for start in range(0, count, BATCH):
                articles = articles_of(itertools.islice(records, min(BATCH, count - start)), index)
                pipeline.apply(pipeline.prepare(Batch(articles, [now()] * len(articles), now())))

        add(count)
        job, merged = Stories(pipeline.namespace, index.recipe.words, index.recipe.stories), []
        newsfold.cluster(corpus(path)[:BATCH])  # Loads the kernels.
        whole = seconds(lambda: merged.append(job.finish(now())))
        add(BATCH)
        return [f"{count:,}", f"{merged[0]:,}", whole, seconds(lambda: job.finish(now()))]


def encoder(path, count, model):
    records = corpus(path)[:count]
    newsfold.cluster(records[:20], encoder=model)
    with newsfold.open() as index:
        articles = articles_of(records, index)
    alone, whole = seconds(lambda: encode(model, articles)), seconds(lambda: newsfold.cluster(records, encoder=model))
    return [len(records) / alone, len(records) / whole, alone / whole]


def chinese(path, repeats):
    commands = [[sys.executable, *start, "cluster", path] for start in (["-m", "newsfold"], ["-m", RJIEBA])]
    ours, theirs = median_seconds(commands, repeats)
    return [ours, theirs, theirs / ours]


def main():
    what = sys.argv.pop(1) if sys.argv[1:2] in (["merge"], ["encoder"], ["chinese"]) else sys.exit(__doc__)
    options = parser(__doc__)
    options.add_argument("--articles", type=int)
    options.add_argument("--encoder", required=what == "encoder")
    options.add_argument("--repeats", type=int, default=3)
    given = options.parse_args()
    columns, measure = {
        "merge": (
            ["Articles", "Stories merged", "Whole window, s", "After 1,000 more, s"],
            lambda path: merge(path, given.articles or StorySettings().story_window),
        ),
        "encoder": (
            ["Encoder alone, a second", "newsfold, a second", "Ratio"],
            lambda path: encoder(path, given.articles or BATCH, given.encoder),
        ),
        "chinese": (["Ours, s", "With rjieba, s", "Ratio"], lambda path: chinese(path, given.repeats)),
    }[what]
    print_row("Corpus", columns)
    for path in given.corpora:
        print_row(path.stem, measure(path))


if __name__ == "__main__":
    main()
