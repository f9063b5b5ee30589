"""weir table delete."""

import os
import pty

import pytest

from tests.e2e.tables.pipelines import Pipeline

ROWS = [(1, "a"), (2, "b"), (3, None), (4, "b")]


def test_it_removes_the_rows_for_which_the_condition_is_true(table):
    table.load(ROWS)
    assert table.delete("v <> 'a'")["deletedCount"] == 2
    table.has([(1, "a"), (3, None)])
    assert table.weir.ok("runs")[0]["mode"] == "delete"


def test_a_dry_run_only_counts_and_nothing_goes_unasked(table):
    table.load(ROWS)
    assert table.maintain("delete", "--where", "v = 'b'", "--dry-run")["deletedCount"] == 2
    refusal = table.weir.fails("table", "delete", "t", "--where", "v = 'b'", status=2)
    assert "2 rows" in refusal["error"]
    table.has(ROWS)


@pytest.mark.parametrize(("answer", "left"), [("y", ROWS[1:]), ("n", ROWS)])
def test_a_person_is_told_how_many_and_asked(v2, answer, left):
    v2.load(ROWS)
    ours, theirs = pty.openpty()
    process = v2.weir.start("table", "delete", "t", "--where", "id = 1", stdin=theirs)
    os.write(ours, f"{answer}\n".encode())
    assert "delete 1 row of t" in process.communicate()[1]
    os.close(ours)
    os.close(theirs)
    v2.has(left)


def test_no_match_makes_no_commit(iceberg):
    iceberg.load(ROWS)
    before = iceberg.files()
    assert iceberg.delete("id > 9")["deletedCount"] == 0
    assert iceberg.files() == before


def test_a_second_delete_finds_the_right_rows_of_a_file(iceberg):
    iceberg.load([(n, "x") for n in range(10)])
    iceberg.delete("id < 3")
    iceberg.delete("id % 2 = 1 -- odd")
    iceberg.has([(4, "x"), (6, "x"), (8, "x")])


def test_a_deleted_row_stays_deleted_when_its_file_comes_again(table):
    command = table.command(ROWS)
    table.weir.ok(*command)
    table.delete("id = 1")
    assert table.weir.ok(*command)["skippedFiles"] == 1
    table.has(ROWS[1:])


@pytest.mark.parametrize("condition", ["nope = 1", "id = 1; drop table t", "id =", "id"])
def test_what_is_no_condition_changes_nothing(iceberg, condition):
    iceberg.load(ROWS)
    assert (
        "where" in iceberg.weir.fails("table", "delete", "t", "--where", condition, "-y")["error"]
    )
    iceberg.has(ROWS)


def test_a_databricks_table_that_the_pipeline_did_not_create_is_left_alone(databricks):
    databricks.load(ROWS)
    databricks.weir.ok("pipeline", "delete", "t", "--yes")
    databricks.define()
    refusal = databricks.weir.fails("table", "delete", "t", "--where", "true", "--yes")
    assert "pipeline adopt" in refusal["error"]
    databricks.has(ROWS)


def test_plain_files_say_why_they_cannot(weir):
    plain = Pipeline(weir)
    plain.define(fileFormat="parquet")
    plain.load(ROWS)
    assert "plain files" in weir.fails("table", "delete", "t", "--where", "true", "-y")["error"]
