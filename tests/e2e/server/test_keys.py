"""Who may call the server at all."""

import pytest


def test_without_a_key_it_listens_on_loopback_only(weir):
    refusal = weir.fails("serve", "--listen", "0.0.0.0:0")
    assert "weir key create" in refusal["error"]
    assert "HOST:PORT" in weir.fails("serve", "--listen", "8080", status=2)["error"]


def test_a_taken_port_is_refused(weir, server):
    assert "cannot listen" in weir.fails("serve", "--listen", server.url[7:])["error"]


def test_the_first_key_closes_the_server_for_good(weir, server):
    assert server.get("/whoami")["type"] == "anonymous"
    key = weir.ok("key", "create", "admin", "--capability", "*:*")["value"]
    for path in ("/api/v1/pipelines", "/api/v1/openapi.json", "/api/v1/x", "/metrics", "/mcp"):
        assert server.http.get(path).status_code == 401
    assert [server.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert server.ok("GET", "/pipelines", headers={"Authorization": f"Bearer {key}"}) == []

    rotated = server.ok("POST", "/keys/admin/rotate", key=key)["value"]
    assert "not valid" in server.fails(401, "GET", "/pipelines", key=key)
    assert "last key" in server.ok("DELETE", "/keys/admin", key=rotated)["warnings"][0]
    for tried in (rotated, ""):
        server.fails(401, "GET", "/pipelines", key=tried)
    assert weir.ok("audit", "--outcome", "denied")["entries"][0]["action"] == "sign-in"


def test_a_key_is_shown_once_and_stored_hashed(weir, server):
    key = server.make_key("pipeline:read", "secret:read:name=prod")
    listed = server.request("GET", "/keys")
    assert listed.json()["keys"][1]["capabilities"] == ["pipeline:read", "secret:read:name=prod"]
    stored = b"".join(path.read_bytes() for path in weir.home.glob("state.db*"))
    assert key not in listed.text + server.log() + stored.decode("latin-1")
    server.fails(409, "POST", "/keys", json={"label": "admin", "capabilities": ["*:*"]})


@pytest.mark.parametrize(
    ("capability", "words"),
    [
        ("pipeline", "RESOURCE:ACTION"),
        ("pipelines:read", 'Did you mean "pipeline"'),
        ("pipeline:write", "read, create, update or delete"),
        ("pipeline:read:owner=self", "not a scope"),
        ("pipeline:read:catalog=", "no value"),
    ],
)
def test_a_capability_that_would_grant_nothing_is_refused(weir, capability, words):
    assert words in weir.fails("key", "create", "a", "--capability", capability, status=2)["error"]


def test_a_key_cannot_get_more_than_it_has(server):
    key = server.make_key("key:write", "pipeline:read:catalog=sales")
    for wanted in ("*:*", "pipeline:read", "pipeline:*:catalog=sales", "pipeline:read:catalog=hr"):
        server.fails(403, "POST", "/keys", key=key, json={"label": "b", "capabilities": [wanted]})
    server.fails(403, "POST", "/keys/admin/rotate", key=key)
    server.fails(403, "DELETE", "/keys/admin", key=key)
    same = {"label": "b", "capabilities": ["pipeline:read:catalog=sales"]}
    assert server.ok("POST", "/keys", key=key, json=same)["value"]


def test_a_web_page_cannot_drive_a_local_server(serve):
    server = serve(WEIR_ALLOWED_HOSTS="weir.example")
    refused = [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ]
    for headers in refused:
        server.fails(403, "GET", "/pipelines", headers=headers)
    assert server.http.post("/mcp", headers=refused[2], json={}).status_code == 403
    allowed = [
        {"Origin": server.url, "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost:1"},
        {"Host": "weir.example", "Origin": "https://weir.example"},
    ]
    for headers in allowed:
        assert server.ok("GET", "/pipelines", headers=headers) == []


def test_one_capability_flag_takes_several_capabilities(weir):
    weir.ok("key", "create", "reader", "--capability", "pipeline:read", "metadata:read")
    assert "pipeline:read metadata:read" in weir.run("key", "list").stdout
