"""A throwaway certificate authority for the TLS listeners."""

from tests.servers.process import HOST


class Certificates:
    """PEM files: `authority`, and a key with its certificate for the `server` and for a `client`."""

    def __init__(self, folder):
        self.authority, self.server, self.client = (folder / f"{name}.pem" for name in ("ca", "server", "client"))
        import trustme  # Slow to import, and only secure servers need it.
        from cryptography.hazmat.primitives import serialization as keys

        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        for path, name in ((self.server, HOST), (self.client, "client.test")):
            issued = authority.issue_cert(name, common_name=name)
            key = keys.load_pem_private_key(issued.private_key_pem.bytes(), password=None)
            for_java = key.private_bytes(keys.Encoding.PEM, keys.PrivateFormat.PKCS8, keys.NoEncryption())
            path.write_bytes(for_java + issued.cert_chain_pems[0].bytes())
