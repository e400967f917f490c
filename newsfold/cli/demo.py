"""The `demo` command: the bundled sample, clustered and shown."""

import logging
from contextlib import ExitStack

import click
import msgspec

from newsfold.cli.first_run import SAMPLE, compiling_ahead
from newsfold.cli.service import stop_signal
from newsfold.stream.settings import Config
from newsfold.web.settings import HttpSettings

log = logging.getLogger(__name__)


@click.command()
@click.option("--serve", is_flag=True, help="Then serve the console on the sample, until Ctrl-C.")
@click.option("--port", type=click.IntRange(0, 65535), default=HttpSettings().port, help="For --serve. Default: 9400.")
def demo(serve: bool, port: int) -> None:
    """Cluster a sample of invented news, and show what was found.

    It runs on a temporary embedded Redis, and reads no other setting.
    """
    from newsfold.cli.tour import print_tour
    from newsfold.engine.index import Index
    from newsfold.engine.records import Records
    from newsfold.stream.articles.decode import Decoder
    from newsfold.web.server import address, listen, serving

    http = HttpSettings(port=port)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(http)) if serve else None
        index = stack.enter_context(Index(Config({}), making=True))
        stack.enter_context(compiling_ahead())
        sample = Records(msgspec.json.Decoder().decode_lines(SAMPLE.read_bytes()), Decoder(index.inputs), SAMPLE.name)
        ids = [result.id for some in index.cluster_batches(sample.batches()) for result in some]
        with index.connected() as namespace:
            print_tour(index, namespace, ids)
        if not listener:
            log.info("next: `newsfold demo --serve` for the console, or `newsfold cluster FILE` for your own news")
            return
        stop = stop_signal()
        with serving(listener, http, index):
            log.info("open %s in a browser; Ctrl-C stops it", address(listener))
            stop.wait()
