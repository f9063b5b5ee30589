"""An append takes only what the table lacks, and never leaves a file out in silence."""

import pytest

from tests.e2e.databricks.orders import LOAD, fields, mentions
from tests.e2e.warehouse.landing_zone import FOLDER
from tests.e2e.warehouse.test_landing_once import SUBMIT, second  # noqa: F401

AGAIN = {"fileAttributes": {"again": True}}


def test_files_that_the_table_holds_are_named_and_not_read_again(second, ws):  # noqa: F811
    ws.clear_log()
    run = second.pulls()
    assert (run["status"], run["recordCount"], run["skippedFiles"]) == ("success", 1, 1)
    mentions(run["notes"][0], f"skipped {FOLDER}/a.csv")
    assert ws.statements("a.csv") == []
    run = second.pulls()
    assert (run["status"], run["skippedFiles"], len(ws.statements(LOAD))) == ("success", 2, 1)
    assert second.ids() == [1, 2]


def test_the_same_bytes_are_skipped_under_any_name_but_not_with_other_folder_values(zone, ws):
    zone.declare().put("day=1/a.csv", 1)
    zone.put("day=1/copy.csv", 1)
    assert zone.pulls()["skippedFiles"] == 1
    ws.clock.advance(60)
    for name in ("day=1/a.csv", "day=1/renamed.csv", "day=2/a.csv"):
        zone.put(name, 1)
    assert zone.pulls()["skippedFiles"] == 3
    assert [(row["id"], row["day"]) for row in zone.rows()] == [(1, 1), (1, 2)]


def test_an_append_skips_what_an_overwrite_read(zone):
    zone.declare().put("a.csv", 1)
    zone.pulls("--mode", "overwrite")
    zone.put("b.csv", 2)
    assert (zone.pulls()["warnings"], zone.ids()) == ([], [1, 2])


def test_an_append_after_an_ordinary_overwrite_warns(zone):
    zone.declare().loads(1, "--mode", "overwrite")
    zone.put("b.csv", 2)
    mentions(zone.pulls()["warnings"][0], "was an overwrite")


@pytest.mark.parametrize(("choice", "ids"), [("append", [1, 2, 3]), ("ignore", [1, 2])])
def test_a_changed_file_stops_the_load_until_it_is_told(second, ws, choice, ids):  # noqa: F811
    ws.clock.advance(60)
    second.put("a.csv", 3)
    second.refuses("a.csv", "--on-changed-file")
    second.pulls("--on-changed-file", choice)
    assert second.ids() == ids


def test_a_file_whose_rows_were_overwritten_loads_again(second):  # noqa: F811
    second.loads(3, "--mode", "overwrite")
    second.pulls()
    assert second.ids() == [1, 2, 3]


def test_both_ways_of_loading_know_each_others_files(zone, weir, minio):
    bucket = minio.create_bucket("landing")
    bucket.put("orders/a.csv", b"id,note\n1,row 1\n")
    bucket.put("orders/copy.csv", b"id,note\n2,row 2\n")
    bucket.put("orders/b.csv", b"id,note\n3,row 3\n")

    def ordinary(name):
        return "load", f"{FOLDER}/{name}", "--pipeline", zone.pipeline

    zone.declare().put("a.csv", 1)
    weir.ok(*ordinary("a.csv"), env=minio.env)
    zone.put("b.csv", 2)
    assert zone.pulls()["skippedFiles"] == 1
    assert weir.ok(*ordinary("copy.csv"), env=minio.env)["skippedFiles"] == 1
    mentions(weir.fails(*ordinary("b.csv"), env=minio.env)["error"], "b.csv", "--via warehouse")
    assert zone.ids() == [1, 2]


def test_a_pipeline_that_loads_again_does_so_once_even_if_the_answer_is_lost(second, ws):  # noqa: F811
    second.save(source=fields(id="bigint", note="string") | AGAIN)
    ws.faults.drop(applied=True, **SUBMIT)
    assert second.pulls()["recordCount"] == 2
    assert second.ids() == [1, 1, 2]


def test_a_dropped_table_takes_them_all_again(second, ws):  # noqa: F811
    ws.sql(f"DROP TABLE {second.name}")
    assert (second.pulls()["skippedFiles"], second.ids()) == (0, [1, 2])


def test_a_file_that_changes_during_the_check_fails_the_run(zone, ws):
    zone.declare().put("a.csv", 1)
    ws.faults.call(lambda: zone.put("a.csv", 22), method="POST", statement=r"^SELECT count")
    zone.refuses("a.csv changed while")
    assert not zone.exists()


def test_unfinished_files_are_passed_over(zone):
    zone.declare().put("a.csv", 1)
    zone.put("b.csv.part", 2)
    mentions(zone.pulls()["notes"][0], "b.csv.part")
    assert zone.ids() == [1]
