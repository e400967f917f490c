"""Saves and loads a namespace as plain values, which any server takes, unlike its own dump files.

`python -m tests.state.formats.snapshot` stores the present format. A released format's file is never written again.
"""

import lzma
from pathlib import Path

import msgspec

from newsfold.consumers.corrections.apply import retract
from newsfold.consumers.corrections.copies import separate
from newsfold.consumers.jobs.models import ModelJob
from newsfold.state.embedded import embedded_server
from newsfold.state.layout import FORMAT
from newsfold.stream.models.settings import ModelSettings
from tests.harness import Feed, Subscriber

FOLDER = Path(__file__).parent
SAMPLE = FOLDER.parents[2] / "newsfold" / "sample.jsonl"
READERS = {
    b"hash": lambda client, key: [("HSET", key, *item) for item in client.hgetall(key).items()],
    b"zset": lambda client, key: [
        ("ZADD", key, at, member) for member, at in client.zrange(key, 0, -1, withscores=True)
    ],
    b"stream": lambda client, key: [("XADD", key, id, *sum(fields.items(), ())) for id, fields in client.xrange(key)],
    b"list": lambda client, key: [("RPUSH", key, *client.lrange(key, 0, -1))],
    b"set": lambda client, key: [("SADD", key, *client.smembers(key))],
    b"string": lambda client, key: [("SET", key, client.get(key))],
}


class Snapshot(msgspec.Struct):
    commands: list[tuple]
    now: int
    records: list[dict]
    results: dict[str, dict]  # As the release that stored them gave them.
    separated: tuple[str, str]


def load(path):
    return msgspec.msgpack.decode(lzma.decompress(path.read_bytes()), type=Snapshot)


def make(url):
    feed, records = Feed(url, "kept", copies_only=False), msgspec.json.Decoder().decode_lines(SAMPLE.read_bytes())
    Subscriber(feed)
    feed.send(records[:-3], batch_size=10)
    ModelJob(feed.namespace, ModelSettings()).run_now(feed.now)
    feed.send(records[-3:])
    ids = [record["id"] for record in records]
    copy = next(result for result in feed.results(ids).values() if result.is_duplicate and result.role == "core")
    separate(feed.namespace, copy.id, copy.shown_id, feed.now)
    retract(feed.pipeline, [ids.pop()], feed.now)
    client = feed.namespace.client
    keys = [key for key in sorted(client.keys()) if client.pttl(key) < 0]
    commands = [command for key in keys for command in READERS[client.type(key)](client, key)]
    results = msgspec.to_builtins(feed.results(ids))
    return Snapshot(commands, feed.now, records[:-1], results, (copy.id, copy.shown_id))


if __name__ == "__main__":
    with embedded_server() as server:
        (FOLDER / f"format-{FORMAT}.msgpack.xz").write_bytes(lzma.compress(msgspec.msgpack.encode(make(server))))
