"""Sends two articles. Usage: producer.py BROKER [TOPIC]"""

import json
import sys

from kafka import KafkaProducer

TEXT = (
    "The ferry between Port Alder and Gull Island will run twice an hour from May, the harbour board said on Monday. "
    "A second boat, bought last autumn, has passed its sea trials. Fares stay as they are until the end of the year."
)
ARTICLES = [
    {"id": "wire-1", "title": "Gull Island ferry to run twice an hour", "text": TEXT, "source": "wire.example"},
    {"id": "post-7", "title": "More ferries to Gull Island", "text": TEXT, "url": "https://post.example/7"},
]

broker, topic = [*sys.argv[1:], "news.articles"][:2]
producer = KafkaProducer(bootstrap_servers=broker)
# The key keeps all versions of an article in one partition, and so in order.
sends = [producer.send(topic, key=article["id"].encode(), value=json.dumps(article).encode()) for article in ARTICLES]
for send in sends:
    send.get(timeout=30)
producer.close()
