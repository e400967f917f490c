"""Prints a feed page without its duplicates. Usage: feed_page.py REDIS_URL NAMESPACE ID..."""

import json
import sys

import redis

url, namespace, *ids = sys.argv[1:]
client = redis.Redis.from_url(url, decode_responses=True)
prefix = f"newsfold:{{{namespace}}}:"

clusters = client.hmget(prefix + "cluster", ids)
infos = client.hmget(prefix + "info", [cluster or "" for cluster in clusters])

for id, packed in zip(ids, infos, strict=True):
    # A miss means that the article has no copy, or is not clustered yet: show it.
    info = json.loads(packed) if packed else {"shown_id": id, "source_count": 1}
    if info["shown_id"] == id:
        others = info["source_count"] - 1
        print(id, f"({others} other source{'s' * (others != 1)})" if others > 0 else "")
