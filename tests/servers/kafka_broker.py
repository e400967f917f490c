"""A real Apache Kafka: one node that is quick to recover, or three with the default timeouts."""

import fcntl
import hashlib
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from kafka import KafkaAdminClient
from kafka.errors import KafkaError
from platformdirs import user_cache_path

from tests.servers import programs
from tests.servers.certificates import Certificates
from tests.servers.process import HOST, Group, Server, free_port, wait_until

POM = Path(__file__).with_name("pom.xml")
CLUSTER_ID = "bmV3c2ZvbGQtdGVzdGluZw"
# The quick compiler and the simplest collector leave the cores to the code under test.
JVM = ["-Xms64m", "-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dlog4j2.level=INFO"]
STARTED = b"Kafka Server started"
SCRAM = ("SCRAM-SHA-256", "SCRAM-SHA-512")
ANY_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "log.dirs": "data",
    "controller.listener.names": "CONTROLLER",
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
}
ONE_NODE = {
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    # A killed broker cannot come back until its session has run out.
    "broker.session.timeout.ms": 5000,
    "broker.heartbeat.interval.ms": 250,
}
THREE_NODES = {"default.replication.factor": 3, "min.insync.replicas": 2}


class KafkaBroker(Server):
    """Listens in plain text at `address`.

    A `secure` one also has `addresses["SSL"]` (which wants a client certificate), `["SASL_SSL"]` and
    `["SASL_PLAINTEXT"]`. There `USER` may do anything, and `GUEST` (PLAIN only) nothing.
    """

    USER, GUEST, PASSWORD = "editor", "guest", "hush-hush-7Q"

    def __init__(self, folder, *, port=None, secure=False, properties=None):
        super().__init__(folder, port)
        self.certificates = Certificates(self.folder) if secure else None
        others = ["CONTROLLER", *["SSL", "SASL_SSL", "SASL_PLAINTEXT"] * secure]
        self.addresses = {"PLAINTEXT": self.address} | {name: f"{HOST}:{free_port()}" for name in others}
        self.quorum = ["--standalone"]
        self.configure(ONE_NODE | (self._security() if secure else {}) | (properties or {}))

    def configure(self, properties):
        everything = ANY_NODE | self._listeners() | properties
        (self.folder / "server.properties").write_text("".join(f"{k}={v}\n" for k, v in everything.items()))

    def _listeners(self):
        return {
            "listeners": ",".join(f"{name}://{address}" for name, address in self.addresses.items()),
            "listener.security.protocol.map": ",".join(
                f"{name}:{name.replace('CONTROLLER', 'PLAINTEXT')}" for name in self.addresses
            ),
            "controller.quorum.bootstrap.servers": self.addresses["CONTROLLER"],
        }

    def _security(self):
        properties = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.certificates.server,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificates.authority,
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(("PLAIN", *SCRAM)),
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "ssl.principal.mapping.rules": f"RULE:.*client.test.*/{self.USER}/",
            "super.users": f"User:ANONYMOUS;User:{self.USER}",
        }
        passwords = " ".join(f'user_{name}="{self.PASSWORD}"' for name in (self.USER, self.GUEST))
        modules = {"plain": f"plain.PlainLoginModule required {passwords}"}
        modules |= {mechanism.lower(): "scram.ScramLoginModule required" for mechanism in SCRAM}
        return properties | {
            f"listener.name.{listener}.{mechanism}.sasl.jaas.config": f"org.apache.kafka.common.security.{module};"
            for listener in ("sasl_ssl", "sasl_plaintext")
            for mechanism, module in modules.items()
        }

    def start(self):
        if not (self.folder / "data").exists():
            users = [f"--add-scram={m}=[name={self.USER},password={self.PASSWORD}]" for m in SCRAM if self.certificates]
            arguments = ["format", *self.quorum, f"--cluster-id={CLUSTER_ID}", "--config=server.properties", *users]
            _run([*_java(), "kafka.tools.StorageTool", *arguments], cwd=self.folder)
        self.log.touch()
        self._earlier_starts = self.log.read_bytes().count(STARTED)
        return super().start()

    @contextmanager
    def quota(self, bytes_a_second):
        """On what newsfold's clients send."""
        command = [*_java(), "kafka.admin.ConfigCommand", "--bootstrap-server", self.address, "--client", "newsfold"]
        _run([*command, "--alter", "--add-config", f"producer_byte_rate={bytes_a_second}"])
        try:
            yield
        finally:
            _run([*command, "--alter", "--delete-config", "producer_byte_rate"])

    def command(self):
        return [*_java(), "kafka.Kafka", "server.properties"]

    def is_ready(self):
        return self.log.read_bytes().count(STARTED) > self._earlier_starts


class KafkaCluster(Group):
    """Each of its `servers` is a broker and a controller, so it goes on without any one."""

    def __init__(self, folder):
        self.servers = [KafkaBroker(Path(folder, str(number))) for number in range(3)]
        self.address = ",".join(server.address for server in self.servers)
        voters = ",".join(f"{number}@{server.addresses['CONTROLLER']}" for number, server in enumerate(self.servers))
        quorum = {"controller.quorum.voters": voters, "controller.quorum.bootstrap.servers": ""}
        for number, server in enumerate(self.servers):
            server.quorum = []
            server.configure(THREE_NODES | quorum | {"node.id": number})

    def start(self):
        with ThreadPoolExecutor(len(self.servers)) as threads:  # None is ready without a quorum.
            list(threads.map(KafkaBroker.start, self.servers))
        return self

    def heal(self):
        """Start any that is dead, and wait until every replica is in step."""
        for server in self.servers:
            if not server.process:
                server.start()
        wait_until(self._is_whole, "the replicas to catch up", pause=0.5)

    def _is_whole(self):
        with suppress(KafkaError), KafkaAdminClient(bootstrap_servers=self.address) as admin:
            return all(
                len(p["isr_nodes"]) == len(self.servers) for t in admin.describe_topics() for p in t["partitions"]
            )


def _java():
    return [programs.java(), *JVM, "-cp", f"{_jars()}/*"]


def _jars():
    folder = (
        user_cache_path("newsfold", ensure_exists=True) / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    )
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            environment = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
            environment["PATH"] = f"{programs.java().parent}:{os.environ['PATH']}"
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={partial}"]
            _run([programs.maven(), "--batch-mode", "--quiet", "--file", POM, *goal], env=environment)
            partial.rename(folder)
    return folder


def _run(command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-3000:]}")
