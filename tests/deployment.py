"""`newsfold run` as a user starts it, with topics and a namespace of its own, and the clients around it."""

import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
import uuid
from collections import defaultdict
from pathlib import Path

from kafka import KafkaAdminClient

from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.state.connection import connect
from newsfold.state.namespace import Namespace
from tests.servers.process import Server, free_port, wait_until

NEWSFOLD = Path(sys.executable).with_name("newsfold")


def newsfold(*arguments, status=0, input=None, **options):
    """Runs a command, checks its exit status, and adds `.lines`: its output, parsed."""
    done = subprocess.run([NEWSFOLD, *map(str, arguments)], input=input, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    done.lines = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    return done


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def ids_of(records):
    return [record["id"] for record in records]


class Service(Server):
    """One `newsfold run`, with however many workers."""

    def __init__(self, folder, flags):
        super().__init__(folder)
        self.program, self.flags = [NEWSFOLD], flags

    def command(self):
        return [*self.program, "run", "--port", self.port, *self.flags]

    def get(self, path):
        try:
            with urllib.request.urlopen(f"http://{self.address}{path}", timeout=10) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError as error:
            return 0, str(error)

    def is_ready(self):
        return self.get("/readyz")[0] == 200

    def metric(self, name):
        found = re.search(rf"^newsfold_{re.escape(name)} (\S+)$", self.get("/metrics")[1], re.MULTILINE)
        return float(found[1]) if found else 0

    def workers(self):
        """The process id of each worker, as last logged."""
        return [int(pid) for pid in dict(re.findall(r"worker (\d+) is process (\d+)", self.log.read_text())).values()]

    def exit_message(self):
        """Waits for it to fail."""
        assert self.process.wait(60) == 1
        return self.log.read_text().splitlines()[-1]


class Deployment:
    def __init__(self, folder, kafka_address, redis_url, topic=None, partitions=4):
        self.folder, self.name = Path(folder), "n" + uuid.uuid4().hex[:12]
        self.topic = topic or f"articles.{self.name}"
        self.store_flags = ["--redis", redis_url, "--namespace", self.name]
        self.namespace = Namespace(connect(redis_url), self.name)
        given = {"kafka": kafka_address, "corrections_topic": f"corrections.{self.topic}", "partitions": partitions}
        self.kafka_flags = ["--input-topic", self.topic]
        self.kafka_flags += [part for name, value in given.items() for part in ("--" + name.replace("_", "-"), value)]
        self.flags = [*self.store_flags, *self.kafka_flags]
        self.kafka = KafkaSettings(input_topic=(self.topic,), **given).for_namespace(self.name)
        self.broker = Broker(self.kafka)
        self.broker.ensure_topics()
        self.services, self._sender, self._readers = [], self.broker.sender(), {}
        self._messages = defaultdict(list)
        self.results, self.latest, self.last = [], {}, {}

    def service(self, *flags):
        """Not yet started."""
        self.services.append(Service(self.folder / f"{self.name}-{len(self.services)}", [*self.flags, *flags]))
        return self.services[-1]

    def refusal(self, *flags):
        """What a service that stops by itself says last."""
        return newsfold("run", "--port", free_port(), *self.flags, *flags, status=1, timeout=180).stderr.splitlines()[
            -1
        ]

    def neighbour(self):
        """Another namespace on the same input."""
        return Deployment(self.folder, self.kafka.kafka, self.store_flags[1], self.topic)

    def admin(self):
        return KafkaAdminClient(bootstrap_servers=self.kafka.kafka)

    def expire_input(self):
        """As Kafka's retention would."""
        with self.admin() as admin:
            admin.delete_records(self.broker.end_offsets([self.topic]))

    def delete_topics(self, *names):
        with self.admin() as admin:
            admin.delete_topics(list(names))

    def send(self, records):
        self.send_raw((record["id"].encode(), json.dumps(record, ensure_ascii=False).encode()) for record in records)

    def send_raw(self, messages, topic=None):
        for key, value in messages:
            self._sender.send(topic or self.topic, key, value)
        self._sender.flush()

    def messages(self, topic, wait_ms=50):
        """All that the topic has held so far."""
        if topic not in self._readers:
            reader = self._readers[topic] = self.broker.consumer(None)
            reader.assign(parts := self.broker.partitions([topic]))
            for part in parts:
                reader.seek(part, 0)
        for messages in self._readers[topic].poll(wait_ms, 10_000).values():
            self._messages[topic] += messages
        return self._messages[topic]

    def read(self, wait_ms=50):
        """Catch up with the results topic. `latest` has each article's highest version, `last` its last message."""
        for message in self.messages(self.kafka.results_topic, wait_ms)[len(self.results) :]:
            result = json.loads(message.value)
            self.results.append(result)
            self.last[result["id"]] = result
            if result["version"] >= self.latest.get(result["id"], result)["version"]:
                self.latest[result["id"]] = result
        return self.latest

    def lookup(self, ids):
        found = self.namespace.client.hmget(f"newsfold:{{{self.name}}}:cluster", ids)
        return {id: cluster_id and cluster_id.decode() for id, cluster_id in zip(ids, found, strict=True)}

    def disagreements(self, ids):
        """The articles that have no result, or whose highest or last one differs from the lookup."""
        self.read()
        return [
            id
            for id, cluster_id in self.lookup(ids).items()
            if id not in self.latest or not cluster_id == self.latest[id]["cluster_id"] == self.last[id]["cluster_id"]
        ]

    def is_drained(self):
        """Whether all input is linked, and all that came of it is published."""
        ends = self.broker.end_offsets([self.topic, self.kafka.corrections_topic])
        client, key = self.namespace.client, self.namespace.key
        linked = client.hmget(key("offsets"), [f"{part.topic}/{part.partition}" for part in ends])
        return [int(offset or -1) for offset in linked] == list(ends.values()) and not client.xlen(key("outbox"))

    def settle(self, ids, seconds=60):
        """Wait until all is done, and results and lookup agree on these articles."""
        ids = list(ids)
        wait_until(lambda: self.is_drained() and not self.disagreements(ids), "results that match the lookup", seconds)

    def command(self, *arguments, status=0):
        return newsfold(*arguments, *self.store_flags, status=status).lines

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for service in self.services:
            service.kill()
        for client in (*self._readers.values(), self._sender, self.broker):
            client.close()
