"""The `demo` command: the bundled sample, clustered and shown."""

import logging
from contextlib import ExitStack, closing
from pathlib import Path

import click

from newsfold.cli.service import stop_signal
from newsfold.consumers.files.settings import FileSettings
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.clock import now
from newsfold.web.settings import HttpSettings

log = logging.getLogger(__name__)

SAMPLE = Path(__file__).parent.parent / "sample.jsonl"


@click.command()
@click.option("--serve", is_flag=True, help="Then serve the console on the sample, until Ctrl-C.")
@click.option("--port", type=click.IntRange(0, 65535), default=HttpSettings().port, help="For --serve. Default: 9400.")
def demo(serve: bool, port: int) -> None:
    """Cluster a sample of invented news, and show what was found.

    It runs on a temporary embedded Redis, and reads no other setting.
    """
    from newsfold.cli.tour import print_tour
    from newsfold.consumers.files.cluster import BATCH_SIZE, FileRun
    from newsfold.consumers.files.read import Reader
    from newsfold.consumers.pipeline.assembly import open_pipeline
    from newsfold.state.connection import connect, plain_errors
    from newsfold.state.embedded import embedded_server
    from newsfold.state.namespace import Namespace
    from newsfold.web.server import address, listen, serving

    http, recipe = HttpSettings(port=port), Recipe()
    with ExitStack() as stack:
        listener = stack.enter_context(listen(http)) if serve else None
        url = stack.enter_context(embedded_server())
        stack.enter_context(plain_errors(url))
        namespace = Namespace(stack.enter_context(closing(connect(url))))
        pipeline = open_pipeline(namespace, recipe)
        batches = list(Reader([str(SAMPLE)], InputSettings(), FileSettings()).batches(BATCH_SIZE))
        run = FileRun(pipeline, now())
        run.consume(batches)
        run.keep_final_answers()
        print_tour(pipeline, [article.id for batch in batches for article in batch])
        if not listener:
            log.info("next: `newsfold demo --serve` for the console, or `newsfold cluster FILE` for your own news")
            return
        stop = stop_signal()
        with serving(listener, http, url, namespace.name, recipe.copies):
            log.info("open %s in a browser; Ctrl-C stops it", address(listener))
            stop.wait()
