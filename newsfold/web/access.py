"""Who may use the API and the console."""

import base64
import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from newsfold.web.settings import HttpSettings

CHALLENGE = {"WWW-Authenticate": 'Basic realm="newsfold", charset="UTF-8"'}


def refusal(headers: Headers, settings: HttpSettings, *, loopback: bool) -> HTTPException | None:
    if settings.token:
        # Digests, so that the time taken does not give away the token's length either.
        offered, wanted = (hashlib.sha256(token).digest() for token in (_offered(headers), settings.token.encode()))
        if not hmac.compare_digest(offered, wanted):
            return HTTPException(401, "give the --token as a bearer token, or as the password of any user", CHALLENGE)
    elif not loopback:
        return HTTPException(403, "on a --host beyond loopback, the API and the console answer only with --token set")
    elif not _is_local(headers.get("host", ""), settings.host):
        # Any web page can point its own name at 127.0.0.1, and then read what is served there.
        return HTTPException(403, "without --token set, only requests addressed to localhost are answered")
    return None


def _offered(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode("latin-1")
    try:
        return base64.b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _is_local(host_header: str, own_name: str) -> bool:
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        return name in ("localhost", own_name.lower()) or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
