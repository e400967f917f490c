"""Fetches schemas from a registry with Confluent's API."""

import base64
import ssl
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, urlopen

import msgspec

from newsfold.consumers.registry.settings import RegistrySettings, RegistryUnavailable
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import UsageError

TIMEOUT_SECONDS = 5  # Short, as the worker reads nothing meanwhile.
_MAX_REPLY_BYTES = 16 << 20
# The registry's own codes for a subject, a version and a schema that it lacks. Any other 404 is from a wrong URL.
_NO_SUCH_SCHEMA = (40401, 40402, 40403)


class SchemaReference(msgspec.Struct):
    name: str
    subject: str
    version: int


class Schema(msgspec.Struct, rename={"text": "schema", "kind": "schemaType"}):
    text: str
    kind: str = "AVRO"
    references: list[SchemaReference] | None = None


class _Refusal(msgspec.Struct):
    error_code: int


class Registry:
    def __init__(self, settings: RegistrySettings) -> None:
        try:
            url = urlsplit(settings.schema_registry or "")
            is_secure = url.scheme == "https"
            self._tls = ssl.create_default_context(cafile=settings.schema_registry_ca) if is_secure else None
        except ValueError:
            raise UsageError("--schema-registry must be a URL, such as http://registry:8081") from None
        except OSError as error:
            raise UsageError(f"--schema-registry-ca: {error.strerror}") from None
        self._url = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl().rstrip("/")
        user = settings.schema_registry_user or unquote(url.username or "")
        password = settings.schema_registry_password or unquote(url.password or "")
        self._login = user and base64.b64encode(f"{user}:{password}".encode()).decode()

    def schema(self, id: int | str) -> Schema:
        """By its number or its GUID. Raises Rejected if the registry has no such schema, or RegistryUnavailable."""
        return self._get(f"schemas/{'ids' if isinstance(id, int) else 'guids'}/{id}")

    def references(self, schema: Schema) -> dict[str, str]:
        """The text of each schema that this one needs, by name, with each after those that it needs in turn."""
        texts: dict[str, str] = {}
        started: set[str] = set()

        def gather(needy: Schema) -> None:
            for reference in needy.references or ():
                if reference.name not in started:
                    started.add(reference.name)
                    found = self._get(f"subjects/{quote(reference.subject, safe='')}/versions/{reference.version}")
                    gather(found)
                    texts[reference.name] = found.text

        gather(schema)
        return texts

    def _get(self, path: str) -> Schema:
        request = Request(f"{self._url}/{path}", headers={"Accept": "application/vnd.schemaregistry.v1+json, */*"})
        if self._login:
            request.add_unredirected_header("Authorization", f"Basic {self._login}")
        try:
            try:
                with urlopen(request, timeout=TIMEOUT_SECONDS, context=self._tls) as reply:
                    return msgspec.json.decode(reply.read(_MAX_REPLY_BYTES), type=Schema)
            except HTTPError as refusal:
                with refusal:
                    raise self._explained(path, refusal) from None
        except (OSError, HTTPException) as error:
            raise self._unavailable(f"is out of reach: {getattr(error, 'reason', error)}") from None
        except ValueError:
            raise self._unavailable("does not answer as a schema registry does") from None

    def _explained(self, path: str, refusal: HTTPError) -> Exception:
        if refusal.code == HTTPStatus.NOT_FOUND:
            if msgspec.json.decode(refusal.read(_MAX_REPLY_BYTES), type=_Refusal).error_code in _NO_SUCH_SCHEMA:
                return Rejected("malformed", f"the message needs {path}, which the schema registry does not have")
        elif refusal.code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return self._unavailable("refuses the login; see --schema-registry-user and --schema-registry-password")
        return self._unavailable(f"answers with status {refusal.code}")

    def _unavailable(self, problem: str) -> RegistryUnavailable:
        return RegistryUnavailable(f"the schema registry at {self._url} {problem}")
