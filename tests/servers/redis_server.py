"""One real Redis or Valkey server."""

from contextlib import suppress
from urllib.parse import quote

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from newsfold.state.embedded import fetched_valkey
from tests.servers.certificates import Certificates
from tests.servers.process import HOST, Server, wait_until


class RedisServer(Server):
    """Keeps nothing on disk but what `save()` writes, so `restart()` loses all later writes.

    `binary` defaults to the embedded Valkey. `users` maps names to `(password, ACL rules)`; it turns the default
    user off, and `url` and `client` log in as the first. Other keywords are configuration: `maxmemory="9mb"`.
    """

    def __init__(self, folder, binary=None, *, port=None, tls=False, users=None, **configuration):
        super().__init__(folder, port)
        self.binary = binary or fetched_valkey()
        self.certificates = Certificates(self.folder) if tls else None
        self.users = users or {}
        self.url = self.url_for(next(iter(self.users), None))
        self.client = redis.Redis.from_url(self.url, protocol=2, retry=Retry(NoBackoff(), 0), socket_timeout=30)
        self.configuration = self.folder / "redis.conf"
        self.configuration.write_text("\n".join(self._lines(configuration)) + "\n")

    def url_for(self, user, password=None):
        login = f"{user}:{quote(password or self.users[user][0], safe='')}@" if user else ""
        if self.certificates:
            return f"rediss://{login}{self.address}?ssl_ca_certs={quote(str(self.certificates.authority))}"
        return f"redis://{login}{self.address}"

    def _lines(self, configuration):
        yield from (f"bind {HOST}", 'save ""', "repl-diskless-sync-delay 0")
        if self.certificates:
            yield from ("port 0", f"tls-port {self.port}", "tls-auth-clients no")
            yield from (f'tls-{part}-file "{self.certificates.server}"' for part in ("cert", "key"))
        else:
            yield f"port {self.port}"
        if self.users:
            yield "user default off"
            yield from (f"user {name} on >{password} {rules}" for name, (password, rules) in self.users.items())
        yield from (f"{name.replace('_', '-')} {value}" for name, value in configuration.items())

    def command(self):
        return [self.binary, self.configuration]

    def is_ready(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def heal(self):
        if not self.process:
            self.start()

    def save(self):
        self.client.save()

    @property
    def is_primary(self):
        return self.client.info("replication")["role"] == "master"

    def await_replica(self, primary):
        """Wait until this server holds all that `primary` held at the call."""
        target = primary.client.info("replication")["master_repl_offset"]

        def has_caught_up():
            info = self.client.info("replication")
            follows = info.get("master_port") == primary.port and info["master_link_status"] == "up"
            is_fed = any(
                replica.get("port") == self.port and replica["state"] == "online" and replica["offset"] >= target
                for replica in primary.client.info("replication").values()
                if isinstance(replica, dict)
            )
            return follows and is_fed and info["slave_repl_offset"] >= target

        wait_until(has_caught_up, f"{self.address} to catch up with {primary.address}")

    def stop_replicating(self):
        """Make this replica miss its primary's writes, by having it log in wrongly."""
        self.client.config_set("masteruser", "nobody", "masterauth", "wrong")
        self.client.client_kill_filter(_type="master")

    def resume_replicating(self):
        self.client.config_set("masteruser", "", "masterauth", "")
