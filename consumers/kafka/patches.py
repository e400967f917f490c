"""Every fault of kafka-python 3.0 that we mend, numbered. They rest on its private names, so its version is pinned."""

import ssl
from contextlib import suppress
from functools import partial
from typing import Any

from kafka import errors
from kafka.consumer.fetcher import Fetcher
from kafka.coordinator.base import MemberState
from kafka.coordinator.consumer import ConsumerCoordinator
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.net.selector import NetworkSelector
from kafka.record import memory_records
from kafka.record.default_records import DefaultRecordBatch

REFUSED_LOGINS = (errors.SaslAuthenticationFailedError, errors.UnsupportedSaslMechanismError)
READ_BYTES = 1 << 20
CLOSE_SECONDS = 0.5  # A thread that is stuck on a silent broker ends by itself later.


class Network(KafkaNetClient):  # type: ignore[misc]
    def __init__(self, **configuration: Any) -> None:
        selector = NetworkSelector(**configuration)
        super().__init__(selector, _Manager(selector, **configuration))
        # 1. The clients' own option never gets here, so naming a missing topic would create it.
        self.cluster.config["allow_auto_create_topics"] = False

    def is_throttled(self) -> bool:
        """2. A send that a quota holds back times out like one to a dead broker."""
        return any("throttle" in connection.paused for connection in list(self._manager._conns.values()))


class _Manager(KafkaConnectionManager):  # type: ignore[misc]
    refusal: Exception | None = None

    def get_connection(self, node_id: Any, *arguments: Any, **options: Any) -> Any:
        """3. A refused first login is tried again and again, and then reported as a timeout."""
        if self.refusal and not self.bootstrapped:
            raise self.refusal
        connection = super().get_connection(node_id, *arguments, **options)
        if not self.bootstrapped:
            connection.init_future.add_errback(self._remember)
        return connection

    def _remember(self, error: Exception) -> None:
        if isinstance(error, REFUSED_LOGINS):
            self.refusal = error

    async def _build_transport(self, *arguments: Any, **options: Any) -> Any:
        transport = await super()._build_transport(*arguments, **options)
        transport._sock_recv = partial(_receive, transport._sock)
        return transport


def _receive(socket: Any) -> tuple[bytes, Exception | None]:
    """What has arrived, or else why the connection is over.

    4. It reads 4 KiB at a time, and waits for the interpreter's lock after each read.
    5. It drops the last words of a broker that hangs up, such as why it refused a login.
    """
    chunks = []
    try:
        while chunk := socket.recv(READ_BYTES):
            chunks.append(chunk)
        error = errors.KafkaConnectionError("the broker closed the connection")
    except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
        error = None
    except OSError as cause:
        error = errors.KafkaConnectionError(cause)
    return b"".join(chunks), None if chunks else error


def abandon(producer: Any) -> None:
    """6. A producer's `close` first waits for what cannot be delivered."""
    producer._sender.force_close()
    producer._sender.join(CLOSE_SECONDS)
    with suppress(errors.KafkaError):
        producer.close(timeout=0)


def mend_consumer(consumer: Any) -> None:
    consumer._coordinator.__class__ = _Coordinator
    consumer._fetcher.__class__ = _Fetcher
    memory_records.DefaultRecordBatch = _RecordBatch


class _Coordinator(ConsumerCoordinator):  # type: ignore[misc]
    _join_task: Any

    def need_rejoin(self) -> bool:
        """7. A join under way is forgotten once its cause has passed, which leaves no partitions for good."""
        return bool(self.rejoining or super().need_rejoin())

    async def join_group_async(self, timeout_ms: float | None = None) -> Any:
        """8. A join that ended between two polls is dropped for another, so the group never settles."""
        join, generation = self._join_task, self._generation
        if join is not None and join.succeeded() and generation.protocol:
            self._join_task = None
            with self._lock:
                self.rejoining = self.rejoin_needed = False
                self.state = MemberState.STABLE
                self._enable_heartbeat()
            await self._on_join_complete_async(
                generation.generation_id, generation.member_id, generation.protocol, join.value
            )
        return await super().join_group_async(timeout_ms)


class _Fetcher(Fetcher):  # type: ignore[misc]
    @property
    def has_unread(self) -> bool:
        return bool(self._completed_fetches or self._next_partition_records)

    def _fetchable_partitions(self) -> Any:
        """9. A fetch leaves out a partition with unread messages, and holds it up while it waits on idle ones."""
        return [] if self.has_unread else super()._fetchable_partitions()

    def fetch_records(self, max_records: int, update_offsets: bool, timeout_ms: float) -> tuple[Any, bool]:
        """10. It sleeps on a fetch that has only just come in, and sends none while the caller works."""
        records, is_idle = super().fetch_records(max_records, update_offsets, timeout_ms)
        if is_idle:
            records, _ = self.fetched_records(max_records, update_offsets)
        if records and self._fetchable_partitions():
            self.send_fetches()
        return records, is_idle


class _RecordBatch(DefaultRecordBatch):  # type: ignore[misc]
    _buffer: Any

    def _read_msg(self) -> Any:
        """11. A header whose name is not UTF-8, which brokers accept, blocks its partition for ever."""
        try:
            return super()._read_msg()
        except UnicodeDecodeError:
            self._buffer = _LenientBytes(self._buffer)
            return super()._read_msg()


class _LenientBytes(bytes):
    def __getitem__(self, where: Any) -> Any:
        found = super().__getitem__(where)
        return _LenientBytes(found) if isinstance(found, bytes) else found

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
