import uuid

import pytest
from kafka import KafkaAdminClient

from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.settings import KafkaSettings


@pytest.fixture
def broker(kafka):
    name = uuid.uuid4().hex
    settings = KafkaSettings(kafka=kafka.address, input_topic=(name,), corrections_topic=f"{name}.fixes", partitions=3)
    with Broker(settings.for_namespace(name)) as broker:
        yield broker


@pytest.fixture
def topic(broker):
    broker.ensure_topics(broker.settings.input_topic)
    return broker.settings.input_topic[0]


@pytest.fixture(scope="module")
def admin(kafka):
    with KafkaAdminClient(bootstrap_servers=kafka.address) as admin:
        yield admin
