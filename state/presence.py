"""Which services are running on a namespace. One that is killed counts until its term runs out."""

import os
import socket
from datetime import timedelta

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script
from newsfold.stream.clock import MILLISECOND
from newsfold.stream.errors import NewsfoldError

PRESENCE = Script("clock.lua", "presence.lua")
TERM = timedelta(seconds=15)


def announce(namespace: Namespace, term: timedelta = TERM) -> None:
    namespace.run(PRESENCE, [f"process {os.getpid()} on {socket.gethostname()}", term // MILLISECOND])


def withdraw(namespace: Namespace) -> None:
    announce(namespace, timedelta(0))


def refuse_if_served(namespace: Namespace) -> None:
    """A service would build a dropped namespace again from Kafka."""
    if running := namespace.run(PRESENCE, ["", 0]):
        raise NewsfoldError(
            f"a service is running on namespace {namespace.name} ({b', '.join(running).decode()}): stop it first. "
            f"One that was killed counts for {TERM.seconds} s more"
        )
