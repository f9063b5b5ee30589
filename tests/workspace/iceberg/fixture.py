"""The personality of Apache's REST fixture: it registers tables and honours locations."""

from pathlib import Path
from urllib.parse import unquote_plus

from pyiceberg.catalog.rest import CreateTableRequest
from pyiceberg.schema import Schema
from pyiceberg.table.metadata import TableMetadata

from ..api.auth import client_credentials, refuse
from ..errors import ApiError
from ..gateway import Gateway
from ..identities import Identity
from ..state import State
from ..web.messages import Request, member, members
from ..web.router import Routes
from . import metadata
from .catalog import Key
from .controls import Controls, Name, split
from .endpoints import NAMESPACE, table_reply
from .storage import Version
from .vending import Vending
from .wire import bad_request


class FixtureCatalog(Controls):
    """With `require_auth`, it takes any token of the workspace, and checks no privileges.

    `client_proof` narrows how a client may sign in: by the "form" alone, by a "plain header" alone,
    or by the form or a "decoded header", which is form-decoded as Keycloak does it.
    """

    base = ""

    def __init__(
        self,
        state: State,
        gateway: Gateway,
        url: str,
        warehouse: str | Path,
        *,
        s3: dict[str, str] | None = None,
        id_shift: int = 0,
        prefix: str = "",
        require_auth: bool = False,
        token_path: str = "/v1/oauth/tokens",
        oauth_scope: str | None = None,
        client_proof: str | None = None,
        default_format_version: int = 2,
    ):
        self.client_proof, self.default_format_version = client_proof, default_format_version
        self.warehouse = f"file://{warehouse}" if isinstance(warehouse, Path) else warehouse
        self.require_auth, self.oauth_scope = require_auth, oauth_scope
        self.scope = f"/{prefix}" if prefix else ""
        self._namespaces: dict[Key, dict[str, str]] = {}
        self._tables: dict[Key, Version] = {}
        self.vending = Vending()  # Vends nothing until it is given `properties`.
        super().__init__(state, gateway, url, s3, id_shift)
        tokens = Routes()
        tokens.on("POST", token_path, public=True)(self._token)
        gateway.routes.extend(tokens)

    def create_namespace(self, name: Name) -> None:
        with self._state.lock:
            self.add_namespace(split(name), {}, None)

    def tables(self) -> list[str]:
        with self._state.lock:
            return sorted(".".join(key) for key in self._tables)

    def sign_in(self, request: Request) -> None:
        if self.require_auth:
            request.caller = self._state.identities.authenticate(request.headers["Authorization"])

    def access(self, request: Request, key: Key) -> dict:
        if not self.vending.properties or "X-Iceberg-Access-Delegation" not in request.headers:
            return super().access(request, key)
        return self.vending.issue(self._tables[key].metadata.location, self._state.clock.millis())

    def overrides(self, request: Request) -> dict[str, str]:
        return {"prefix": self.scope[1:]} if self.scope else {}

    def children(self, parent: Key, who: Identity | None) -> list[str]:
        depth = len(parent)
        below = {key[depth] for key in self._namespaces if key[:depth] == parent and key != parent}
        if parent and not below:
            self.namespace_properties(parent, who)
        return list(below)

    def namespace_properties(self, namespace: Key, who: Identity | None) -> dict[str, str]:
        if namespace not in self._namespaces:
            raise _error(404, "NoSuchNamespaceException", "Namespace does not exist", namespace)
        return self._namespaces[namespace]

    def add_namespace(self, namespace: Key, properties: dict, who: Identity | None) -> None:
        if namespace in self._namespaces:
            raise _error(409, "AlreadyExistsException", "Namespace already exists", namespace)
        self._namespaces[namespace] = properties

    def names(self, namespace: Key, who: Identity | None) -> list[str]:
        self.namespace_properties(namespace, who)
        return [key[-1] for key in self._tables if key[:-1] == namespace]

    def current(self, key: Key, who: Identity | None, writing: bool = False) -> Version:
        if key not in self._tables:
            raise _error(404, "NoSuchTableException", "Table does not exist", key)
        return self._tables[key]

    def create(self, namespace: Key, wanted: CreateTableRequest, who: Identity | None) -> Version:
        key = self._free(namespace, wanted.name)
        location = wanted.location or "/".join([self.warehouse.rstrip("/"), *key])
        default = {"format-version": str(self.default_format_version)}
        added = {} if "format-version" in wanted.properties else default
        version = self.storage.write(metadata.created(wanted, location, added, self.id_shift))
        self.point(key, version, who)
        return version

    def point(self, key: Key, version: Version, who: Identity | None) -> None:
        self._tables[key] = version

    def remove(self, key: Key, who: Identity | None) -> None:
        del self._tables[key]

    def check_updates(self, updates: list[dict], table: TableMetadata) -> None:
        """As catalogs built on Iceberg 1.7 do."""
        for update in updates:
            if update["action"] == "remove-snapshots" and len(update["snapshot-ids"]) != 1:
                message = "Invalid set of snapshot ids to remove. Expected one value."
                raise ApiError(500, "IllegalArgumentException", message)
            if update["action"] == "add-schema":
                highest = Schema.model_validate(update["schema"]).highest_field_id
                if (last := update.get("last-column-id", highest)) < table.last_column_id:
                    raise bad_request(f"Invalid last column ID: {last} < {table.last_column_id}")

    def _add_endpoints(self) -> None:
        self._endpoints.add("POST", NAMESPACE + "/register", self._register)
        self._endpoints.add("POST", "/tables/rename", self._rename)

    def _register(self, request: Request, namespace: Key) -> dict:
        body = request.json()
        name, location = (member(body, each, str, True) for each in ("name", "metadata-location"))
        self.run_callback("create")
        key = self._free(namespace, name)
        self.point(key, self.storage.read(location), None)
        return table_reply(self._tables[key]) | self.access(request, key)

    def _rename(self, request: Request, _: Key) -> None:
        ends = (member(request.json(), each, dict, True) for each in ("source", "destination"))
        old, new = (
            (*members(end, "namespace", str), member(end, "name", str, True)) for end in ends
        )
        version = self.current(old, None)
        self.point(self._free(new[:-1], new[-1]), version, None)
        self.remove(old, None)

    def _token(self, state: State, request: Request):
        form = request.form()
        if form.get("grant_type") != "client_credentials":
            return refuse(400, "unsupported_grant_type", "Only client_credentials is supported.")
        if not (client := state.identities.find_client(*self._client_of(request))):
            return refuse(401, "invalid_client", "Client authentication failed")
        if self.oauth_scope and self.oauth_scope not in form.get("scope", "").split():
            return refuse(400, "invalid_scope", f"The scope must include {self.oauth_scope}.")
        seconds = state.settings.token_seconds
        token = state.identities.issue_token(client, seconds)
        return {"access_token": token, "token_type": "bearer", "expires_in": seconds}

    def _client_of(self, request: Request) -> tuple[str, ...]:
        client, in_header = client_credentials(request), bool(request.headers["Authorization"])
        if self.client_proof == ("form" if in_header else "plain header"):
            return "", ""
        decodes = in_header and self.client_proof == "decoded header"
        return tuple(map(unquote_plus, client)) if decodes else client

    def _free(self, namespace: Key, name: str) -> Key:
        if name in self.names(namespace, None):
            raise _error(409, "AlreadyExistsException", "Table already exists", (*namespace, name))
        return (*namespace, name)


def _error(status: int, kind: str, what: str, key: Key) -> ApiError:
    return ApiError(status, kind, f"{what}: {'.'.join(key)}")
