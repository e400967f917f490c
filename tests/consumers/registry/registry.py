"""A schema registry on loopback, as Confluent documents its API and its wire format."""

import io
import json
from contextlib import contextmanager

import fastavro

from tests.consumers.feeds.site import serving

ARTICLE = {
    "type": "record",
    "name": "Article",
    "fields": [{"name": name, "type": ["null", "string"], "default": None} for name in ("id", "title", "text")],
}


class Registry:
    """Set `status` to have it answer every request with that, as when it is down."""

    def __init__(self, site):
        self.site, self.url = site, site.url
        self.status = None
        self._count = 0
        site.pages = self
        self._replies = {}

    def add(self, schema, kind="AVRO", references=(), subject=None):
        """Gives the frame that names the schema."""
        self._count += 1
        reply = {"schema": schema if isinstance(schema, str) else json.dumps(schema)}
        reply |= {} if kind == "AVRO" else {"schemaType": kind}
        if references:
            reply["references"] = [{"name": name, "subject": subject, "version": 1} for name, subject in references]
        guid = f"00000000-0000-0000-0000-{self._count:012x}"
        for path in (f"/schemas/ids/{self._count}", f"/schemas/guids/{guid}", f"/subjects/{subject}/versions/1"):
            self._replies[path] = json.dumps(reply).encode()
        return b"\0" + self._count.to_bytes(4)

    def get(self, path, default):
        if self.status:
            return self.status, {}, b"Sorry"
        if not path.startswith(("/schemas/", "/subjects/")):
            return 404, {}, b'{"error_code": 404, "message": "HTTP 404 Not Found"}'
        return self._replies.get(path, (404, {}, b'{"error_code": 40403, "message": "Schema not found"}'))


@contextmanager
def running_registry():
    with serving() as site:
        yield Registry(site)


def avro(schema, record):
    data = io.BytesIO()
    fastavro.schemaless_writer(data, schema, record)
    return data.getvalue()
