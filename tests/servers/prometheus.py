"""A real Prometheus that scrapes one address."""

from contextlib import suppress

import httpx

from tests.servers import programs
from tests.servers.process import Server


class Prometheus(Server):
    def __init__(self, folder, target):
        super().__init__(folder)
        (self.folder / "prometheus.yml").write_text(
            "scrape_configs:\n"
            f"  - {{job_name: newsfold, scrape_interval: 1s, static_configs: [{{targets: ['{target}']}}]}}\n"
        )

    def command(self):
        files = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        return [programs.prometheus(), *files, f"--web.listen-address={self.address}"]

    def is_ready(self):
        with suppress(httpx.TransportError):
            return self._get("/-/ready").is_success

    def query(self, expression):
        """The value of each series, now."""
        reply = self._get("/api/v1/query", query=expression).raise_for_status().json()
        return [float(series["value"][1]) for series in reply["data"]["result"]]

    def _get(self, path, **parameters):
        return httpx.get(f"http://{self.address}{path}", params=parameters, trust_env=False)
