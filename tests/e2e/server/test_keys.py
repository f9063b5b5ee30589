"""Who may call the server at all."""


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


def test_a_key_cannot_manage_one_that_has_more(server):
    key = server.make_key("key:write", "pipeline:read:catalog=sales")
    server.fails(403, "POST", "/keys/admin/rotate", key=key)
    server.fails(403, "DELETE", "/keys/admin", key=key)


def test_a_web_page_cannot_drive_a_local_server(server):
    for headers in ({"Host": "rebound.example"}, {"Origin": "https://other.example"}):
        server.fails(403, "GET", "/pipelines", headers=headers)
    assert server.ok("GET", "/pipelines", headers={"Origin": server.url}) == []
