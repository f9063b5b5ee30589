"""Tools say what they leave out, of their arguments and of their results."""

import asyncio

import pytest
from mcp import McpError

from tests.e2e.server.definitions import definition
from tests.e2e.server.test_limits import MEGABYTE
from tests.e2e.server.test_mcp import over_stdio


@pytest.mark.parametrize(
    "arguments",
    [{"truncate": True}, {"database": "main", "credentialsSecret": "a", "writeMode": "overwrite"}],
)
def test_create_pipeline_does_not_drop_the_other_destinations_write_mode(server, arguments):
    result = server.tool("create_pipeline", pipeline="a", **arguments)
    assert result.isError
    assert list(arguments)[-1] in result.content[0].text


def test_create_pipeline_warns_of_arguments_that_it_ignores(server):
    [warning] = server.tool("create_pipeline", pipeline="a", table="b").structuredContent[
        "warnings"
    ]
    assert warning.startswith("ignored table")


def test_create_pipeline_does_not_silently_drop_rules_and_label(server):
    rules = {"dataQuality": {"rules": [{"notNull": ["id"]}]}}
    server.ok("POST", "/pipeline", json=definition("a", catalog="hr", **rules))
    result = server.tool("create_pipeline", pipeline="a")
    [warning] = result.structuredContent["warnings"]
    assert "no longer has its catalog and dataQuality" in warning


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


def test_create_pipeline_warns_that_declared_fields_are_dropped(server):
    source = {"schemaProperties": {"fields": [{"name": "zip", "type": "string"}]}}
    server.ok("POST", "/pipeline", json=definition("a", source=source))
    warnings = server.tool("create_pipeline", pipeline="a").structuredContent["warnings"]
    assert "no longer has its field zip" in warnings[0]


def test_create_pipeline_does_not_report_the_loss_of_what_it_keeps(weir, server):
    server.ok("POST", "/pipeline", json=definition("a", tags=["x"]))
    warnings = server.tool("create_pipeline", pipeline="a").structuredContent["warnings"]
    assert (weir.ok("pipeline", "show", "a")["tags"], warnings) == (["x"], [])


@pytest.mark.parametrize("argument", ["destination", "database"])
def test_create_pipeline_takes_null_for_an_argument_that_is_not_given(server, argument):
    result = server.tool("create_pipeline", pipeline="a", **{argument: None})
    assert not result.isError, result.content[0].text


def test_a_row_of_nested_structs_is_cut_to_the_bound(server):
    inner = ", ".join(f"'f{i}': x" for i in range(40))
    outer = ", ".join(f"'g{i}': y" for i in range(40))
    sql = f"select {{{outer}}} a from (select {{{inner}}} y from (select repeat('x', 100) x))"
    result = server.tool("query_objectstore", sql=sql)
    assert not result.isError
    assert len(result.content[0].text) <= 60 * 1024
