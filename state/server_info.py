"""What the primaries say of themselves. A managed service may leave out any field."""

from typing import Any

from newsfold.state.connection import Client, primaries
from newsfold.stream.errors import NewsfoldError


def reported(client: Client, section: str, *fields: str) -> list[list[Any]]:
    """For each of these fields of `INFO`, its value on every primary that gives it."""
    reports = [server.info(section) for server in primaries(client)]
    return [[report[field] for report in reports if field in report] for field in fields]


def run_ids(client: Client) -> set[str]:
    """They change with a restart or a failover, even one so quick that no command fails."""
    [ids] = reported(client, "server", "run_id")
    return set(map(str, ids))


def refuse_eviction(client: Client) -> None:
    [policies] = reported(client, "memory", "maxmemory_policy")
    for policy in set(policies) - {"noeviction"}:
        raise NewsfoldError(
            f"Redis may evict keys (maxmemory-policy {policy}), which would damage the index: "
            "set maxmemory-policy noeviction"
        )
