"""Strikes a two-worker service with one fault after another while a mixed feed flows, and audits it after each."""

import random
import time
from collections import Counter
from contextlib import suppress

import newsfold
from newsfold.state.connection import plain_errors, primaries
from newsfold.state.models.lessons import lesson_backlog
from newsfold.state.models.status import model_status
from newsfold.state.verify.verify import findings
from newsfold.stream.errors import NewsfoldError, Unavailable
from tests.consumers.service.faults import MAX_MEMORY, Faults
from tests.consumers.service.newsroom import Newsroom
from tests.deployment import Deployment
from tests.servers.process import wait_until

ARTICLES_A_ROUND = 300
RECOVERY_SECONDS = 240
SETTLE_SECONDS = 60  # For results that a repair is yet to outrank.
UNEXPLAINED_SECONDS = 45  # The longest that work may stand still while /readyz says "ok".


class Round:
    """One fault's share of the feed, in three parts: before it, in flight, and after it."""

    def __init__(self, site, newsroom, index):
        self._site, self._newsroom, self._index = site, newsroom, index
        self._rest = []

    def begin(self, lossy=False):
        wait_until(self._editor_is_connected, "the editor")
        self._newsroom.correct(self._index)
        if lossy:  # A correction is only as durable as Redis until it is journalled.
            wait_until(self._site.is_drained, "the journal")
        messages, before = self._newsroom.messages(), _offsets(self._site)
        self._site.send_raw(messages[::3])
        wait_until(lambda: _offsets(self._site) != before, "work to begin", pause=0.005)
        self._site.send_raw(messages[1::3])
        self._rest = messages[2::3]

    def go_on(self):
        self._site.send_raw(self._rest)
        self._rest = []

    def _editor_is_connected(self):
        """A client repeats no command, so the first to meet a dead node fails. That must not be a correction."""
        with suppress(Unavailable), self._index.connected() as namespace:
            return primaries(namespace.client)


def storm(folder, kafka, store, kinds, seed=0, hurried=True, tell=lambda line: None):
    """Returns how much was sent, and what went wrong. It ends at the first fault after which anything has."""
    url, newsroom, struck = getattr(store, "url_of_all", store.url), Newsroom(seed, ARTICLES_A_ROUND), Counter()
    with Deployment(folder, kafka.address, url) as site, newsfold.open(redis=url, namespace=site.name) as index:
        service = site.service("--workers", 2, "--max-memory", MAX_MEMORY).start()
        faults, unlearned = Faults(site, service, kafka, store, random.Random(seed), hurried), 0
        site.send_raw(newsroom.messages())
        wrong = _recover(site, service, newsroom)
        for kind in kinds:
            if wrong:
                break
            started = time.monotonic()
            getattr(faults, kind)(work := Round(site, newsroom, index))
            work.go_on()
            wrong = _recover(site, service, newsroom)
            short = newsroom.labels_sent - model_status(site.namespace).examples
            if kind == "emptied_redis":  # A rebuild does not learn from an article that is deleted in the same batch.
                unlearned = min(max(0, short), len(newsroom.deleted))
            if short != unlearned:
                wrong["labels not learned" if short > unlearned else "labels learned twice"] = abs(short - unlearned)
            struck[kind] += 1
            tell(f"{kind}: {wrong or 'recovered'} after {time.monotonic() - started:.0f} s")
        if logs := [str(s.log) for s in site.services if "Traceback" in s.log.read_text()]:
            wrong["tracebacks"] = logs
        return {"faults": dict(struck), "sent": dict(newsroom.counts), "wrong": wrong}


def _recover(site, service, newsroom):
    """Wait for the end of the work, with no help given, and audit."""
    url, deadline = site.store_flags[1], time.monotonic() + RECOVERY_SECONDS
    reached, moved_at, done_at = None, time.monotonic(), None
    while True:
        time.sleep(0.3)
        status, why = service.get("/readyz")
        offsets, now = _patiently(_offsets, site, url=url), time.monotonic()
        if status == 200 and _patiently(lambda: site.is_drained() and not lesson_backlog(site.namespace), url=url):
            done_at, moved_at = done_at or now, now
            wrong = _patiently(lambda: newsroom.audit(site) | {"verify findings": findings(site.namespace)}, url=url)
            if wrong and (not any(wrong.values()) or now > done_at + SETTLE_SECONDS):
                return {name: [*map(str, found[:10]), len(found)] for name, found in wrong.items() if found}
        elif status != 200 or offsets != reached:
            reached, moved_at = offsets, now
        if now > moved_at + UNEXPLAINED_SECONDS:
            return {"stood still, and was ready": offsets and str(offsets)}
        if now > deadline or service.process.poll() is not None:
            return {"did not recover": why}


def _offsets(site):
    return site.namespace.client.hgetall(site.namespace.key("offsets"))


def _patiently(question, *arguments, url):
    """None while a server is away."""
    with suppress(NewsfoldError), plain_errors(url):
        return question(*arguments)
    return None
