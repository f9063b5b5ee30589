"""Taps that page through a JSON API. Unit tests have the kinds of paging and of cursor."""

import base64
import json
import time
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.e2e.taps.steps import cursor, ids, run, save_tap
from tests.e2e.taps.web_api import WebApi
from tests.support.servers import HOST
from tests.support.weir import ROOT

SINCE = {"field": "at", "param": "since"}


def apply_example(weir, name, origin, web):
    text = (ROOT / "examples" / name).read_text()
    assert origin in text
    weir.ok("tap", "apply", weir.write(name, text.replace(origin, web.url)))


def test_the_github_example(weir, web):
    issues = [{"id": n, "updated_at": f"2026-01-0{1 + n // 100}T08:00:00Z"} for n in range(250)]
    limited = [{"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) - 1}]

    def github(request):
        query = request.query
        assert request.path == "/repos/octocat/Hello-World/issues"
        assert request.headers.get_all("Accept") == ["application/vnd.github+json"]
        assert request.headers["Authorization"] == "Bearer ghp_secret"
        assert request.headers["User-Agent"]
        page, size = int(query.get("page", 1)), int(query["per_page"])
        if page == 2 and limited:
            return 403, limited.pop(), {"message": "API rate limit exceeded"}
        found = [one for one in issues if one["updated_at"] > query.get("since", "")]
        found.sort(key=lambda one: one["updated_at"], reverse=query["direction"] == "desc")
        links = [(1, "first")] + [(page + 1, "next")] * (page * size < len(found))
        url = f"{web.url}{request.path}?"
        link = ", ".join(f'<{url}{urlencode(query | {"page": n})}>; rel="{r}"' for n, r in links)
        return 200, {"Link": link}, found[(page - 1) * size : page * size]

    web.answer = github
    weir.ok("secret", "set", "github", "token=ghp_secret")
    apply_example(weir, "github-issues.yaml", "https://api.github.com", web)
    assert (run(weir, "github_issues"), run(weir, "github_issues")) == (250, 0)
    assert web.requests[-1].query["since"] == "2026-01-03T07:55:00Z"
    issues[0]["updated_at"] = "2026-01-03T08:00:00Z"
    issues[249]["reactions"] = 1
    assert run(weir, "github_issues") == 1
    assert ids(weir, "github_issues") == [0, *range(250)]


def test_the_stripe_example(weir, web):
    moves = [{"id": f"txn_{n:03}", "created": 1_700_000_000 + n // 7} for n in range(230)]

    def stripe(request):
        query = request.query
        assert request.headers["Authorization"] == "Bearer rk_secret"
        found = [one for one in moves if one["created"] >= int(query.get("created[gte]", 0))]
        found.sort(key=lambda one: (one["created"], one["id"]), reverse=True)
        if after := query.get("starting_after"):
            found = found[[one["id"] for one in found].index(after) + 1 :]
        size = int(query["limit"])
        return {"object": "list", "data": found[:size], "has_more": len(found) > size}

    web.answer = stripe
    weir.ok("secret", "set", "stripe", "token=rk_secret")
    apply_example(weir, "stripe-balance.yaml", "https://api.stripe.com", web)
    assert (run(weir, "stripe_balance"), len(web.requests)) == (230, 3)
    moves.append({"id": "txn_late", "created": 1_700_000_001})
    assert run(weir, "stripe_balance") == 1
    assert ids(weir, "stripe_balance") == [one["id"] for one in moves]


def test_a_large_tie_is_neither_lost_nor_doubled_and_a_rollback_takes_it_back(weir, web):
    rows = [{"id": n, "at": 7} for n in range(5000)]
    web.answer = lambda request: [r for r in rows if r["at"] >= int(request.query.get("since", 0))]
    save_tap(weir, api={"url": web.url, "cursor": SINCE})
    first = weir.ok("tap", "run", "rates")["load"]["table"]["snapshotId"]
    rows += [{"id": 5000, "at": 7}, {"id": 5001, "at": 8}]
    assert (run(weir), run(weir), cursor(weir)["value"]) == (2, 0, 8)
    weir.ok("table", "rollback", "rates", "--snapshot", first)
    assert (run(weir), ids(weir)) == (2, list(range(5002)))
    weir.ok("tap", "set-cursor", "rates", '{"value": 8}')
    assert run(weir) == 1


def test_numbers_keep_their_digits_and_one_record_is_one_row(weir, web):
    web.answer = lambda _: (
        b'[{"id": 9007199254740993, "n": 1234567890123456.789010, "l": [{"a": 1}, {"a": 2}]}]'
    )
    save_tap(weir, api={"url": web.url})
    assert run(weir) == 1
    found = weir.ok("query", "select id::text as id, n::text as n from rates")["results"][0]
    assert (found["id"], found["n"].rstrip("0")) == ("9007199254740993", "1234567890123456.78901")


@pytest.mark.parametrize(
    ("auth", "fields", "sent"),
    [
        ({"kind": "key"}, ["apiKey=k3y!"], ("X-API-Key", "k3y!")),
        ({"kind": "key", "param": "k"}, ["api_key=k3y!"], ("k", "k3y!")),
        ({"kind": "basic"}, ["username=u", "password=p"], ("Authorization", "Basic dTpw")),
    ],
)
def test_another_host_gets_no_credentials(weir, web, auth, fields, sent):
    with WebApi() as other:
        web.answer = lambda _: {"data": [{"id": 1}], "next": other.url + "/2"}
        other.answer = lambda request: (
            (302, {"Location": "/3"}, {}) if request.path == "/2" else {"data": [{"id": 2}]}
        )
        weir.ok("secret", "set", "desk", *fields)
        api = {"url": web.url, "records": "data", "paging": {"kind": "url"}, "auth": auth}
        save_tap(weir, api=api | {"headers": {"X-Tenant": "t"}}, secretName="desk")
        assert run(weir) == 2
    seen = [request.query | dict(request.headers) for request in web.requests + other.requests]
    assert [one.get(sent[0]) for one in seen] == [sent[1], None, None]
    assert [one.get("X-Tenant") for one in seen] == ["t", None, None]


def test_an_oauth_token_is_fetched_renewed_and_never_logged(weir, web):
    tokens = []

    def answer(request):
        given = request.headers["Authorization"]
        if request.path == "/token":
            assert base64.b64decode(given.removeprefix("Basic ")) == b"app:s3cret"
            assert dict(parse_qsl(request.body)) == {
                "grant_type": "client_credentials",
                "scope": "r",
            }
            tokens.append(f"minted-{len(tokens)}")
            return {"access_token": tokens[-1], "expires_in": 600}
        offset = json.loads(request.body)["offset"]
        if len(tokens) > 2:
            return 400, {}, {"echo": given}
        if offset == 1 and given == "Bearer minted-0":
            return 401, {}, {}
        return [{"id": n} for n in range(2)][offset : offset + 1]

    web.answer = answer
    weir.ok("secret", "set", "desk", "client_id=app", "client_secret=s3cret")
    auth = {"kind": "oauth", "tokenUrl": web.url + "/token", "scope": "r"}
    api = {"url": web.url, "body": {"q": "all"}, "paging": {"kind": "offset"}, "auth": auth}
    save_tap(weir, api=api, secretName="desk")
    assert (run(weir), len(tokens)) == (2, 2)
    failed = weir.fails("tap", "run", "rates")
    assert ("answered 400" in failed["error"], "Bearer ••" in failed["logs"]) == (True, True)


def test_it_waits_as_asked_backs_off_and_keeps_to_its_rate(weir, web):
    times = []
    answers = [(429, {"Retry-After": 1}, {}), (503, {}, {}), [{"id": 1}], []]
    web.answer = lambda _: times.append(time.monotonic()) or answers.pop(0)
    save_tap(weir, api={"url": web.url, "paging": {"kind": "page"}, "requestsPerSecond": 2})
    assert run(weir) == 1
    assert (times[1] - times[0] >= 1, times[3] - times[0] >= 2) == (True, True)
    answers.append((429, {"Retry-After": 86_400}, {}))
    assert "asks for a wait" in weir.fails("tap", "run", "rates")["error"]


def test_a_fetch_that_fails_or_is_killed_half_way_moves_nothing(weir, web):
    pages = {"1": [{"id": 1, "at": 9}], "2": [{"id": 2, "at": 3}], "3": []}
    save_tap(weir, api={"url": web.url, "paging": {"kind": "page"}, "cursor": SINCE})
    web.answer = lambda _: pages["1"]
    assert "loops" in weir.fails("tap", "run", "rates")["error"]
    web.answer = lambda request: pages["1"] if request.query["page"] == "1" else process.kill()
    process = weir.start("tap", "run", "rates")
    assert (process.wait(), cursor(weir)) == (-9, None)
    web.answer = lambda request: pages[request.query["page"]]
    assert (run(weir), ids(weir)) == (2, [1, 2])


def test_each_row_of_a_parent_has_a_request_and_a_cursor_of_its_own(weir, web):
    comments = {"a 1": [{"id": 1, "at": 1}], "b": [{"id": 2, "at": 9}], "gone": None}

    def answer(request):
        if request.path == "/tickets":
            return [{"id": ticket} for ticket in comments]
        found = comments[request.path.split("/")[2].replace("%20", " ")]
        return (404, {}, {}) if found is None else found

    web.answer = answer
    api = {"url": web.url + "/tickets/{parent.id}/comments", "cursor": SINCE}
    save_tap(weir, api=api | {"parent": {"url": web.url + "/tickets"}})
    assert "1 parent that had gone" in str(weir.ok("tap", "run", "rates")["warnings"])
    comments["a 1"].append({"id": 3, "at": 2})
    assert (run(weir), run(weir)) == (1, 0)
    rows = weir.ok("query", "select parent_id from rates order by id")["results"]
    assert [row["parent_id"] for row in rows] == ["a 1", "b", "a 1"]


def test_the_allowed_hosts_cover_the_next_page_a_redirect_and_the_token(weir, serve, web):
    weir.ok("secret", "set", "desk", "clientId=app", "clientSecret=s3cret")
    server = serve(WEIR_TAP_ALLOWED_HOSTS=web.url.removeprefix("http://"))
    api = {"url": web.url, "paging": {"kind": "link"}}
    tap = {"name": "rates", "targetPipeline": "rates", "api": api}
    with WebApi() as other:
        server.ok("POST", "/tap", json=tap)
        for status, headers in [
            (200, {"Link": f"<{other.url}>; rel=next"}),
            (302, {"Location": other.url}),
        ]:
            web.answer = lambda _, status=status, headers=headers: (status, headers, [{"id": 1}])
            assert "not allowed" in server.fails(403, "POST", "/taps/rates/run")

        tap["secretName"] = "desk"
        api["auth"] = {"kind": "oauth", "tokenUrl": other.url}
        assert "tokenUrl" in server.fails(403, "POST", "/tap", json=tap)
        api["auth"]["tokenUrl"] = other.url.replace(HOST, "localhost")
        server.ok("POST", "/tap", json=tap)
        assert "not allowed" in server.fails(403, "POST", "/taps/rates/run")
        assert other.requests == []

    key = server.make_key("tap:*", "document:upload", "pipeline:*", "secret:read")
    server.ok("POST", "/tap", json=tap, key=key)
    api["auth"]["tokenUrl"] = "https://elsewhere.example/token"
    assert "secret:write" in server.fails(403, "POST", "/tap", json=tap, key=key)


def test_an_agent_creates_and_tests_an_api_tap(serve, web):
    web.answer = lambda request: [{"id": int(request.query["page"])}]

    async def use(session):
        api = {"url": web.url, "paging": {"kind": "page"}}
        created = await session.call_tool("create_tap", {"name": "rates", "api": api})
        assert not created.isError, created.content
        tested = await session.call_tool("test_tap", {"name": "rates", "test_limit": 2})
        assert tested.structuredContent["records"] == [{"id": 1}, {"id": 2}]

    serve(WEIR_TAP_ALLOWED_HOSTS=HOST).mcp(use)
