import pytest

from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.settings import KafkaSettings
from newsfold.stream.errors import UsageError


def test_a_namespace_has_its_own_group_and_output_topics():
    assert KafkaSettings().for_namespace("default") == KafkaSettings()
    blue = KafkaSettings().for_namespace("blue")
    assert (blue.group, *blue.topics) == (
        "newsfold.blue",
        "news.articles",
        "news.clusters.blue",
        "news.cluster-events.blue",
        "news.dead-letters.blue",
        "news.corrections",
    )


@pytest.mark.parametrize(
    "wrong",
    [
        {"start": "yesterday"},
        {"kafka": "kafka://user:secret@host"},
        {"kafka_user": "me"},
        {"kafka_ca": "/absent.pem"},
        {"input_topic": ("two words",)},
        {"input_topic": ("news.clusters",)},
    ],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(UsageError) as caught:
        Broker(KafkaSettings(**wrong))
    assert "secret" not in str(caught.value)
