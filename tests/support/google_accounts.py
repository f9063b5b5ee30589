"""The calls by which Google gives tokens: OAuth, STS, IAM Credentials and the metadata server."""

import functools
import json
import re
import secrets
from datetime import UTC, datetime, timedelta

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from tests.workspace.web.messages import json_response

SCOPE = "https://www.googleapis.com/auth/cloud-platform"
EMAIL = "loader@project.iam.gserviceaccount.com"
POOL = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p/providers/ci"
METADATA_PATH = "/computeMetadata/v1/instance/service-accounts/default/token"
IAM_PATH = f"/v1/projects/-/serviceAccounts/{EMAIL}"


@functools.cache
def key_pair(_name):
    key = rsa.generate_private_key(65537, 2048)
    pem = serialization.Encoding.PEM
    return (
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
        key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo),
    )


def refusal(description):
    return json_response({"error": "invalid_grant", "error_description": description}, 400)


class Accounts:
    """One service account, one user's login, and one identity of another provider."""

    def __init__(self):
        self.origin = None  # Set by whoever serves it.
        self.tokens = {}  # The location that each access token is confined to, or "".
        self.id_tokens = {}  # By audience.

    def issue(self, location=""):
        token = f"ya29.{secrets.token_urlsafe()}"
        self.tokens[token] = location
        return token

    def service_account(self, valid=True):
        return {
            "type": "service_account",
            "client_email": EMAIL,
            "private_key_id": "1",
            "private_key": key_pair("own" if valid else "other")[0].decode(),
            "token_uri": f"{self.origin}/token",
        }

    def authorized_user(self):
        login = {"client_id": "gcloud", "client_secret": "public", "refresh_token": "1//login"}
        return {"type": "authorized_user", "token_uri": f"{self.origin}/token"} | login

    def external_account(self, token_file):
        token_file.write_text(json.dumps({"value": "ci-token"}))
        as_json = {"type": "json", "subject_token_field_name": "value"}
        return {
            "type": "external_account",
            "audience": POOL,
            "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
            "token_url": f"{self.origin}/v1/token",
            "credential_source": {"file": str(token_file), "format": as_json},
            "service_account_impersonation_url": f"{self.origin}{IAM_PATH}:generateAccessToken",
        }

    def __call__(self, request):
        """None for a request that is not one of these."""
        if (request.method, request.path) == ("GET", METADATA_PATH):
            is_meant = request.headers["Metadata-Flavor"] == "Google"
            return self._access_token() if is_meant else json_response({}, 403)
        if request.method != "POST":
            return None
        if request.path in ("/token", "/v1/token"):
            return self._grant(request.form())
        if call := re.fullmatch(f"{IAM_PATH}:generate(Access|Id)Token", request.path):
            return self._impersonate(request, call[1])
        return None

    def _access_token(self, location=""):
        return json_response({"access_token": self.issue(location), "expires_in": 3599})

    def _grant(self, form):
        kind = form["grant_type"].rpartition(":")[2]
        if kind == "refresh_token":
            is_known = form.items() - {("grant_type", kind)} <= self.authorized_user().items()
            return self._access_token() if is_known and len(form) == 4 else refusal("Bad login.")
        if kind == "token-exchange":
            if (form["subject_token"], form["audience"]) != ("ci-token", POOL):
                return refusal("The audience does not match.")
            return self._access_token("no bucket")  # It serves only to act as the account.
        try:
            claims = jwt.decode(
                form["assertion"],
                key_pair("own")[1],
                audience="https://oauth2.googleapis.com/token",
            )
        except ValueError:
            return refusal("Invalid JWT Signature.")
        if claims["iss"] == EMAIL and SCOPE in claims.get("scope", "").split():
            return self._access_token()
        if claims["iss"] == EMAIL and claims.get("target_audience") in self.id_tokens:
            return json_response({"id_token": self.id_tokens[claims["target_audience"]]})
        return refusal("Invalid OAuth scope or ID token audience provided.")

    def _impersonate(self, request, kind):
        if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
            return json_response({"error": {"message": "Invalid credentials."}}, 401)
        body = request.json()
        if kind == "Id" and body["includeEmail"]:
            return json_response({"token": self.id_tokens[body["audience"]]})
        assert SCOPE in body["scope"]
        end = datetime.now(UTC) + timedelta(hours=1)
        return json_response({"accessToken": self.issue(), "expireTime": f"{end:%FT%TZ}"})
