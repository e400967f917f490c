"""Opens kafka-python's clients, and turns their failures into one-line errors."""

import logging
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from kafka import errors

from newsfold.consumers.kafka.patches import REFUSED_LOGINS, Network
from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.stream.errors import NewsfoldError, Unavailable, UsageError

CONNECT_SECONDS = 3
REPLY_SECONDS = 5
DIAGNOSE_SECONDS = 1
LONGEST_BACKOFF_SECONDS = 1  # The library's 30 s would keep a worker away long after its broker is back.
DEFAULT_PORT = 9092

Client = TypeVar("Client")

# It logs every retry as an error, and its settings, password included, at debug level.
logging.getLogger("kafka").setLevel(logging.CRITICAL + 1)


class OffsetOutOfRange(NewsfoldError):
    """The position asked for is no longer, or not yet, in its partition."""

    def __init__(self, topic: str, trouble: str) -> None:
        super().__init__(f"{topic} {trouble}")
        self.topic = topic


class Connection:
    def __init__(self, settings: KafkaSettings) -> None:
        self._given = [address.strip() for address in settings.kafka.split(",")]
        self.addresses = self._given  # With those that Kafka has named since. The last to answer comes first.
        self._tls = _tls_context(settings)
        self._where = f"Kafka at {settings.kafka}"
        protocols = ("SASL_PLAINTEXT", "SASL_SSL") if settings.kafka_user else ("PLAINTEXT", "SSL")
        self._options = {
            "client_id": "newsfold",
            "bootstrap_timeout_ms": CONNECT_SECONDS * 1000,
            "request_timeout_ms": REPLY_SECONDS * 1000,
            "reconnect_backoff_max_ms": LONGEST_BACKOFF_SECONDS * 1000,
            "security_protocol": protocols[self._tls is not None],
            "ssl_context": self._tls,
            "sasl_mechanism": settings.kafka_mechanism if settings.kafka_user else None,
            "sasl_plain_username": settings.kafka_user,
            "sasl_plain_password": settings.kafka_password,
        }

    def open(self, kind: Callable[..., Client], **options: Any) -> tuple[Client, Network]:
        """Try each address in turn. Left to itself, the library picks one and may spend all its time on it."""
        with self.plain_errors():
            for address in self.addresses:
                with suppress(errors.RetriableError):
                    return self._open_at(address, kind, options)
        causes = [self._diagnose(address) for address in self._given]
        if len(set(causes)) > 1:
            causes = [f"{address}: {cause}" for address, cause in zip(self._given, causes, strict=True)]
        raise Unavailable(f"cannot reach {self._where}: {'; '.join(dict.fromkeys(causes))}")

    def _open_at(self, address: str, kind: Callable[..., Client], options: dict[str, Any]) -> tuple[Client, Network]:
        networks: list[Network] = []

        def kept_network(**configuration: Any) -> Network:
            networks.append(Network(**configuration))
            return networks[0]

        try:
            client = kind(**self._options | options, bootstrap_servers=address, kafka_client=kept_network)
        except errors.KafkaError:
            for network in networks:
                network.close()  # A client that fails to start leaves its thread and sockets behind.
            raise
        named = [(f"[{b.host}]" if ":" in b.host else b.host) + f":{b.port}" for b in networks[0].cluster.brokers()]
        self.addresses = list(dict.fromkeys([address, *named, *self._given]))
        return client, networks[0]

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except REFUSED_LOGINS as error:
            fix = "check --kafka-user, --kafka-password and --kafka-mechanism"
            raise NewsfoldError(
                f"{self._where} refused the login ({_describe(error).rpartition(': ')[2]}): {fix}"
            ) from None
        except errors.AuthorizationError as error:
            raise NewsfoldError(f"{self._where} does not allow this user that: {_describe(error)}") from None
        except errors.OffsetOutOfRangeError as error:
            [(partition, offset)] = error.args[0].items()
            raise OffsetOutOfRange(partition.topic, f"has no offset {offset} in partition {partition[1]}") from None
        except errors.LogTruncationError as error:
            partition = min(error.divergent_offsets)
            raise OffsetOutOfRange(partition.topic, f"has lost the end of partition {partition[1]}") from None
        except errors.KafkaError as error:
            raise Unavailable(f"cannot use {self._where}: {_describe(error)}") from None

    def _diagnose(self, host_and_port: str) -> str:
        """Why a broker is out of reach. The library reports every cause as a timeout."""
        try:
            address = urlsplit(f"//{host_and_port}")
            with socket.create_connection((address.hostname, address.port or DEFAULT_PORT), DIAGNOSE_SECONDS) as plain:
                if self._tls:
                    self._tls.wrap_socket(plain, server_hostname=address.hostname).close()
        except ssl.SSLCertVerificationError as error:
            return f"its certificate is not trusted ({error.verify_message}): check --kafka-ca"
        except ssl.SSLError as error:
            return f"the TLS handshake failed ({error.reason}): check that this port speaks TLS"
        except (OSError, ValueError) as error:
            return str(error)
        return "the port is open but gave no answer: check --kafka-tls, --kafka-cert and --kafka-user"


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext | None:
    if not (settings.kafka_tls or settings.kafka_ca or settings.kafka_cert):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca)
        if settings.kafka_cert:
            context.load_cert_chain(settings.kafka_cert, settings.kafka_key, password="")  # Never prompt for one.
    except OSError as error:
        raise UsageError(f"cannot load --kafka-ca, --kafka-cert or --kafka-key: {error}") from None
    return context


def _describe(error: Exception) -> str:
    return " ".join(str(error).split())
