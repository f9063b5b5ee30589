"""OAuth discovery, logins, the two token endpoints, and who the caller is."""

import base64
import hashlib
import re
import secrets
from urllib.parse import urlencode

from ..identities import ALL_APIS
from ..state import WORKSPACE_ID, State
from ..web.messages import Request, Response, json_response
from ..web.router import Routes, no_endpoint

DATABRICKS_RESOURCE = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d"
MANAGEMENT_RESOURCE = "https://management.core.windows.net/"
ACCOUNT_ID = "00000000-0000-4000-8000-0000000000ac"
_OF_ACCOUNT = f"/oidc/accounts/{ACCOUNT_ID}"
_KNOWN_SCOPES = {ALL_APIS, "sql", "files", "unity-catalog", "query-history", "scim", "jobs"}

routes = Routes()


@routes.on("GET", "/.well-known/databricks-config", public=True)
def host_metadata(state: State, request: Request):
    if state.settings.custom_url:
        endpoint = f"{request.origin}/oidc/accounts/{{account_id}}"
        return {"oidc_endpoint": endpoint, "account_id": ACCOUNT_ID}
    return {"oidc_endpoint": f"{request.origin}/oidc", "workspace_id": str(WORKSPACE_ID)}


@routes.on("GET", "/oidc/.well-known/oauth-authorization-server", public=True)
@routes.on("GET", f"{_OF_ACCOUNT}/.well-known/oauth-authorization-server", public=True)
def discovery(state: State, request: Request):
    issuer = request.origin + _issuer_path(state, request)
    return {
        "issuer": issuer,
        "authorization_endpoint": f"{issuer}/v1/authorize",
        "token_endpoint": f"{issuer}/v1/token",
    }


@routes.on("POST", "/oidc/v1/token", public=True)
@routes.on("POST", f"{_OF_ACCOUNT}/v1/token", public=True)
def workspace_token(state: State, request: Request):
    _issuer_path(state, request)
    form = request.form()
    if form.get("grant_type") in ("authorization_code", "refresh_token"):
        return _users_token(state, form)
    if form.get("grant_type") == "urn:ietf:params:oauth:grant-type:token-exchange":
        client = _federated(state, form.get("subject_token"), form.get("client_id"))
        if form.get("subject_token_type") != "urn:ietf:params:oauth:token-type:jwt":
            return refuse(400, "invalid_request", "The subject token must be a JWT.")
    elif form.get("grant_type") == "client_credentials":
        client = state.identities.find_client(*client_credentials(request))
    else:
        return refuse(400, "unsupported_grant_type", "The grant type is not supported.")
    if not client or client.tenant_id:
        return refuse(401, "invalid_client", "Client authentication failed")
    if not (asked := form.get("scope", "").split()) or not set(asked) <= _KNOWN_SCOPES:
        return refuse(400, "invalid_scope", "The scope is missing or unknown.")
    if ALL_APIS not in client.scopes and (more := [s for s in asked if s not in client.scopes]):
        message = f"Scopes '{' '.join(more)}' are not assigned to the client {client.client_id}"
        return refuse(403, "access_denied", message)
    seconds = state.settings.token_seconds
    token = state.identities.issue_token(client, seconds, asked)
    return {"access_token": token, "token_type": "Bearer", "expires_in": seconds}


@routes.on("GET", "/oidc/v1/authorize", public=True)
def authorize(state: State, request: Request):
    asked = {name: request.required(name) for name in ("client_id", "redirect_uri", "scope")}
    who = state.identities.first(lambda each: each.is_in_browser)
    flow = (request.text("response_type"), request.text("code_challenge_method"))
    is_registered = re.fullmatch(r"http://localhost:80([23]\d|40)", asked["redirect_uri"])
    if not who or flow != ("code", "S256") or not is_registered:
        return refuse(400, "invalid_request", "The login is not allowed.")
    code = secrets.token_urlsafe()
    state.identities.grants[code] = who, asked | {"challenge": request.required("code_challenge")}
    query = urlencode({"code": code, "state": request.required("state")})
    return Response(302, headers={"Location": f"{asked['redirect_uri']}/?{query}"})


