"""Random histories with faults: after each sync the mirror equals the workspace.

WEIR_MODEL_SEEDS=N runs N histories on each database.
"""

import os

import pytest

from tests.e2e.mirror.history import History
from tests.e2e.mirror.mirrored import OTHER_KINDS, on_both_databases

ROUNDS = 7


def disturbed_sync(mirror, history):
    """One sync that fails, is killed, or has the workspace change under it."""
    ws, pick = mirror.ws, history.pick
    where = {"path": "unity-catalog|statements$", "skip": history.random.randrange(40)}
    flags = pick([[], [], ["--full"]])
    kind = pick(["fail", "drop", "kill", "race", "race"])
    if kind in ("fail", "drop"):
        ws.faults.answer(500, **where) if kind == "fail" else ws.faults.drop(**where)
        assert mirror.weir.run("sync", "dbx", *flags).returncode in (0, 1)
    else:
        process = mirror.weir.start("sync", "dbx", *flags)

        def interfere():
            for _ in range(6):
                history.step()
            if kind == "kill":
                process.kill()

        ws.faults.call(interfere, **where)
        process.communicate()
    ws.faults.clear()


def replay(live, changes):
    """Follows the feed as a consumer would, keeping each object's name by its kind and id."""
    for change in changes:
        kind = change["objectKind"]
        if kind in ("catalog", "schema"):
            continue
        old_ids = [each["before"] for each in change["diff"] if each["path"] in ("tableId", "id")]
        own_id = change["tableId"] or change["table"]  # A model has none.
        known = live.pop((kind, old_ids[0] if old_ids else own_id), None)
        if change["kind"] == "created":
            assert known is None, change
        elif change["kind"] != "deleted":  # A hidden object may turn out to be deleted.
            assert known == change.get("previousName", change["table"]), change
        if change["kind"] not in ("deleted", "hidden"):
            live[kind, own_id] = change["table"]


@on_both_databases
@pytest.mark.parametrize("seed", range(int(os.environ.get("WEIR_MODEL_SEEDS", "1"))))
def test_the_mirror_never_drifts(request, ws, mirror, seed):
    ws.settings.page_size = 4
    history = History(mirror, f"{request.node.callspec.params['state']} {seed}")
    live = {}
    for _ in range(ROUNDS):
        if history.random.random() < 0.6:
            disturbed_sync(mirror, history)
        for _ in range(history.random.randrange(20)):
            history.step()
        mirror.sync()
        mirror.assert_every_kind_true()
        replay(live, mirror.news())
        assert live == {
            (kind, name if kind == "model" else each.id): name
            for kind in ("table", *OTHER_KINDS)
            for name, each in mirror.visible(kind).items()
        }
    mirror.sync("--full")
    assert mirror.news() == []
