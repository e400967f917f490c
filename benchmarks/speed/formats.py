"""Seconds to read each input format, at two sizes. Nothing is clustered.

python -m benchmarks.speed.formats CORPUS [--records 10000] [--only NAME ...] [--beside CHECKOUT]

Give a corpus of headlines or short articles, where the cost of each record shows most. Web pages are slow, and are
timed only with `--only pages`. `--beside` also times JSON Lines in another checkout, such as the last release.
"""

import csv
import gzip
import io
import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

import fastavro
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.baselines import print_row
from benchmarks.speed.timing import endless, parser, seconds, write_lines
from newsfold.consumers.registry.messages import MessageDecoder
from newsfold.consumers.registry.settings import RegistrySettings
from newsfold.stream.articles.settings import InputSettings

COLUMNS = ["id", "title", "text", "published_at", "url"]
TAGS = ["guid", "title", "description", "pubDate", "link"]
AVRO = {"type": "record", "name": "Article", "fields": [{"name": name, "type": "string"} for name in COLUMNS]}
PROTOBUF = (
    f"""syntax = "proto3"; message Article {{ {" ".join(f"string {c} = {n};" for n, c in enumerate(COLUMNS, 1))} }}"""
)
JSON_LINES_REPEATS = 5
# Run in a checkout, old or new. The reader's imports are timed too, since a format's library is part of its cost.
READ = """
import os, sys, time, newsfold.settings
from importlib import import_module
started = time.perf_counter()
home = "newsfold." if os.path.exists("newsfold/stream") else ""
read = import_module(home + "consumers.files.read")
reader = read.Reader([sys.argv[1]], read.InputSettings(), read.FileSettings())
assert sum(map(len, reader.batches(1000))) == int(sys.argv[2])
print(time.perf_counter() - started)
"""


def rows(corpus, count):
    for number, record in enumerate(itertools.islice(endless(corpus), count)):
        text = {name: " ".join(filter(str.isprintable, (record.get(name) or "").split())) for name in ("title", "text")}
        date = record.get("published_at") or "2026-03-09T14:30:00Z"
        yield {
            "id": record["id"],
            **text,
            "published_at": date,
            "url": f"https://www.site{number % 99}.example/{number}",
        }


def table(path, records):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *(record.values() for record in records)])


def workbook(path, records):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [COLUMNS, *(list(record.values()) for record in records)]:
        sheet.append(row)
    book.save(path)


def feed(path, records):
    items = ("".join(f"<{t}>{escape(r[c])}</{t}>" for t, c in zip(TAGS, COLUMNS, strict=True)) for r in records)
    path.write_text(f'<rss version="2.0"><channel><item>{"</item><item>".join(items)}</item></channel></rss>', "utf-8")


def folder(suffix, spelled, path, records):
    path.mkdir()
    for number, record in enumerate(records):
        (path / f"{number}{suffix}").write_text(spelled(record), "utf-8")


def page(record):
    title, text = escape(record["title"]), escape(record["text"])
    return f"<html><title>{title}</title><nav>Home</nav><article><h1>{title}</h1><p>{title} {text}</p></article></html>"


FILES = {
    "lines.jsonl": write_lines,
    "packed.jsonl.gz": lambda path, records: path.write_bytes(
        gzip.compress("\n".join(map(json.dumps, records)).encode())
    ),
    "array.json": lambda path, records: path.write_text(json.dumps(records, indent=1)),
    "response.json": lambda path, records: path.write_text(json.dumps({"status": "ok", "articles": records})),
    "debezium.jsonl": lambda path, records: write_lines(path, ({"op": "c", "after": record} for record in records)),
    "table.csv": table,
    "workbook.xlsx": workbook,
    "columns.parquet": lambda path, records: pq.write_table(pa.Table.from_pylist(records), path),
    "feed.rss": feed,
    "texts": partial(folder, ".txt", lambda record: f"{record['title']}\n{record['text']}"),
    "pages": partial(folder, ".html", page),
}


def avro(value, schema=AVRO):
    fastavro.schemaless_writer(data := io.BytesIO(), schema, value)
    return data.getvalue()


def protobuf(record):
    def field(number, text):
        size, length = len(data := text.encode()), b""
        while size > 127:
            size, length = size >> 7, length + bytes([size & 127 | 128])
        return bytes([number << 3 | 2]) + length + bytes([size]) + data

    return b"\0" + b"".join(itertools.starmap(field, enumerate(record.values(), 1)))


MESSAGES = {"avro": (json.dumps(AVRO), avro), "protobuf": (PROTOBUF, protobuf)}


def file_seconds(path, count, checkout):
    command, where = [sys.executable, "-c", READ, path, str(count)], {"PYTHONPATH": str(checkout)}
    return float(
        subprocess.run(command, cwd=checkout, env=os.environ | where, stdout=subprocess.PIPE, check=True).stdout
    )


def message_seconds(name, records, scratch):
    """A folder that is served over HTTP is all of a registry that one schema needs."""
    schema, encode = MESSAGES[name]
    (scratch / "schemas/ids").mkdir(parents=True, exist_ok=True)
    (scratch / "schemas/ids/1").write_text(json.dumps({"schema": schema, "schemaType": name.upper()}))
    quiet = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    messages = [b"\0\0\0\0\1" + encode(record) for record in records]
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(quiet, directory=scratch)) as registry:
        threading.Thread(target=registry.handle_request, daemon=True).start()
        settings = RegistrySettings(schema_registry=f"http://127.0.0.1:{registry.server_port}")
        decoder = MessageDecoder(InputSettings(), settings)
        return seconds(lambda: [decoder.read(message, None, "") for message in messages])


def main():
    options = parser(__doc__)
    options.add_argument("--records", type=int, default=10_000)
    options.add_argument("--only", nargs="+", choices=[*FILES, *MESSAGES])
    options.add_argument("--beside", type=Path)
    arguments, here = options.parse_args(), Path(__file__).parents[2]
    sizes = [list(rows(arguments.corpora[0], count)) for count in (arguments.records, 10 * arguments.records)]
    print_row("Format", [*(f"{len(records):,} records" for records in sizes), "Ratio"])
    for name in arguments.only or [name for name in (*FILES, *MESSAGES) if name != "pages"]:
        is_plain = name == "lines.jsonl"
        checkouts = {name: here} | ({f"The same in {arguments.beside}": arguments.beside} if is_plain else {})
        times = {title: [] for title, checkout in checkouts.items() if checkout}
        for records in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                if name in MESSAGES:
                    times[name].append(message_seconds(name, records, Path(scratch)))
                    continue
                FILES[name](path := Path(scratch, name), records)
                rounds = range(JSON_LINES_REPEATS if is_plain else 1)
                turns = [[file_seconds(path, len(records), checkouts[title]) for title in times] for _ in rounds]
                for title, taken in zip(times, zip(*turns, strict=True), strict=True):
                    times[title].append(min(taken))
        for title, (small, large) in times.items():
            print_row(title, [f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"])


if __name__ == "__main__":
    main()
