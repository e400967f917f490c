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
    """Why this request may not read. The write token reads too, as a browser keeps one password for a site."""
    if _offers(headers, settings.token) or _offers(headers, settings.write_token):
        return None
    if settings.token:
        return HTTPException(401, "give the --token as a bearer token, or as the password of any user", CHALLENGE)
    if not loopback:
        return HTTPException(403, "on a --host beyond loopback, the API and the console answer only with --token set")
    if not _is_local(headers.get("host", ""), settings.host):
        # Any web page can point its own name at 127.0.0.1, and then read what is served there.
        return HTTPException(403, "without --token set, only requests addressed to localhost are answered")
    return None


def require_writer(headers: Headers, settings: HttpSettings) -> None:
    if not settings.write_token:
        raise HTTPException(403, "writing is off: start newsfold with --write-token to turn it on")
    if _is_from_another_site(headers):  # A browser adds the password that it keeps to any site's form.
        raise HTTPException(403, "a page of another site cannot change anything here")
    if not _offers(headers, settings.write_token):
        raise HTTPException(401, "give the --write-token as a bearer token, or as the password of any user", CHALLENGE)


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers send the first header over HTTPS and to localhost, and the second with every POST."""
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site:
        return site not in ("same-origin", "none")
    return origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()


def _offers(headers: Headers, token: str | None) -> bool:
    # Digests, so that the time taken does not give away the token's length either.
    offered, wanted = (hashlib.sha256(text).digest() for text in (_offered(headers).strip(), (token or "").encode()))
    return bool(token) and hmac.compare_digest(offered, wanted)


def _offered(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.encode("latin-1")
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
