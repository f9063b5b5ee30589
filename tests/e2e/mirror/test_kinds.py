"""Volumes, functions, models, grants, policies, and folders' own changes."""

import pytest

from tests.e2e.mirror.mirrored import on_both_databases
from tests.workspace.catalog.types import Policy

ORDERS = "main.shop.orders"


@pytest.fixture
def kinds(ws, shop):
    """One of each kind is added, and not yet synced. The volume has a table's name."""
    ws.add_volume(ORDERS, comment="Scanned receipts", tags={"zone": "eu"})
    ws.add_function("main.shop.hide", "v INT", returns="INT", definition="0", comment="Redacts")
    ws.add_model("main.shop.churn", comment="Who will leave")
    ws.table(ORDERS).column("total").mask = Policy("main.shop.hide")
    ws.table(ORDERS).row_filter = Policy("main.shop.hide", ("id",))
    ws.grant("crew", "EXECUTE", "main.shop.churn")
    return shop


def entries(mirror):
    return {
        (each["kind"], each["objectKind"], each["table"]): {
            d["path"]: d["after"] for d in each["diff"]
        }
        for each in mirror.news()
    }


@on_both_databases
def test_every_kind_is_in_the_feed_the_export_and_search(ws, weir, kinds):
    result = kinds.sync()
    assert {kind: counts["created"] for kind, counts in result["otherKinds"].items()} == {
        "volume": 1,
        "function": 1,
        "model": 1,
    }
    kinds.assert_every_kind_true()
    assert entries(kinds)["updated", "table", ORDERS] == {
        "columns.total.mask": {"function": "main.shop.hide", "columns": []},
        "rowFilter": {"function": "main.shop.hide", "columns": ["id"]},
    }
    for words, kind in (("receipts", "volume"), ("redacts", "function"), ("leave", "model")):
        hit = weir.ok("find", words)["results"][0]
        assert hit["kind"] == kind
        assert weir.ok("mirror", "object", "dbx", hit["name"])["comment"] == hit["comment"]
        listed = weir.ok("mirror", "contents", "dbx", "main", "shop", "--kind", kind)["objects"]
        assert [each["fullName"] for each in listed] == [hit["name"]]

    ws.volume(ORDERS).comment = "New"
    ws.schema("main.shop").functions["hide"].parameters = []
    ws.drop("main.shop.churn")
    ws.grant("crew", "MODIFY", ws.table("main.hr.people"))
    ws.schema("main.hr").comment = "People"
    ws.catalog("main").tags["zone"] = "eu"
    ws.add_schema("main.fresh")
    kinds.sync()
    assert kinds.table_calls() == ["main.hr.people"]
    assert entries(kinds) == {
        ("updated", "volume", ORDERS): {"comment": "New"},
        ("updated", "function", "main.shop.hide"): {"parameters.v": None},
        ("deleted", "model", "main.shop.churn"): {},
        ("updated", "table", "main.hr.people"): {"grants.crew": ["MODIFY"]},
        ("updated", "schema", "main.hr"): {"comment": "People"},
        ("updated", "catalog", "main"): {"tags.zone": "eu"},
        ("created", "schema", "main.fresh"): {},
    }
    assert weir.ok("changes", "dbx", "--table", "main.hr.people")["partialGrants"]
    assert [c["table"] for c in weir.ok("changes", "dbx", "--table", "main.hr")["changes"]] == [
        "main.hr"
    ]
    ws.drop("main.fresh")
    assert kinds.sync()["otherKinds"]["schema"]["deleted"] == 1
    assert kinds.sync()["requests"]["sql"] == 1 + 4


def test_every_kind_is_mirrored_without_a_warehouse(kinds):
    kinds.set_secret(warehouse="")
    kinds.sync()
    kinds.assert_every_kind_true()


@pytest.mark.parametrize(
    ("view", "words"),
    [("volumes", "volumes"), ("routines", "functions"), ("table_privileges", "grants")],
)
def test_a_kind_that_is_not_offered_is_a_note_and_removes_nothing(ws, kinds, view, words):
    kinds.sync()
    kinds.news()
    ws.settings.missing_views = {view}
    ws.table(ORDERS).comment = "New"
    [note] = kinds.sync()["notes"]
    assert f"does not offer its {words}" in note
    assert list(entries(kinds)) == [("updated", "table", ORDERS)]
    quiet = kinds.sync()
    assert (quiet["notes"], quiet["requests"]["sql"]) == ([note], 1 + 4)
    ws.settings.missing_views = set()
    assert kinds.sync("--full")["notes"] == []
    kinds.assert_every_kind_true()


def test_a_workspace_without_models_is_a_note(ws, kinds):
    ws.faults.answer(404, path="/models$")
    assert "registered models" in kinds.sync()["notes"][0]
    assert list(kinds.export("volume")) == [ORDERS]


def test_masks_are_followed_under_the_documented_column_names_too(ws, kinds):
    ws.settings.documented_policy_columns = True
    assert kinds.sync()["notes"] == []
    ws.table(ORDERS).column("total").mask = None
    assert kinds.sync()["updated"] == 1
    kinds.assert_true()
