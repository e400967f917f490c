import logging
import socket
import threading

import pytest
from kafka import errors

from newsfold.consumers.kafka import connection, sender
from newsfold.consumers.kafka.batches import key_hash
from newsfold.consumers.kafka.broker import Broker, TopicPartition
from newsfold.consumers.kafka.produce import produce
from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.stream.errors import NewsfoldError, Unavailable
from tests.consumers.kafka.topics import from_the_start, noise, poll, read
from tests.servers.process import HOST, free_port, wait_until
from tests.servers.proxy import Proxy


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.5)


def secure(kafka, listener, **settings):
    if listener.endswith("SSL"):
        settings = {"kafka_ca": kafka.certificates.authority} | settings
    if listener.startswith("SASL"):
        settings = {"kafka_user": kafka.USER, "kafka_password": kafka.PASSWORD} | settings
    return Broker(KafkaSettings(kafka=kafka.addresses[listener], **settings))


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
@pytest.mark.parametrize("listener", ["SASL_SSL", "SASL_PLAINTEXT"])
def test_logins_work_and_are_not_logged(kafka, topic, listener, mechanism, caplog):
    with caplog.at_level(logging.DEBUG), secure(kafka, listener, kafka_mechanism=mechanism) as broker:
        produce(broker, topic, [(b"key", value := noise(300_000))])
        assert [message.value for message in read(broker, topic)] == [value]
    assert caplog.text == ""


def test_a_client_certificate(kafka, topic):
    with secure(kafka, "SSL", kafka_cert=kafka.certificates.client) as broker:
        assert produce(broker, topic, [(b"key", b"value")]).sent == 1


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"kafka_password": "wrong-secret"}, "refused the login"),
        ({"kafka_password": "wrong-secret", "kafka_mechanism": "PLAIN"}, "refused the login"),
        ({"kafka_user": "guest", "kafka_mechanism": "PLAIN"}, "does not allow this user .*news"),
    ],
)
def test_a_refusal_is_final_and_shows_no_password(kafka, settings, complaint):
    with secure(kafka, "SASL_SSL", **settings) as broker, pytest.raises(NewsfoldError, match=complaint) as caught:
        broker.ensure_topics()
    assert not isinstance(caught.value, Unavailable)
    assert broker.settings.kafka_password not in str(caught.value)


@pytest.mark.parametrize(
    ("listener", "settings", "complaint"),
    [
        ("SASL_SSL", {"kafka_ca": None, "kafka_tls": True}, "certificate is not trusted"),
        ("SASL_SSL", {"kafka_ca": None}, "check --kafka-tls"),
        ("SASL_PLAINTEXT", {"kafka_user": None, "kafka_password": None}, "--kafka-user"),
        ("PLAINTEXT", {"kafka_tls": True}, "TLS"),
    ],
)
def test_a_mismatched_connection_says_what_to_check(kafka, impatient, listener, settings, complaint):
    with secure(kafka, listener, **settings) as broker, pytest.raises(Unavailable, match=complaint):
        broker.ensure_topics()


def test_an_absent_broker_is_one_line_and_leaks_no_thread(impatient):
    threads = set(threading.enumerate())
    broker = Broker(KafkaSettings(kafka=f"{HOST}:{free_port()}"))
    with pytest.raises(Unavailable, match=r"\Acannot reach Kafka at .*refused\Z"):
        broker.consumer("group")
    assert set(threading.enumerate()) <= threads


def test_a_truncated_log_counts_as_an_offset_out_of_range(broker):
    # How a topic that was made again shows, if the library checks its position before it fetches.
    with pytest.raises(connection.OffsetOutOfRange, match=r"\Anews has lost .* partition 1"), broker.plain_errors():
        raise errors.LogTruncationError({TopicPartition("news", 1): None})


def test_clients_outlive_a_broker_restart(kafka, broker, topic, monkeypatch):
    with broker.sender() as out, from_the_start(broker, topic) as consumer:
        out.send(topic, b"key", b"before")
        out.flush()
        assert [message.value for message in wait_until(lambda: poll(consumer), "a message")] == [b"before"]
        kafka.stop()
        try:
            with monkeypatch.context() as patch, pytest.raises(Unavailable):
                patch.setattr(sender, "DELIVERY_SECONDS", 0.5)
                out.send(topic, b"key", b"during")
                out.flush()
        finally:
            kafka.start()
        out.send(topic, b"key", b"after")
        assert out.flush() == {TopicPartition(topic, key_hash(b"key") % 3): 2}
        assert [message.value for message in wait_until(lambda: poll(consumer), "a message")] == [b"after"]


@pytest.mark.parametrize("live_first", [True, False])
def test_one_live_address_is_enough_beside_a_silent_one(kafka, topic, live_first):
    with socket.create_server((HOST, port := free_port())):
        addresses = [kafka.address, f"{HOST}:{port}"][:: 1 if live_first else -1]
        with Broker(KafkaSettings(kafka=",".join(addresses))) as broker:
            for _ in range(6):
                assert produce(broker, topic, [(b"key", b"value")]).sent == 1


def test_the_brokers_that_kafka_names_outlive_the_given_one(kafka, topic):
    with Proxy(kafka) as proxy:
        (broker := Broker(KafkaSettings(kafka=proxy.address))).ensure_topics([topic])
    with broker:
        assert produce(broker, topic, [(b"key", b"value")]).sent == 1
