"""weir runs undo."""

import json

import pytest

from tests.e2e.changes.tables import counts
from tests.support.server import eventually

BY_ID = ("--key", "id")


def test_it_takes_back_a_load_and_forgets_its_file(table):
    table.load([(1, "a")])
    command = table.command([(2, "b")])
    assert counts(table.undo(table.weir.ok(*command))) == (0, 0, 1)
    table.has([(1, "a")])
    assert table.weir.ok(*command)["recordCount"] == 1
    assert table.weir.ok(*command)["skippedFiles"] == 1
    table.has([(1, "a"), (2, "b")])


def test_it_frees_the_idempotency_key(table):
    command = table.command([(1, "a")], "--idempotency-key", "k")
    table.undo(table.weir.ok(*command))
    table.has([])
    assert "repeated" not in table.weir.ok(*command)
    table.has([(1, "a")])


def test_runs_of_every_kind_go_back_one_after_another(table):
    first = table.command([(1, "a"), (2, "b")])
    table.weir.ok(*first)
    merge = table.load([(2, "new"), (3, "c")], *BY_ID)
    delete = table.delete("id = 1")
    overwrite = table.load([(8, "y"), (9, "z")], "--mode", "overwrite")
    assert overwrite["runId"] in table.refused_undo(delete)
    table.undo(overwrite)
    table.has([(2, "new"), (3, "c")])
    table.undo(delete)
    table.has([(1, "a"), (2, "new"), (3, "c")])
    table.undo(merge)
    table.has([(1, "a"), (2, "b")])
    assert table.weir.ok(*first)["skippedFiles"] == 1


def test_a_run_is_undone_once_and_an_undo_not_at_all(table):
    run = table.load([(1, "a")])
    undo = table.undo(run)
    assert "already" in table.refused_undo(run)
    assert "itself" in table.refused_undo(undo)


def test_an_earlier_append_goes_and_later_ones_stay_even_after_a_compaction(iceberg):
    runs = [iceberg.load([(n, "x")]) for n in range(4)]
    iceberg.maintain("compact")
    iceberg.load([(4, "x")])
    iceberg.undo(runs[1])
    iceberg.has([(0, "x"), (2, "x"), (3, "x"), (4, "x")])
    iceberg.undo(runs[2])
    iceberg.undo(runs[0])
    iceberg.has([(3, "x"), (4, "x")])
    iceberg.maintain("expire", "--older-than", "0s")
    iceberg.has([(3, "x"), (4, "x")])
    assert not iceberg.strays()


def test_a_row_that_the_run_kept_out_is_not_lost(iceberg):
    newer = iceberg.changes([(1, "newer", 5, "u")])
    late = iceberg.changes([(1, "late", 1, "u")])
    assert late["runId"] in iceberg.refused_undo(newer)


def test_an_undone_delete_no_longer_keeps_late_rows_out(table):
    table.changes([(2, "b", 1, "u")])
    table.undo(table.changes([(1, None, 5, "d")]))
    table.changes([(1, "a", 1, "u")])
    table.has([(1, "a"), (2, "b")])


def test_rolling_back_past_the_undo_makes_the_run_stand_again(v2):
    command = v2.command([(1, "a")])
    run = v2.weir.ok(*command)
    v2.undo(run)
    v2.maintain("rollback", "--snapshot", run["table"]["snapshotId"])
    assert v2.weir.ok(*command)["skippedFiles"] == 1
    v2.has([(1, "a")])


def test_an_expired_run_is_refused(v2):
    run = v2.load([(1, "a")])
    v2.load([(2, "b")])
    v2.maintain("expire", "--older-than", "0s")
    assert "expired" in v2.refused_undo(run)


def test_another_writers_rows_in_databricks_are_never_taken_back(databricks):
    run = databricks.load([(1, "a")])
    databricks.ws.sql("INSERT INTO main.sales.t VALUES (2, 'theirs')")
    assert "version" in databricks.refused_undo(run)
    databricks.has([(1, "a"), (2, "theirs")])


def test_a_tap_goes_back_to_its_earlier_cursor(table):
    script = table.weir.write(
        "next.sh",
        '#!/bin/sh\nread -r n < "$WEIR_TAP_STATE_FILE" || true\nn=$((${n:-0} + 1))\n'
        'printf "id,v\\n$n,x\\n"\necho $n > "$WEIR_TAP_STATE_FILE"\n',
    )
    script.chmod(0o755)
    tap = f"name: next\ntargetPipeline: t\nscriptKind: command\ncommand: [{script}]\n"
    table.weir.ok("tap", "apply", table.weir.write("tap.yaml", tap))
    for _ in range(2):
        table.weir.ok("tap", "run", "next")
    table.undo(table.weir.ok("runs")[0])
    table.weir.ok("tap", "run", "next")
    table.has([(1, "x"), (2, "x")])


def test_a_files_tap_loads_the_files_of_an_undone_run_again(v2):
    file = v2.weir.write("in/a.csv", "id,v\n1,a\n")
    tap = {"name": "in", "targetPipeline": "t", "files": {"location": str(file.parent)}}
    v2.weir.ok("tap", "apply", v2.weir.write("tap.json", json.dumps(tap)))
    eventually(lambda: v2.weir.ok("tap", "run", "in")["recordCount"])
    v2.undo(v2.weir.ok("runs")[0])
    assert [v2.weir.ok("tap", "run", "in")["recordCount"] for _ in range(2)] == [1, 0]
    v2.has([(1, "a")])


@pytest.mark.parametrize("statement", ["DELETE", "RESTORE"])
def test_a_statement_whose_answer_is_lost_is_not_sent_again(databricks, statement):
    run = databricks.load([(1, "a")])
    databricks.ws.faults.drop(applied=True, method="POST", statement=f"^{statement}")
    databricks.delete("id = 1") if statement == "DELETE" else databricks.undo(run)
    assert len(databricks.ws.statements(f"^{statement}")) == 1
    databricks.has([])
