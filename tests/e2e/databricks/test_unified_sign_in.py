"""A secret with authType signs in as databricks-sdk-py does. Both meet the same machine."""

import json
import os
import socket
import sys
from datetime import datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from databricks.sdk import WorkspaceClient, oauth
from databricks.sdk.config import Config
from databricks.sdk.environments import AzureEnvironment, Cloud, DatabricksEnvironment

from tests.support.google_accounts import EMAIL, Accounts
from tests.workspace.api.auth import DATABRICKS_RESOURCE, MANAGEMENT_RESOURCE
from tests.workspace.web.messages import Response, json_response
from tests.workspace.web.server import Server


class Machine:
    """Sets up ways to sign in, each as another identity, and serves what they call."""

    def __init__(self, weir, ws):
        self.weir, self.ws, self.google = weir, ws, Accounts()
        self.answers = {}  # By path: the header that a request must have, and the answer.
        self.queries = []
        self.server = Server(self.serve, 0, None)
        self.url = self.google.origin = self.server.url
        # With no other folder on PATH, no tool of the user's can run.
        self.env = {"PATH": str(weir.folder / "bin"), "DATABRICKS_HOST": ws.url}
        self.env["AZURE_AUTHORITY_HOST"] = ws.url
        self.is_azure = False

    def serve(self, request):
        if request.path not in self.answers:
            return self.google(request) or Response(404)
        self.queries.append(request.query)
        (name, value), answer = self.answers[request.path]
        return json_response(answer) if request.headers[name] == value else Response(403)

    def tool(self, name, arguments, answer):
        # The SDK takes a `databricks` of under a megabyte for the old CLI.
        script = f"#!/bin/sh\ncase \"$*\" in {arguments}) echo '{json.dumps(answer)}';;\n"
        script += f"*) echo 'Not signed in.' >&2; exit 1;; esac; exit\n#{'-' * 2**20}\n"
        self.weir.write(f"bin/{name}", script).chmod(0o755)

    def client(self, entra=False):
        who = self.ws.add_service_principal(entra=entra)
        self.env["ARM_CLIENT_ID" if entra else "DATABRICKS_CLIENT_ID"] = who.client_id
        self.is_azure |= entra
        return who

    def in_github(self, who):
        self.env["ACTIONS_ID_TOKEN_REQUEST_URL"] = f"{self.url}/github?api-version=2.0"
        self.env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = "job"
        self.answers["/github"] = ("Authorization", "Bearer job"), {"value": who.id_token}
        return who

    def pat(self):
        who = self.ws.add_user("pat@example.com")
        self.env["DATABRICKS_TOKEN"] = who.token
        return who

    def metadata_service(self):
        who = self.ws.add_user("editor@example.com")
        self.env["DATABRICKS_METADATA_SERVICE_URL"] = f"{self.url}/editor"
        token = {"access_token": who.token, "token_type": "Bearer", "expires_on": 4e9}
        self.answers["/editor"] = ("X-Databricks-Host", self.ws.url), token
        return who

    def oauth_m2m(self):
        who = self.client()
        self.env["DATABRICKS_CLIENT_SECRET"] = who.client_secret
        return who

    def env_oidc(self):
        who = self.ws.add_user("ci@example.com")
        self.env["DATABRICKS_OIDC_TOKEN"] = who.id_token
        return who

    def file_oidc(self):
        who = self.ws.add_user("pod@example.com")
        self.env["DATABRICKS_OIDC_TOKEN_FILE"] = str(self.weir.write("jwt", who.id_token + "\n"))
        return who

    def github_oidc(self):
        return self.in_github(self.client())

    def azure_client_secret(self):
        who = self.client(entra=True)  # The workspace names the tenant.
        self.env["ARM_CLIENT_SECRET"] = who.client_secret
        self.env["DATABRICKS_AZURE_RESOURCE_ID"] = "/subscriptions/s/workspaces/w"
        return who

    def github_oidc_azure(self):
        who = self.in_github(self.client(entra=True))
        self.env["ARM_TENANT_ID"] = who.tenant_id
        return who

    def azure_cli(self):
        who, self.is_azure = self.ws.add_user("az@example.com"), True
        self.env["DATABRICKS_AZURE_RESOURCE_ID"] = "/subscriptions/s/workspaces/w"
        end = datetime.now() + timedelta(hours=1)
        token = {"accessToken": who.token, "tokenType": "Bearer", "expiresOn": f"{end:%F %T}"}
        self.tool("az", "'account get-access-token --resource '*", token)
        return who

    def azure_devops_oidc(self):
        who = self.client()
        job = {"ACCESSTOKEN": "job", "TEAMFOUNDATIONCOLLECTIONURI": f"{self.url}/", "JOBID": "j"}
        job |= {"TEAMPROJECTID": "t", "PLANID": "p", "HOSTTYPE": "build"}
        self.env |= {f"SYSTEM_{name}": value for name, value in job.items()}
        path = "/t/_apis/distributedtask/hubs/build/plans/p/jobs/j/oidctoken"
        self.answers[path] = ("Authorization", "Bearer job"), {"oidcToken": who.id_token}
        return who

    def databricks_cli(self, arguments=None):
        who = self.ws.add_user("cli@example.com")
        token = {"access_token": who.token, "token_type": "Bearer"}
        token["expiry"] = "2100-01-01T00:00:00.5+01:00"
        self.tool("databricks", f"'auth token {arguments or f'--host {self.ws.url}'}'", token)
        return who

    def google_account(self):
        who = self.ws.add_user(EMAIL)
        self.google.id_tokens[self.ws.url] = who.id_token
        return who, str(self.weir.write("key.json", json.dumps(self.google.service_account())))

    def google_credentials(self):
        who, self.env["GOOGLE_CREDENTIALS"] = self.google_account()
        return who

    def weir_is(self, *fields):
        """The name that Weir signs in with, by a secret of these fields."""
        if fields:
            self.weir.ok("secret", "set", "dbx", *fields, env=self.env)
        self.ws.clear_log()
        self.weir.ok("doctor", "--secret", "dbx", env=self.env)
        return self.ws.requests("GET", "/Me$")[0].caller.name

    def sdk(self, monkeypatch):
        monkeypatch.setattr(os, "environ", {"HOME": str(self.weir.folder)} | self.env)
        azure = AzureEnvironment("test", MANAGEMENT_RESOURCE, self.url, f"{self.ws.url}/")
        cloud = DatabricksEnvironment(Cloud.AZURE, "", DATABRICKS_RESOURCE, azure)
        options = {"databricks_environment": cloud} if self.is_azure else {}
        return WorkspaceClient(config=Config(**options))


