"""On a first run, a second process compiles the models' kernels while the command compiles those that find copies."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import DEVNULL

SAMPLE = Path(__file__).parent.parent / "sample.jsonl"


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Nothing waits for that process. The command compiles whatever it does not find in the cache."""
    from newsfold.stream.kernels.cache import on_first_compile

    with ExitStack() as stack:

        def start() -> None:
            if (os.cpu_count() or 1) > 1:
                command = [sys.executable, "-P", "-m", __name__]
                process = subprocess.Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
                stack.enter_context(process)
                stack.callback(process.kill)

        on_first_compile.append(start)
        stack.callback(on_first_compile.remove, start)
        yield


def _use_the_models() -> None:
    """On the sample's English, as the command reaches the Chinese kernels first."""
    import newsfold
    from newsfold.consumers.enrich.needs import Need
    from newsfold.consumers.runtime import tune_runtime
    from newsfold.stream.articles.decode import Decoder
    from newsfold.stream.models.bags import trimmed
    from newsfold.stream.models.labels import Learner

    tune_runtime()
    with newsfold.open() as index, index.pipeline("whole input") as pipeline:
        decode, enricher = Decoder(index.inputs).decode, pipeline.enricher
        assert enricher
        articles = [
            article for line in SAMPLE.read_bytes().splitlines() if (article := decode(line, "")).title.isascii()
        ]
        needs = [Need(row, "", None, fresh=True, copy=False, teach=False) for row in range(len(articles))]
        terms = enricher.read(articles)
        enricher.answer(terms, articles, needs, 0)
        next(enricher.finish(0))
        learner, counts = Learner(), trimmed(terms.counts)
        learner.learn(counts, [article.label or "" for article in articles])
        learner.classifier().predict(counts)


if __name__ == "__main__":
    _use_the_models()
