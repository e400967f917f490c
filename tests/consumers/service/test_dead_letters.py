import json
import time

import pytest

from tests.consumers.registry.registry import ARTICLE, avro, running_registry
from tests.deployment import ids_of, newsfold
from tests.news import report
from tests.servers.process import wait_until

BAD = (b"k", b"{")


def unmapped(id, seed=None):
    """Valid only with `MAPPING`."""
    return id.encode(), json.dumps({"id": id, "parts": [report(id, seed)["text"]]}).encode()


MAPPING = ["--field", "text=parts.0"]


def letters(site, count):
    wait_until(lambda: len(site.messages(site.kafka.dead_letter_topic)) >= count, "the dead letters", 60)
    return site.messages(site.kafka.dead_letter_topic)


def test_bad_messages_are_set_aside_and_the_partition_moves_on(site):
    site.service("--copies-only").start()
    bad = [(b"k", b"\xff{"), (b"k", b'{"id": "empty"}'), (None, None), (b"k", b"[" * 100_000)]
    site.send_raw([*bad, (b"k", json.dumps(report("good")).encode())])
    site.settle(["good"])
    assert sorted(((m.key, m.value) for m in letters(site, len(bad))), key=str) == sorted(bad, key=str)
    headers = [dict(letter.headers) for letter in letters(site, len(bad)) if letter.key]
    assert len({found["offset"] for found in headers}) == 3
    assert all(found["reason"] and found["partition"].isdigit() for found in headers)


def test_no_flood_of_bad_messages_stops_a_topic_that_has_articles(site):
    site.send_raw([*[BAD] * 1200, (b"k", json.dumps(report("behind them")).encode())])
    service = site.service("--copies-only").start()
    site.settle(["behind them"])
    assert service.metric('rejects_total{reason="malformed"}') == len(letters(site, 1200)) == 1200
    service.stop()
    site.expire_input()
    site.send_raw([BAD] * 300)
    site.service("--copies-only").start()
    letters(site, 1500)


@pytest.mark.parametrize("limit", [[], ["--max-dead-letters", 0.5]])
def test_a_wrong_mapping_stops_the_service_with_nothing_skipped(site, limit):
    if limit:
        site.send([report("valid")])
    site.send_raw((b"k", unmapped(str(number))[1]) for number in range(300))
    assert "--max-dead-letters" in site.refusal("--copies-only", *limit)
    site.service("--copies-only", *MAPPING).start()
    site.settle(map(str, range(300)))


def test_resend_brings_dead_letters_back_once_and_undoes_nothing_later(site):
    def resend():
        return newsfold("resend", *site.kafka_flags, "--namespace", site.name, *MAPPING).stderr

    service = site.service("--copies-only").start()
    site.send(stored := [report("retracted")])
    site.settle(ids_of(stored))
    site.send_raw([*map(unmapped, ("a", "b", "retracted", "withdrawn", "rewritten")), (b"withdrawn", None)])
    site.send_raw([unmapped("rewritten", seed="a")])
    letters(site, 6)
    site.command("delete", "retracted")
    service.stop()
    site.service("--copies-only", *MAPPING).start()
    told = resend()
    assert "sent 4 messages" in told and "left out 2 whose" in told
    site.settle(ids := ["a", "b", "rewritten", "retracted", "withdrawn"])
    a, b, rewritten, *gone = site.lookup(ids).values()
    assert b and a == rewritten and gone == [None, None]
    assert "sent 0 messages" in resend()


def test_a_schema_registry_that_is_away_pauses_the_work_and_makes_no_dead_letters(site):
    with running_registry() as registry:
        service = site.service("--copies-only", "--schema-registry", registry.url).start()
        registry.status = 503
        site.send_raw([(b"7", registry.add(ARTICLE) + avro(ARTICLE, {"id": "7", "title": "Rain", "text": None}))])
        wait_until(lambda: service.metric('paused{cause="registry_unavailable"}'), "the pause")
        for _ in range(15):  # It stays unready from one try to the next.
            time.sleep(0.1)
            assert "registry" in service.get("/readyz")[1]
        registry.status = None
        site.settle(["7"])
    assert not any(site.broker.end_offsets([site.kafka.dead_letter_topic]).values())
