"""The forms that a secret may take, and the way to the workspace."""

import select
import socket
import socketserver
import threading

import pytest

from tests.e2e.databricks.orders import LOAD, Orders, mentions, set_secret
from tests.workspace import Workspace


def signs_in_as(weir, ws, identity, database=None, **options):
    Orders(weir, ws).save(database)
    answer = weir.ok("query", "--pipeline", "orders", "select 1 as one", **options)
    assert answer["results"] == [{"one": 1}]
    assert ws.statements()[-1].caller is identity


def test_a_token_signs_in(weir, ws):
    set_secret(weir, ws, token=ws.token)
    signs_in_as(weir, ws, ws.admin)


def test_one_oauth_token_serves_a_whole_load(orders, ws, loader):
    orders.save().loads(1)
    assert ws.count("POST", "/oidc/v1/token") == 1
    assert orders.table.owner == loader.name


def test_a_token_that_expires_during_a_load_is_renewed(orders, ws):
    hold = ws.hold(LOAD)
    process = orders.save().start(1)
    hold.wait()
    ws.clock.advance(2 * 3600)
    hold.release()
    assert process.wait() == 0, process.communicate()
    assert ws.count("POST", "/oidc/v1/token") == 2
    assert orders.ids() == [1]


def test_an_entra_principal_signs_in_at_the_secrets_authority(weir, ws):
    entra = ws.add_service_principal(entra=True)
    ws.grant(entra, "CAN_USE", ws.warehouse)
    set_secret(
        weir,
        ws,
        azureAuthority=ws.url,
        azureTenantId=entra.tenant_id,
        azureClientId=entra.client_id,
        azureClientSecret=entra.client_secret,
    )
    signs_in_as(weir, ws, entra)
    assert ws.count("POST", f"/{entra.tenant_id}/oauth2/token") == 1


def test_wrong_credentials_are_reported_but_not_shown(orders, weir, ws):
    set_secret(weir, ws, clientSecret="not-the-secret")
    assert "not-the-secret" not in str(orders.save().fails(1, "cannot sign in", "clientSecret"))


@pytest.mark.parametrize(
    "names",
    [
        ("DATABRICKS_HOST", "DATABRICKS_TOKEN", "DATABRICKS_WAREHOUSE_ID"),
        ("workspaceUrl", "personal_access_token", "http-path"),
    ],
)
def test_fields_may_go_by_their_aliases(weir, ws, names):
    values = (ws.url, ws.token, ws.warehouse.id)
    weir.ok("secret", "set", "dbx", *map("=".join, zip(names, values, strict=True)))
    signs_in_as(weir, ws, ws.admin)


def test_the_host_may_be_pasted_from_the_browser(weir, ws):
    set_secret(weir, ws, token=ws.token, host=f"{ws.url}/explore/data/main?o=1234#tab")
    signs_in_as(weir, ws, ws.admin)
    calls = ws.requests(path="^/api/")
    assert {each.headers["X-Databricks-Workspace-Id"] for each in calls} == {"1234"}


@pytest.mark.parametrize(
    "form",
    [
        "{id}",
        "/sql/1.0/warehouses/{id}",
        "jdbc:databricks://127.0.0.1:443/default;httpPath=/sql/1.0/warehouses/{id};AuthMech=3",
    ],
)
def test_the_pipelines_warehouse_in_any_form_beats_the_secrets(weir, ws, form):
    other = ws.add_warehouse("Other")
    set_secret(weir, ws, token=ws.token)
    signs_in_as(weir, ws, ws.admin, {"warehouse": form.format(id=other.id)})
    assert ws.statements()[-1].warehouse is other


def test_a_definition_may_not_hold_a_jdbc_password(weir, ws):
    url = f"jdbc:databricks://127.0.0.1;httpPath={ws.warehouse.http_path};PWD=hunter2"
    refusal = weir.fails("pipeline", "apply", Orders(weir, ws).definition({"warehouse": url}))
    mentions(refusal["error"], "holds a credential")
    assert "hunter2" not in str(refusal)


def test_a_secret_can_come_from_a_profile(weir, ws):
    weir.write(
        ".databrickscfg",
        f"[DEFAULT]\nhost = {ws.url}\ntoken = wrong\n\n; A comment.\n[work]\nhost = {ws.url}\n"
        f"token = {ws.token}\nwarehouse_id = {ws.warehouse.id}\n",
    )
    weir.ok("secret", "set", "dbx", "--profile", "work")
    signs_in_as(weir, ws, ws.admin)
    mentions(weir.fails("secret", "set", "x", "--profile", "wrok")["error"], "no profile", "work")


@pytest.fixture
def secure(weir):
    with Workspace(tls=True) as ws:
        ws.add_catalog("main")
        set_secret(weir, ws, token=ws.token)
        yield ws


def test_a_certificate_is_trusted_only_through_the_bundle(weir, secure):
    orders = Orders(weir, secure).save()
    orders.fails(1, "cannot be verified", "SSL_CERT_FILE")
    assert secure.requests() == []
    orders.loads(1, env={"SSL_CERT_FILE": str(secure.ca_file)})
    assert orders.ids() == [1]


class Tunnel(socketserver.StreamRequestHandler):
    """Answers CONNECT with a tunnel to the server's one `target`, whatever was asked for."""

    def handle(self):
        self.server.asked.append(self.rfile.readline().decode().split()[:2])
        while self.rfile.readline().strip():
            pass
        with socket.create_connection(self.server.target) as upstream:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: upstream, upstream: self.connection}
            while True:
                ready = select.select(list(other), [], [])[0][0]
                try:
                    if not (data := ready.recv(65536)):
                        return
                    other[ready].sendall(data)
                except ConnectionError:
                    return


@pytest.fixture
def proxy(secure):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads, server.asked = True, []
        server.target = ("127.0.0.1", int(secure.url.rpartition(":")[2]))
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_the_proxy_variables_are_honoured(weir, secure, proxy):
    weir.env["SSL_CERT_FILE"] = str(secure.ca_file)
    weir.env["HTTPS_PROXY"] = f"http://127.0.0.1:{proxy.server_address[1]}"
    signs_in_as(weir, secure, secure.admin, env={"NO_PROXY": "127.0.0.1,localhost"})
    assert proxy.asked == []
    signs_in_as(weir, secure, secure.admin)
    assert proxy.asked[0] == ["CONNECT", secure.url.removeprefix("https://")]
