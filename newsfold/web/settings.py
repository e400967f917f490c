"""Where HTTP is served, and to whom."""

from typing import Annotated

from msgspec.structs import force_setattr

from newsfold.stream.errors import UsageError
from newsfold.stream.settings import Settings, about


class HttpSettings(Settings, frozen=True):
    """A `min_length`, even of 0, has an empty variable count as a value, so that it can be refused below."""

    host: Annotated[str, about("Address to listen on. Beyond loopback, the API and console need --token.")] = (
        "127.0.0.1"
    )
    port: Annotated[int, about("Port of the metrics, the API and the console.", ge=0, le=65535)] = 9400
    token: Annotated[
        str | None, about("What the API and console ask for, as a bearer token or password.", secret=True, min_length=0)
    ] = None
    write_token: Annotated[
        str | None,
        about("Turns on posting articles and corrections, and is the only token for them.", secret=True, min_length=0),
    ] = None

    def __post_init__(self) -> None:
        for name, flag in (("token", "--token"), ("write_token", "--write-token")):
            if (given := getattr(self, name)) is None:
                continue
            # A secret that was read from a file often ends in a line break, which no header can carry.
            force_setattr(self, name, token := given.strip())
            if not token:
                raise UsageError(f"{flag} is empty: give it a value, or unset NEWSFOLD_{name.upper()}")
            if not token.isprintable():
                raise UsageError(f"{flag} holds a line break or another character that no request can carry")
        if self.token and self.token == self.write_token:
            raise UsageError("--write-token must differ from --token, or every reader could write")
