"""What becomes of the service when its topics change under it."""

import json

from kafka import KafkaProducer

from tests.deployment import ids_of, newsfold
from tests.news import feed, report
from tests.servers.process import wait_until


def test_start_latest_applies_to_the_first_run_alone(site):
    site.send([report("old")])
    site.service("--copies-only", "--start", "latest").start().stop()
    site.send([report("while down")])
    site.service("--copies-only", "--start", "latest").start()
    site.settle(["while down"])
    assert site.lookup(["old"]) == {"old": None}


def test_a_topic_that_was_made_again_stops_the_service_until_reset(site):
    service = site.service("--copies-only").start()
    site.send(feed(20))
    site.settle(ids_of(feed(20)))
    site.delete_topics(site.topic)
    wait_until(lambda: "is gone" in service.get("/readyz")[1], "the pause")
    with site.neighbour() as producer:
        producer.send(records := feed(40, prefix="b"))
    message = service.exit_message()
    assert "deleted and made again" in message
    newsfold(*message.partition("run: newsfold ")[2].split(), *site.store_flags[:2])
    site.service("--copies-only").start()
    site.settle(ids_of(records))


def test_an_offset_that_kafka_no_longer_has_stops_the_service(site):
    site.service("--copies-only").start().stop()
    site.send(feed(40))
    site.expire_input()
    assert "newsfold reset" in site.refusal("--copies-only")


def test_the_marker_of_a_transaction_may_expire(site):
    service = site.service("--copies-only").start()
    with KafkaProducer(bootstrap_servers=site.kafka.kafka, transactional_id=site.name) as producer:
        producer.init_transactions()
        for id, end in {"kept": producer.commit_transaction, "aborted": producer.abort_transaction}.items():
            producer.begin_transaction()
            producer.send(site.topic, json.dumps(report(id)).encode(), partition=0).get()
            end()
    wait_until(lambda: sum(site.broker.end_offsets([site.topic]).values()) == 4, "both markers")
    site.settle(["kept"])
    service.stop()
    site.expire_input()
    site.service("--copies-only").start()
    site.send([report("later")])
    site.settle(["later"])
    assert site.lookup(["aborted"]) == {"aborted": None}


def test_its_own_topics_are_made_again(site):
    site.service("--copies-only").start()
    site.send([report("before"), report("kept")])
    wait_until(site.is_drained, "the first results")
    site.command("delete", "before")
    site.command("label", "kept", "north")
    wait_until(site.is_drained, "the journal")
    before = site.broker.topic_ids(topics := site.kafka.own_topics)
    site.delete_topics(*topics)
    site.send([report("after")])
    site.send_raw([(b"bad", b"{")])
    wait_until(lambda: len(site.broker.topic_ids(topics).items() - before.items()) == len(topics), "new topics", 60)
    site.settle(["after"])
    wait_until(lambda: site.messages(site.kafka.dead_letter_topic), "the dead letter")
    wait_until(lambda: len(site.messages(site.kafka.corrections_topic)) >= 2, "the journal")
    journal = [json.loads(message.value) for message in site.messages(site.kafka.corrections_topic)]
    assert {(entry["action"], *entry["ids"]) for entry in journal} == {("delete", "before"), ("label", "kept")}


def test_a_broker_that_gains_topic_ids_has_made_nothing_again(site):
    site.service("--copies-only").start().stop()
    site.namespace.client.hset(key := site.namespace.key("topics"), site.topic, "None")  # As read from one without.
    site.service("--copies-only").start()
    assert site.namespace.client.hget(key, site.topic).decode() == site.broker.topic_ids([site.topic])[site.topic]
