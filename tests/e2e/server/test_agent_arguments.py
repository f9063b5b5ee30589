"""Tools say what they leave out, of their arguments and of their results."""

import pytest

from tests.e2e.server.definitions import definition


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
