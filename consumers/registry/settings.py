"""How to reach a schema registry."""

from pathlib import Path
from typing import Annotated

from newsfold.stream.errors import Unavailable, UsageError
from newsfold.stream.settings import Settings, about


class RegistryUnavailable(Unavailable):
    """The registry cannot be asked. The message that needs it is not at fault, and waits."""


class RegistrySettings(Settings, frozen=True):
    schema_registry: Annotated[
        str | None,
        about("URL of the registry, for Avro, Protobuf and JSON in Confluent's framing.", secret=True),
    ] = None
    schema_registry_user: Annotated[str | None, about("Its user name or API key, unless the URL holds one.")] = None
    schema_registry_password: Annotated[str | None, about("Its password or API secret.", secret=True)] = None
    schema_registry_ca: Annotated[
        Path | None, about("PEM file of the authorities to trust for it, in place of the system's.")
    ] = None

    def __post_init__(self) -> None:
        if self.schema_registry and not self.schema_registry.lower().startswith(("http://", "https://")):
            raise UsageError("--schema-registry must be a URL, such as http://registry:8081")
        if (self.schema_registry_user is None) != (self.schema_registry_password is None):
            raise UsageError("--schema-registry-user and --schema-registry-password go together")
