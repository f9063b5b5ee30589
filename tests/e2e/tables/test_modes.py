"""Overwrite, ignore, errorifexists and deleteBeforeWrite."""

import pytest


def test_overwrite_replaces_an_unpartitioned_table_in_one_snapshot(t):
    t.load([(1, "a"), (2, "b")])
    t.load([(3, "c")], "--mode", "overwrite")
    t.holds([(3, "c")])
    assert len(t.table().snapshots()) == 2


def test_overwrite_replaces_only_the_partitions_in_the_run(t):
    t.load([(1, "a"), (2, "b"), (3, None), (4, "c")], "--partition-by", "v")
    t.load([(5, "a"), (6, None), (7, "d")], "--mode", "overwrite")
    t.holds([(5, "a"), (2, "b"), (6, None), (4, "c"), (7, "d")])


def test_overwrite_with_no_rows_keeps_the_table(t):
    t.load([(1, "a")])
    assert t.load([], "--mode", "overwrite")["warnings"]
    t.holds([(1, "a")])


def test_ignore_writes_only_the_first_time(t):
    assert t.load([(1, "a")], "--mode", "ignore")["recordCount"] == 1
    assert t.load([(2, "b")])["recordCount"] == 0
    t.holds([(1, "a")])


def test_errorifexists_fails_the_second_time(t):
    t.load([(1, "a")], "--mode", "errorifexists")
    assert "already exists" in t.refusal([(2, "b")])
    t.holds([(1, "a")])


def test_delete_before_write_starts_a_new_table_and_spares_other_files(t):
    t.define(deleteBeforeWrite=True)
    t.load([(1, "a")])
    first = t.table().metadata.table_uuid
    (t.folder / "notes.txt").write_text("mine")
    t.load([(2, "b")])
    t.holds([(2, "b")])
    assert t.table().metadata.table_uuid != first
    assert not t.strays()
    assert "notes.txt" in t.files()


@pytest.mark.parametrize("file_format", ["iceberg", "parquet"])
@pytest.mark.parametrize("store", [{"deleteBeforeWrite": True}, {"writeMode": "overwrite"}])
def test_nothing_is_deleted_for_input_that_turns_out_bad(t, store, file_format):
    t.define(fileFormat=file_format, **store)
    t.load([(1, "a")], "--type", "id=int")
    before = t.files()
    assert "oops" in t.refusal([*((n, "b") for n in range(50_000)), ("oops", "c")])
    assert t.files() == before
    assert list(t.select()) == [(1, "a")]