def _users_token(state: State, form: dict[str, str]):
    grants = state.identities.grants
    who, bound = grants.pop(form.get("code") or form.get("refresh_token", ""), (None, {}))
    digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
    given = form | {"challenge": base64.urlsafe_b64encode(digest).decode().rstrip("=")}
    scopes = bound.pop("scope", "offline_access").split()
    if not who or not bound.items() <= given.items():
        return refuse(400, "invalid_grant", "The code or refresh token is not valid.")
    seconds = state.settings.token_seconds
    token = state.identities.issue_token(who, seconds)
    answer = {"access_token": token, "token_type": "Bearer", "expires_in": seconds}
    if "offline_access" in scopes:
        answer["refresh_token"] = secrets.token_urlsafe()
        grants[answer["refresh_token"]] = who, {"client_id": bound["client_id"]}
    return answer


def _federated(state: State, id_token: str | None, client_id: str | None):
    """A service principal's policy needs its id, and the account's takes none."""
    return state.identities.first(
        lambda who: (who.id_token, who.client_id) == (id_token, client_id)
    )


@routes.on("GET", "/aad/auth", public=True)
def entra_login(state: State, request: Request):
    if not (member := state.identities.first(lambda each: each.tenant_id)):
        raise no_endpoint(request)
    url = f"{request.origin}/{member.tenant_id}/oauth2/authorize?response_type=code"
    return Response(302, headers={"Location": url})


@routes.on("POST", "/{tenant}/oauth2/token", public=True)
def entra_token(state: State, request: Request, tenant: str):
    form = request.form()
    if form.get("grant_type") != "client_credentials":
        return refuse(400, "unsupported_grant_type", "AADSTS70003: Unsupported grant type.")
    client = state.identities.find_client(*client_credentials(request))
    if form.get("client_assertion_type", "").endswith(":client-assertion-type:jwt-bearer"):
        client = _federated(state, form.get("client_assertion"), form.get("client_id"))
    if not client:
        return refuse(401, "invalid_client", "AADSTS7000215: Invalid client secret provided.")
    if client.tenant_id != tenant:
        message = f"AADSTS700016: The application was not found in the directory '{tenant}'."
        return refuse(400, "unauthorized_client", message)
    seconds, resource = state.settings.token_seconds, form.get("resource")
    if resource == DATABRICKS_RESOURCE:
        token = state.identities.issue_token(client, seconds)
    elif resource == MANAGEMENT_RESOURCE:
        token = secrets.token_urlsafe(32)  # For another audience, so the workspace refuses it.
    else:
        return refuse(400, "invalid_resource", "AADSTS500011: The resource was not found.")
    # Entra sends its numbers as strings.
    return {"access_token": token, "token_type": "Bearer", "expires_in": str(seconds)}


@routes.on("GET", "/api/2.0/preview/scim/v2/Me")
def me(state: State, request: Request):
    caller = request.caller
    response = json_response(
        {
            "id": str(caller.id),
            "userName": caller.name,
            "displayName": caller.display_name,
            "active": True,
            "groups": [{"display": group} for group in sorted(caller.groups)],
        }
    )
    response.headers["X-Databricks-Org-Id"] = str(WORKSPACE_ID)
    return response


def _issuer_path(state: State, request: Request) -> str:
    """A host has the account's issuer or the workspace's, and not both."""
    if request.path.startswith(_OF_ACCOUNT) != state.settings.custom_url:
        raise no_endpoint(request)
    return _OF_ACCOUNT if state.settings.custom_url else "/oidc"


def client_credentials(request: Request) -> tuple[str, str]:
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return request.form().get("client_id", ""), request.form().get("client_secret", "")
    try:
        client_id, _, secret = base64.b64decode(encoded, validate=True).decode().partition(":")
    except ValueError:
        return "", ""
    return client_id, secret


def refuse(status: int, error: str, description: str) -> Response:
    return json_response({"error": error, "error_description": description}, status)
