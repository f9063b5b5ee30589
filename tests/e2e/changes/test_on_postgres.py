"""The state's own statements of undo, the trash and erasure, in the other dialect."""

from tests.e2e.changes.tables import IcebergTable


def test_each_works_with_the_state_in_postgres(weir, database_url):
    weir.env["WEIR_DATABASE_URL"] = database_url
    t = IcebergTable(weir, 2)
    t.changes([(1, "a", 1, "u"), (2, "zoe@hidden.example", 1, "u")])
    t.undo(t.changes([(1, None, 2, "d")]))
    t.delete("v = 'zoe@hidden.example' and seq > 5")
    weir.ok("pipeline", "delete", "t", "--yes")
    weir.ok("trash", "restore", "t")
    erased = t.delete("id = 2", "--erase")
    assert any("write-ahead log" in each["place"] for each in erased["unreachable"])
    assert "zoe" not in str(weir.ok("runs"))
    t.has([(1, "a")])
