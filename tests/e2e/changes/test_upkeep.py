"""The maintenance policy, and old metadata files."""

import json

from tests.support.server import eventually


def with_policy(table, **policy):
    definition = table.weir.ok("pipeline", "show", "t") | {"maintenance": policy}
    table.weir.ok("pipeline", "apply", table.weir.write("policy.json", json.dumps(definition)))


def whole_versions(table):
    files = table.folder.glob("metadata/v*.metadata.json")
    return sorted(int(file.name[1:].partition(".")[0]) for file in files if file.stat().st_size)


def test_old_versions_are_emptied_and_keep_their_names(v2):
    for n in range(14):
        v2.load([(n, "x")])
    assert whole_versions(v2) == list(range(4, 15))
    assert len(v2.table().metadata.metadata_log) == 13
    v2.maintain("expire", "--older-than", "0s")
    assert whole_versions(v2) == [13, 14, 15]
    (v2.folder / "metadata/version-hint.text").write_text("1")
    v2.load([(14, "x")])
    v2.holds([(n, "x") for n in range(15)])


def test_a_few_files_and_young_snapshots_are_left_alone(v2):
    for n in range(3):
        v2.load([(n, "x")])
    done = v2.maintain("maintain")
    assert (done["rewrittenFiles"], done["expiredSnapshots"]) == (0, 0)


def test_a_server_follows_the_policy_by_itself(v3, serve):
    with_policy(v3, maxSnapshots=3)
    for n in range(18):
        v3.load([(n, "x")])
    serve()
    eventually(lambda: v3.weir.ok("audit", "--action", "maintain")["entries"])
    assert (len(v3.data_files()), len(v3.table().snapshots())) == (1, 3)
    v3.holds([(n, "x") for n in range(18)])
