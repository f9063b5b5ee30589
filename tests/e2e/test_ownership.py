import pytest

from tests.e2e.steps import (
    apply,
    definition,
    load,
    refusal,
    rows_of,
    select,
    stored,
    table_of,
    types_of,
)


@pytest.fixture
def elsewhere(weir):
    """The variables of another install that shares the store."""
    return {"WEIR_HOME": str(weir.folder / "other"), "WEIR_STORE": str(weir.home / "store")}


def test_a_table_records_its_pipeline_and_install(weir, elsewhere):
    ours = table_of(weir, load(weir, "id\n1\n")).properties
    theirs = table_of(weir, load(weir, "id\n1\n", name="u", env=elsewhere)).properties
    assert (ours["weir.pipeline"], theirs["weir.pipeline"]) == ("t", "u")
    assert ours["weir.installId"] != theirs["weir.installId"]


def test_a_reset_removes_the_data_and_the_inferred_types(weir):
    load(weir, "id\n1\n")
    load(weir, "id\n2\n", "--mode", "overwrite")
    count = len(stored(weir))
    assert weir.ok("pipeline", "reset", "t", "--yes")["deletedFiles"] == count
    assert stored(weir) == {}
    assert types_of(load(weir, "id\nx\n")) == {"id": "string"}


def test_deleting_needs_consent_and_then_removes_everything(weir):
    load(weir, "id\n1\n")
    assert "--yes" in weir.fails("pipeline", "delete", "t", status=2)["error"]
    assert select(weir, "from t") == [(1,)]
    weir.ok("pipeline", "delete", "t", "--yes")
    assert (stored(weir), weir.ok("pipeline", "list")) == ({}, [])


def test_data_can_outlive_its_pipeline(weir):
    load(weir, "id\n1\n")
    before = stored(weir)
    result = weir.run("pipeline", "delete", "t", "--keep-data")
    assert result.stdout.splitlines() == [
        "Deleted the pipeline t, and kept its data.",
        "For 7 days, this takes it back: weir trash restore t",
    ]
    assert stored(weir) == before
    assert rows_of(weir, load(weir, "id\n2\n")) == [(1,), (2,)]


def test_foreign_files_survive_a_delete(weir):
    load(weir, "id\n1\n")
    names = ("notes.txt", "data/theirs.parquet", "metadata/theirs.avro")
    foreign = {weir.write(weir.home / "store/t" / name, "mine"): b"mine" for name in names}
    assert "3 files" in weir.ok("pipeline", "delete", "t", "--yes")["warnings"][0]
    assert stored(weir) == foreign


def test_foreign_files_block_a_new_table(weir):
    path = weir.write(weir.home / "store/t/report.pdf", "mine")
    assert "report.pdf" in refusal(weir, "id\n1\n")
    assert stored(weir) == {path: b"mine"}


@pytest.mark.parametrize("prefix", ["t2", "t/inner"])
def test_a_reset_spares_an_overlapping_prefix(weir, prefix):
    load(weir, "id\n1\n")
    apply(weir, definition("u", prefixKey=prefix))
    ours = stored(weir)
    load(weir, "id\n2\n", name="u")
    theirs = stored(weir).keys() - ours.keys()
    weir.ok("pipeline", "reset", "t", "--yes")
    assert stored(weir).keys() == theirs
    assert select(weir, "from u") == [(2,)]


def test_another_installs_table_is_neither_written_nor_deleted(weir, elsewhere):
    load(weir, "id\n1\n", env=elsewhere)
    before = stored(weir)
    apply(weir, definition())
    assert "weir pipeline adopt t" in refusal(weir, "id\n2\n")
    for command in ("reset", "delete"):
        assert "another install" in weir.ok("pipeline", command, "t", "--yes")["warnings"][0]
    assert stored(weir) == before


def test_adopting_moves_a_table_to_its_new_owner(weir, elsewhere):
    load(weir, "id\n1\n", env=elsewhere)
    weir.ok("pipeline", "adopt", "t")
    assert rows_of(weir, load(weir, "id\n2\n")) == [(1,), (2,)]
    assert "another install" in refusal(weir, "id\n3\n", env=elsewhere)
    weir.ok("pipeline", "delete", "t", "--yes")
    assert stored(weir) == {}


def test_adopting_nothing_creates_no_pipeline(weir):
    assert "no Iceberg table" in weir.fails("pipeline", "adopt", "t")["error"]
    assert weir.ok("pipeline", "list") == []
