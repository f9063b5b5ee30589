"""MCP over both transports, with the official client."""

import asyncio
import base64
import json

import jsonschema
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


def over_stdio(weir, use, *flags, **env):
    async def connected():
        command = StdioServerParameters(
            command=str(weir.binary), args=["mcp", *flags], env=weir.env | env
        )
        async with stdio_client(command) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return await use(session)

    return asyncio.run(connected())


async def tools_of(session):
    return {tool.name: tool for tool in (await session.list_tools()).tools}


async def create_load_and_query(session):
    async def call(name, **arguments):
        result = await session.call_tool(name, arguments)
        assert not result.isError, result.content
        return result.structuredContent

    sample = "id;city\n1;Köln\n"
    await call(
        "create_pipeline", pipeline="cities", content_text=sample, keyFields=["id"], reason="asked"
    )
    fields = (await call("get_pipeline", pipeline="cities"))["source"]["schemaProperties"]["fields"]
    assert [(field["name"], field["type"]) for field in fields] == [
        ("id", "bigint"),
        ("city", "string"),
    ]
    content = base64.b64encode(sample.encode()).decode()
    token = (await call("upload_data", pipeline="cities", filename="a.csv", content=content))[
        "pipelineToken"
    ]
    while not (await call("get_pipeline_status", publisher_token=token))["rollup"]["allDone"]:
        await asyncio.sleep(0.02)
    assert (await call("get_job_status", pipeline_token=token))["results"]["status"] == "success"
    return (await call("query_objectstore", pipeline="cities"))["results"]


def test_an_agent_loads_and_queries_over_http(server):
    assert server.mcp(create_load_and_query) == [{"id": 1, "city": "Köln"}]
    assert server.get("/audit-log", action="apply")["entries"][0]["metadata"]["reason"] == "asked"


def test_an_agent_loads_and_queries_over_stdio(weir):
    assert over_stdio(weir, create_load_and_query, "--allow-writes") == [{"id": 1, "city": "Köln"}]


def test_stdio_only_reads_without_the_flag_or_a_key(weir, orders):
    async def look(session):
        deleted = await session.call_tool(
            "delete_pipeline", {"pipeline": "orders", "confirm": "orders"}
        )
        return await tools_of(session), deleted

    tools, deleted = over_stdio(weir, look)
    assert "list_pipelines" in tools
    assert all(tool.annotations.readOnlyHint for tool in tools.values())
    assert "--allow-writes" in deleted.content[0].text

    key = weir.ok("key", "create", "agent", "--capability", "document:upload")["value"]
    tools, deleted = over_stdio(weir, look, "--allow-writes", WEIR_API_KEY=key)
    assert (list(tools), deleted.isError) == (["upload_data"], True)
    assert "not valid" in weir.fails("mcp", env={"WEIR_API_KEY": "wrong"})["error"]


def test_stdio_answers_bad_lines_and_loads_what_it_acknowledged(weir, orders):
    upload = {"name": "upload_data", "arguments": {"pipeline": "orders", "content_text": "id\n2\n"}}
    lines = [
        "{",
        json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "resources/list"}),
        json.dumps({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "x"}}),
        json.dumps({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": upload}),
    ]
    result = weir.run("mcp", "--allow-writes", stdin="\n".join(lines))
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    codes = {answer["id"]: answer.get("error", {}).get("code") for answer in answers}
    assert codes == {None: -32700, 1: -32601, 2: -32602, 3: None}
    assert (result.returncode, weir.ids()) == (0, [1, 2])


def test_every_tool_is_described(server):
    tools = server.mcp(tools_of)
    for tool in tools.values():
        for schema in (tool.inputSchema, tool.outputSchema):
            jsonschema.Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object"
        assert len(tool.description) > 50, tool.name
        assert all(value["description"] for value in tool.inputSchema["properties"].values())
        assert not (tool.annotations.readOnlyHint and tool.annotations.destructiveHint)
    arguments = tools["create_pipeline"].inputSchema["properties"]
    assert {"catalogMode", "credentialsSecret", "unity_catalog_secret"} <= arguments.keys()


def test_removing_data_takes_the_name_again(weir, server, orders):
    tools = server.mcp(tools_of)
    for name in ("delete_pipeline", "reset_pipeline", "expire_snapshots", "rollback_table"):
        assert tools[name].annotations.destructiveHint
        assert "confirm" in tools[name].inputSchema["required"]
    for wrong in ({}, {"confirm": "yes"}, {"confirm": True}):
        refused = server.tool("delete_pipeline", pipeline="orders", **wrong)
        assert (refused.isError, "confirm" in refused.content[0].text) == (True, True)
    assert weir.ids() == [1]
    assert not server.tool(
        "delete_pipeline", pipeline="orders", confirm="orders", keep_config=True
    ).isError
    assert weir.ids() == []


def test_create_pipeline_returns_the_warnings_of_the_save(weir, server):
    weir.ok(
        "secret", "set", "uc", "host=https://a.cloud.databricks.com", "token=t"
    )  # Never called.
    block = {"unity_catalog_secret": "uc", "unity_catalog_catalog": "main", "catalogMode": "rest"}
    (warning,) = server.tool("create_pipeline", pipeline="a", **block).structuredContent["warnings"]
    assert "managed" in warning


def test_a_failure_says_what_to_do(server, orders):
    missing = server.tool("get_pipeline", pipeline="order")
    assert (missing.isError, 'Did you mean \\"orders' in missing.content[0].text) == (True, True)
    assert (
        "limit: expected a whole number"
        in server.tool("get_job_status", limit="few").content[0].text
    )


def test_large_results_are_cut_and_say_so(weir, server, sqlite):
    for sql in ("select repeat('é', 200) from range(9999)", "select repeat('é', 999999)"):
        result = server.tool("query_objectstore", sql=sql, limit=9999)
        found = result.structuredContent
        assert (found["truncated"], found["count"]) == (True, len(found["results"]))
        assert found["count"] > 0
        assert len(result.content[0].text.encode()) < 61_000
        assert "cut" in result.content[1].text

    weir.ok("secret", "set", "a", "b=c")
    copied = "recorded_at, actor_type, actor_label, category, action, resource_type, "
    copied += "resource_name, outcome, duration_ms, message, details, request"
    for _ in range(9):
        sqlite(f"INSERT INTO audit_log ({copied}) SELECT {copied} FROM audit_log")
    seen, cursor = 0, {}
    while cursor is not None:
        page = server.tool("get_audit_log", limit=1000, **cursor).structuredContent
        assert len(page["entries"]) < 512
        seen += len(page["entries"])
        cursor = page["nextCursor"] and {"cursor": page["nextCursor"]}
    assert seen == 512


def test_the_newest_revisions_headers_reach_the_protocol(server):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}}
    for method, status in (("tools/list", 200), ("ping", 400)):
        headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": method}
        assert server.http.post("/mcp", headers=headers, json=message).status_code == status