@pytest.fixture
def machine(weir, ws, monkeypatch):
    resolve = socket.getaddrinfo

    def on_loopback(host, *rest, **options):
        assert host in ("127.0.0.1", "localhost"), f"an SDK tried to reach {host}"
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
    machine = Machine(weir, ws)
    yield machine
    machine.server.stop()


def extra_headers(ws):
    sent = ws.requests("GET", "/Me$")[-1].headers
    return {name.lower() for name in sent if "-azure-" in name.lower() or "-gcp-" in name.lower()}


@pytest.mark.parametrize(
    "ways",
    [
        "pat env-oidc databricks-cli",
        "metadata-service env-oidc",
        "oauth-m2m env-oidc",
        "env-oidc file-oidc",
        "file-oidc databricks-cli",
        "github-oidc databricks-cli",
        "azure-client-secret azure-cli",
        "github-oidc-azure azure-cli",
        "azure-cli databricks-cli",
        "azure-devops-oidc databricks-cli",
        "databricks-cli google-credentials",
        "google-credentials",
    ],
)
def test_the_first_way_in_the_sdks_order_wins(machine, ws, monkeypatch, ways):
    first, *_ = [getattr(machine, way.replace("-", "_"))() for way in ways.split()]
    assert machine.weir_is("authType=default") == first.name
    queries, headers = machine.queries[:1], extra_headers(ws)
    machine.queries.clear()
    sdk = machine.sdk(monkeypatch)
    assert (sdk.current_user.me().user_name, sdk.config.auth_type) == (first.name, ways.split()[0])
    assert queries == machine.queries[:1]
    assert headers >= extra_headers(ws)


