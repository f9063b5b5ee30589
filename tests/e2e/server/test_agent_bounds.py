"""A call or a result that is too large for an agent is refused or cut."""

import asyncio

from mcp import McpError

from tests.e2e.server.test_limits import MEGABYTE
from tests.e2e.server.test_mcp import over_stdio


def test_a_wide_row_is_cut_to_the_bound(weir, server):
    header = ",".join(f"c{i}" for i in range(300))
    weir.ok("load", weir.write("wide.csv", f"{header}\n{','.join(['x' * 400] * 300)}\n"))
    result = server.tool("query_objectstore", pipeline="wide")
    assert len(result.content[0].text) <= 60 * 1024
    assert len(result.structuredContent["columns"]) == 300


def test_stdio_answers_a_call_that_is_too_large(weir, orders):
    async def upload(session):
        arguments = {"pipeline": "orders", "content_text": "id\n" + "1\n" * MEGABYTE}
        try:
            return str(await asyncio.wait_for(session.call_tool("upload_data", arguments), 60))
        except McpError as error:
            return str(error)
        except TimeoutError:
            return "no answer"

    assert "WEIR_MAX_BODY_MB" in over_stdio(weir, upload, "--allow-writes", WEIR_MAX_BODY_MB="1")


def test_a_row_of_nested_structs_is_cut_to_the_bound(server):
    inner = ", ".join(f"'f{i}': x" for i in range(40))
    outer = ", ".join(f"'g{i}': y" for i in range(40))
    sql = f"select {{{outer}}} a from (select {{{inner}}} y from (select repeat('x', 100) x))"
    result = server.tool("query_objectstore", sql=sql)
    assert not result.isError
    assert len(result.content[0].text) <= 60 * 1024
