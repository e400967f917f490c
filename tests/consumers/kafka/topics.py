"""Makes, fills and reads topics for the tests of the Kafka clients."""

import random

noise = random.Random(1).randbytes


def create(admin, name, **configs):
    configs = {key.replace("_", "."): str(value) for key, value in configs.items()}
    admin.create_topics({name: {"num_partitions": 1, "configs": configs}}, wait_for_metadata=True)


def from_the_start(broker, *topics):
    consumer = broker.consumer(None)
    consumer.assign(broker.partitions(topics))
    for part, offset in broker.first_offsets(topics).items():
        consumer.seek(part, offset)
    return consumer


def poll(consumer, most=500):
    return [message for messages in consumer.poll(50, most).values() for message in messages]


def read(broker, topic):
    return list(broker.read(broker.first_offsets([topic]), broker.end_offsets([topic])))
