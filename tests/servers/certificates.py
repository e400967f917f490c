"""A throwaway certificate authority for the TLS listeners."""

from tests.servers.process import HOST


class Certificates:
    """PEM files: `authority`, and a key with its certificate for the `server` and for a `client`."""

    def __init__(self, folder):
        self.authority, self.server, self.client = (folder / f"{name}.pem" for name in ("ca", "server", "client"))
        import trustme  # Slow to import, and only secure servers need it.

        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        for path, name in ((self.server, HOST), (self.client, "client.test")):
            authority.issue_cert(name, common_name=name).private_key_and_cert_chain_pem.write_to_path(path)
