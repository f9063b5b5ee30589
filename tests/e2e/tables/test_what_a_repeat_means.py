"""Keys and the warning of identical content follow the rows, wherever those have gone."""

import pytest

from tests.e2e.formats.samples import saved
from tests.e2e.formats.test_excel import workbook
from tests.e2e.steps import apply, definition, load


@pytest.mark.parametrize("flag", ["--sheet", "--records"])
def test_a_repeat_warns_once_its_flag_is_saved(weir, flag):
    content = saved(workbook(data=[["id"], [1]])) if flag == "--sheet" else '{"data": [{"id": 1}]}'
    load(weir, content, flag, "data")
    assert "identical content" in " ".join(load(weir, content)["warnings"])


def test_a_repeat_warns_after_an_earlier_repeat_was_rolled_back(weir):
    first = load(weir, "id\n1\n")
    assert "identical content" in load(weir, "id\n1\n")["warnings"][0]
    weir.ok("table", "rollback", "t", "--snapshot", first["table"]["snapshotId"])
    assert "identical content" in " ".join(load(weir, "id\n1\n")["warnings"])


def test_a_key_warns_of_rows_in_a_table_that_the_pipeline_has_left(weir):
    load(weir, "id\n1\n", "--idempotency-key", "k")
    apply(weir, definition(prefixKey="elsewhere"))
    load(weir, "id\n2\n")
    result = load(weir, "id\n1\n", "--idempotency-key", "k")
    assert "landed in t, and the pipeline now writes to elsewhere" in result["warnings"][0]
    assert weir.ids("t") == [2]
