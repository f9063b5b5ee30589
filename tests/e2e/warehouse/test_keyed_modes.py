"""Merges and histories whose rows only the warehouse reads."""

TYPES = {"id": "bigint", "note": "string", "seq": "bigint"}


def notes(zone):
    return sorted((row["id"], row["note"]) for row in zone.rows())


def test_the_last_row_of_a_key_wins_across_files(zone):
    zone.declare({"keyFields": ["id"]})
    zone.put("a.csv", "id,note\n1,first\n2,kept\n1,second\n")
    zone.pulls()
    assert notes(zone) == [(1, "second"), (2, "kept")]
    zone.put("b.csv", "id,note\n1,third\n3,new\n")
    assert zone.pulls()["insertedCount"] == 1
    assert notes(zone) == [(1, "third"), (2, "kept"), (3, "new")]


def test_a_sequence_keeps_a_late_file_out(zone):
    zone.declare({"keyFields": ["id"], "sequence": "seq"}, TYPES)
    zone.pulls(at=[zone.put("a.csv", "id,note,seq\n1,newest,3\n1,old,1\n")])
    zone.pulls(at=[zone.put("b.csv", "id,note,seq\n1,late,2\n")])
    assert notes(zone) == [(1, "newest")]


def test_a_history_gets_a_version_for_each_change(zone):
    zone.declare({"keyFields": ["id"]})
    for name, note in (("a.csv", "one"), ("b.csv", "two")):
        zone.pulls("--mode", "history", at=[zone.put(name, f"id,note\n1,{note}\n2,same\n")])
    current = {row["note"]: row["_weir_valid_to"] is None for row in zone.rows()}
    assert (len(zone.rows()), current) == (3, {"one": False, "two": True, "same": True})


def test_an_empty_key_is_refused(zone):
    zone.declare({"keyFields": ["id"]})
    zone.put("a.csv", "id,note\n,nobody\n")
    zone.refuses("column id", "empty")