def test_a_profile_of_the_cli_is_used_as_it_is(machine, weir, ws, monkeypatch):
    who = machine.databricks_cli("--profile work")
    weir.write(".databrickscfg", f"[work]\nhost = {ws.url}\nauth_type = databricks-cli\n")
    del machine.env["DATABRICKS_HOST"]
    assert machine.weir_is("--profile", "work") == who.name
    machine.env["DATABRICKS_CONFIG_PROFILE"] = "work"
    assert machine.sdk(monkeypatch).current_user.me().user_name == who.name


def test_a_cli_that_is_not_signed_in_says_how_to(machine, weir):
    machine.databricks_cli("--host elsewhere")
    weir.ok("secret", "set", "dbx", "authType=databricks-cli")
    report = weir.run("doctor", env=machine.env)
    assert report.returncode == 1
    assert "Not signed in." in report.stdout
    assert "databricks auth login" in report.stdout


def test_a_managed_identity_signs_in(machine, ws):
    who = machine.client(entra=True)
    machine.env |= {"IDENTITY_ENDPOINT": f"{machine.url}/identity", "IDENTITY_HEADER": "proof"}
    machine.env |= {"AZURE_POD_IDENTITY_AUTHORITY_HOST": machine.url, "ARM_USE_MSI": "true"}
    token = {"access_token": who.token, "expires_in": 3600}
    machine.answers["/identity"] = ("X-IDENTITY-HEADER", "proof"), token
    assert machine.weir_is("authType=default") == who.name
    query = machine.queries[0]
    assert (query["resource"], query["client_id"]) == ([DATABRICKS_RESOURCE], [who.client_id])


def test_a_google_service_account_signs_in_by_its_key_or_by_impersonation(machine, ws):
    _, key = machine.google_account()
    assert machine.weir_is(f"host={ws.url}", f"googleCredentials=@{key}") == EMAIL
    machine.env["GOOGLE_APPLICATION_CREDENTIALS"] = key
    machine.env["CLOUDSDK_API_ENDPOINT_OVERRIDES_IAMCREDENTIALS"] = machine.url
    assert machine.weir_is("authType=google-id", f"googleServiceAccount={EMAIL}") == EMAIL
    assert "x-databricks-gcp-sa-access-token" in extra_headers(ws)


BROWSER = f"""#!{sys.executable}
import sys, urllib.parse, urllib.request
url = sys.argv[1]
back = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(url).query))["redirect_uri"]
try:
    urllib.request.urlopen(back + "/?code=stale&state=of-another-login")
except OSError:
    urllib.request.urlopen(url)
"""


def test_a_login_in_the_browser_is_kept_and_renewed(machine, weir, ws):
    who = ws.add_user("ada@example.com")
    who.is_in_browser = True
    weir.ok("secret", "set", "dbx", "authType=external-browser")
    assert "in a terminal" in weir.run("doctor", env=machine.env).stdout

    machine.env["BROWSER"] = str(weir.write("browser", BROWSER))
    (weir.folder / "browser").chmod(0o755)
    ws.settings.token_seconds = 100  # So short that each process renews it.
    assert machine.weir_is() == who.name
    (login,) = (weir.folder / ".config/weir/logins").glob("*.json")
    assert login.stat().st_mode & 0o077 == 0

    del machine.env["BROWSER"]
    assert machine.weir_is() == machine.weir_is() == who.name
    grants = [request.form()["grant_type"] for request in ws.requests("POST", "/token$")]
    assert grants == ["refresh_token"]


def test_the_sdk_logs_in_at_the_same_workspace(machine, ws):
    who = ws.add_user("ada@example.com")
    who.is_in_browser = True
    endpoints = oauth.get_workspace_endpoints(ws.url)
    client = oauth.OAuthClient(endpoints, "http://localhost:8020", "databricks-cli")
    consent = client.initiate_consent()
    back = requests.get(consent.authorization_url, allow_redirects=False).headers["Location"]
    login = consent.exchange_callback_parameters(dict(parse_qsl(urlsplit(back).query)))
    sdk = WorkspaceClient(host=ws.url, token=login.refresh().access_token)
    assert sdk.current_user.me().user_name == who.name
