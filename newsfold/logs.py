"""Log lines on standard error, as text or JSON."""

import logging
import sys

from newsfold.consumers.files.lines import harmless, json_lines
from newsfold.settings import LogSettings
from newsfold.stream.clock import iso


class TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return f"newsfold: {harmless(record.message)}"


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": iso(int(record.created * 1000)),
            "level": record.levelname.lower(),
            "process": record.processName,
            "message": harmless(record.getMessage()),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json_lines([line]).decode().rstrip()


class StandardError(logging.Handler):
    """Looks the stream up for each line, so that a progress bar can take it over."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def start_logging(settings: LogSettings) -> None:
    handler = StandardError()
    handler.setFormatter(JsonLines() if settings.log_format == "json" else TextLines())
    # Libraries stay at warnings: their debug lines can hold passwords.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("newsfold").setLevel(settings.log_level.upper())
