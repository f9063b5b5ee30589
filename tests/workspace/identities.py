"""Users, service principals and their tokens."""

import base64
import json
import secrets
import uuid
from dataclasses import dataclass, field

from .clock import Clock
from .errors import ApiError

EVERYONE = "account users"
ALL_APIS = "all-apis"


@dataclass(eq=False)
class Identity:
    name: str  # What grants and owners use: an email address or an application id.
    display_name: str
    id: int
    token: str  # A personal access token.
    groups: set[str] = field(default_factory=set)
    admin: bool = False  # Passes every privilege check.
    client_id: str | None = None
    client_secret: str | None = None
    tenant_id: str | None = None  # Set where Entra, not the workspace, checks the secret.
    scopes: set[str] = field(default_factory=lambda: {ALL_APIS})  # Of its token and its secret.
    is_in_browser: bool = False  # Signed in there, so that a login is allowed at once.

    @property
    def id_token(self) -> str:
        """Another provider's token for it, which federation admits. Google's is a bearer token."""
        parts = ({"alg": "RS256"}, {"sub": self.name, "exp": 4_000_000_000}, self.token)
        encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
        return b".".join(encoded).decode().replace("=", "")

    @property
    def principals(self) -> set[str]:
        """Every name through which a grant reaches this identity."""
        return {self.name, EVERYONE, *self.groups}


def principal_name(principal: Identity | str) -> str:
    return principal if isinstance(principal, str) else principal.name


class Identities:
    def __init__(self, clock: Clock):
        self._clock = clock
        self._by_name: dict[str, Identity] = {}
        self._tokens: dict[str, tuple[Identity, int | None]] = {}
        self._scopes: dict[str, set[str]] = {}
        # Authorisation codes and refresh tokens, each good once: whose, and what it must come with.
        self.grants: dict[str, tuple[Identity, dict[str, str]]] = {}

    def first(self, test) -> Identity | None:
        return next(filter(test, self._by_name.values()), None)

    def add_user(self, name: str, groups=(), admin: bool = False) -> Identity:
        if name in self._by_name:
            raise ValueError(f"{name} already exists")
        number = 7_000_000_000_000_001 + len(self._by_name)
        user = Identity(name, name, number, f"dapi{secrets.token_hex(16)}", set(groups), admin)
        self._by_name[name] = user
        self._tokens[user.token] = (user, None)
        if name.endswith(".gserviceaccount.com"):
            self._tokens[user.id_token] = (user, None)
        return user

    def add_service_principal(self, display_name: str, groups=(), entra: bool = False) -> Identity:
        principal = self.add_user(str(uuid.uuid4()), groups)
        principal.display_name = display_name
        principal.client_id = principal.name
        # Entra's secrets hold characters that a form has to encode.
        principal.client_secret = ("a+b&c=~" if entra else "dose") + secrets.token_hex(16)
        principal.tenant_id = str(uuid.uuid4()) if entra else None
        return principal

    def exists(self, principal: str) -> bool:
        return any(principal in identity.principals for identity in self._by_name.values())

    def principals_of(self, name: str) -> set[str]:
        return self._by_name[name].principals if name in self._by_name else {name}

    def find_client(self, client_id: str, secret: str) -> Identity | None:
        identity = self._by_name.get(client_id)
        return identity if identity and identity.client_secret == secret else None

    def issue_token(self, identity: Identity, seconds: int, scopes=(ALL_APIS,)) -> str:
        token = f"eyJ{secrets.token_urlsafe(32)}"
        self._scopes[token] = set(scopes)
        self._tokens[token] = (identity, self._clock.millis() + seconds * 1000)
        return token

    def revoke_tokens(self, identity: Identity) -> None:
        self._tokens = {key: held for key, held in self._tokens.items() if held[0] is not identity}

    def scopes_of(self, authorization: str) -> set[str]:
        """Of a token that `authenticate` has accepted."""
        token = authorization.partition(" ")[2]
        return self._scopes.get(token, self._tokens[token][0].scopes)

    def authenticate(self, authorization: str | None) -> Identity:
        scheme, _, token = (authorization or "").partition(" ")
        if scheme.lower() != "bearer" or not token:
            message = "Credential was not sent or was of an unsupported type for this API."
            raise ApiError(401, "UNAUTHENTICATED", message)
        if token not in self._tokens:
            raise ApiError(401, "UNAUTHENTICATED", "Invalid access token.")
        identity, expires_at = self._tokens[token]
        if expires_at is not None and self._clock.millis() >= expires_at:
            raise ApiError(401, "UNAUTHENTICATED", "Token is expired.")
        return identity
