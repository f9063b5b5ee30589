"""Azure's credentials, and the directories of a hierarchical namespace."""

import contextlib
import http.client
from urllib.parse import quote, urlencode

import pytest

from tests.e2e.steps import apply, definition, load
from tests.support.azure import ACCOUNT, KEY
from tests.workspace.web.messages import Response, json_response
from tests.workspace.web.server import Server
from tests.workspace.web.tls import make_context

PRINCIPAL = {"azureTenantId": "tenant", "azureClientId": "app", "azureClientSecret": "a+b&c"}


class Entra:
    """Gives tokens, and lets requests that have one through to Azurite. Tokens need TLS."""

    def __init__(self, azure):
        self.azure, self.asked = azure, []

    def __call__(self, request):
        if request.path == "/tenant/oauth2/v2.0/token":
            form = request.form()
            is_known = (form["client_id"], form["client_secret"]) == ("app", "a+b&c")
            return self.token("principal", is_known and "storage.azure.com" in form["scope"])
        if request.path in ("/identity", "/metadata/identity/oauth2/token"):
            return self.token("identity", request.headers["X-IDENTITY-HEADER"] == "proof")
        if request.headers["Authorization"] != "Bearer storage-token":
            return Response(403)
        headers = {k: v for k, v in request.headers.items() if k.lower() != "authorization"}
        query = urlencode(request.query, doseq=True, quote_via=quote)
        address = self.azure.origin.removeprefix("http://")
        with contextlib.closing(http.client.HTTPConnection(address)) as azurite:
            path = f"{request.path}?{self.azure.sas()}&{query}"
            azurite.request(request.method, path, request.body, headers)
            answer = azurite.getresponse()
            headers = dict(answer.getheaders())
            size = int(answer.getheader("Content-Length", 0))
            body = bytes(size) if request.method == "HEAD" else answer.read()
        framing = ("content-length", "transfer-encoding")
        kept = {name: value for name, value in headers.items() if name.lower() not in framing}
        return Response(answer.status, body, kept)

    def token(self, kind, is_granted):
        self.asked.append(kind)
        if not is_granted:
            return json_response({"error": "invalid_client"}, 401)
        return json_response({"access_token": "storage-token", "expires_in": 3600})


@pytest.fixture
def entra(weir, azure, tmp_path):
    context, authority = make_context(tmp_path)
    server = Server(entra := Entra(azure), 0, context)
    entra.url = server.url
    weir.env |= azure.endpoint_env(server.url) | {
        "SSL_CERT_FILE": str(authority),
        "AZURE_AUTHORITY_HOST": server.url,
        "AZURE_POD_IDENTITY_AUTHORITY_HOST": server.url,
    }
    yield entra
    server.stop()


def save(weir, azure, **fields):
    place = {"provider": "azure", "destinationBucketOverride": azure.name}
    if fields:
        weir.ok("secret", "set", "lake", *map("=".join, fields.items()))
        place["credentialsSecret"] = "lake"
    return apply(weir, definition(**place))


@pytest.mark.parametrize("source", ["secret", "variables", "managed identity"])
def test_an_entra_identity_signs_in(weir, azure, entra, source):
    save(weir, azure, **PRINCIPAL if source == "secret" else {})
    if source == "variables":
        names = ("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET")
        weir.env |= zip(names, PRINCIPAL.values(), strict=True)
    if source == "managed identity":
        weir.env |= {"IDENTITY_ENDPOINT": f"{entra.url}/identity", "IDENTITY_HEADER": "proof"}
        weir.env["AZURE_TOKEN_CREDENTIALS"] = "ManagedIdentityCredential"
    load(weir, "id\n1\n")
    assert entra.asked == ["identity" if source == "managed identity" else "principal"]
    assert weir.ids("t") == [1]


def test_without_credentials_the_error_says_where_to_put_them(weir, azure, entra):
    save(weir, azure)
    assert "az login" in weir.fails("load", weir.write("t.csv", "id\n1\n"))["fix"]
    assert entra.asked == []  # Which shows that tests ask no metadata server.


@pytest.mark.parametrize("field", ["sasToken", "connectionString"])
def test_a_secret_holds_a_signature_or_a_connection_string(weir, azure, field):
    weir.env |= azure.endpoint_env(azure.origin)
    connection = f"AccountName={ACCOUNT};AccountKey={KEY};BlobEndpoint={azure.origin}/{ACCOUNT};"
    save(weir, azure, **{field: f"?{azure.sas()}" if field == "sasToken" else connection})
    load(weir, "id\n1\n")
    assert azure.keys("t/data/")


def test_directories_are_not_files_and_go_with_their_table(weir, azure):
    weir.env |= azure.endpoint_env(azure.origin) | azure.credentials_env(weir.folder)
    for name in ("in", "in/day", "t", "t/data"):
        azure.client.upload_blob(name, b"", metadata={"hdi_isfolder": "true"})
    azure.put("in/day/1.csv", b"id\n1\n")
    save(weir, azure)
    weir.ok("load", f"{azure.url}/in", "--pipeline", "t")
    assert weir.ids("t") == [1]
    weir.ok("pipeline", "delete", "t", "--yes")
    assert azure.keys("t/") == []
