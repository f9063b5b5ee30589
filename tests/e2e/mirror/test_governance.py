"""Who can read it, what would break, and whose mirror it is."""

import json

import pytest

from tests.e2e.mirror.mirrored import on_both_databases
from tests.e2e.server.receiver import delivered, receiving
from tests.workspace.catalog.privileges import holds
from tests.workspace.catalog.types import Policy

CUSTOMERS, ORDERS = "main.shop.customers", "main.shop.orders"


@pytest.fixture
def team(ws, shop):
    """Ann and Bob are analysts, who may read the shop, but only Ann may use its catalog."""
    people = {name: ws.add_user(f"{name}@x.io", groups=["analysts"]) for name in ("ann", "bob")}
    people["cy"] = ws.add_user("cy@x.io")
    ws.grant("analysts", "USE SCHEMA, SELECT", "main.shop")
    ws.grant(people["ann"], "USE CATALOG", "main")
    ws.grant(people["cy"], "ALL PRIVILEGES", "main")
    ws.table(CUSTOMERS).column("name").tags["pii"] = "name"
    ws.table(ORDERS).column("customer").tags["pii"] = "id"
    ws.table(ORDERS).column("customer").mask = Policy("main.shop.hide")
    shop.set_secret(token=ws.token)
    shop.sync()
    return people


@on_both_databases
def test_grants_answer_by_object_principal_and_tag(ws, weir, shop, team):
    answer = weir.ok("grants", "dbx", "--object", ORDERS, "--privilege", "select")
    assert not answer["partial"]
    readers = {each["principal"]: each for each in answer["grants"]}
    for person in team.values():
        needed = zip(("SELECT", "USE SCHEMA", "USE CATALOG"), ws.table(ORDERS).chain(), strict=True)
        assert (person.name in readers) == all(holds(person, *each) for each in needed)
    assert (readers["ann@x.io"]["via"], readers["ann@x.io"]["inheritedFrom"]) == (
        "analysts",
        "main.shop",
    )
    assert readers[ws.admin.name]["source"] == "ownership"
    blocked = {each["principal"]: each["missing"] for each in answer["blocked"]}
    assert blocked == dict.fromkeys(["analysts", "bob@x.io"], ["USE CATALOG on main"])

    def read_by_ann(*flags):
        found = weir.ok("grants", "dbx", "--principal", "ann@x.io", *flags)["grants"]
        return [(each["object"], each.get("column"), each.get("mask")) for each in found]

    name, masked = (CUSTOMERS, "name", None), (ORDERS, "customer", "main.shop.hide")
    assert read_by_ann("--tag", "pii") == [name, masked]
    assert read_by_ann("--tag", "pii", "--unmasked") == [name]
    assert (
        read_by_ann("--tag", "pii=id") == read_by_ann("--object", f"{ORDERS}.Customer") == [masked]
    )
    everything = read_by_ann()
    assert {each[0] for each in everything} == {"main", "main.shop", CUSTOMERS, ORDERS}
    assert read_by_ann("--limit", 2) + read_by_ann("--cursor", 2) == everything
    assert "has no" in weir.fails("grants", "dbx", "--object", f"{ORDERS}.nothing")["error"]


def test_every_answer_about_grants_says_where_it_is_partial(ws, weir, shop):
    ws.grant("strangers", "SELECT", ORDERS)
    shop.sync()
    answer = weir.ok("grants", "dbx", "--object", ORDERS)
    assert answer["partial"]
    assert "strangers" not in json.dumps(answer)
    assert "does not own main" in weir.run("grants", "dbx", "--tag", "none").stdout
    assert all(line["partial"] for line in shop.lines("jsonl", "--kind", "grant"))
    assert weir.ok("mirror", "show", "dbx")["partialGrants"]
    ws.set_owner("main", "crew")
    shop.sync()
    [reason] = weir.ok("grants", "dbx", "--object", ORDERS)["partialBecause"]
    assert "members of crew and strangers are not known" in reason


@pytest.fixture
def used(ws, shop):
    ws.add_view("main.shop.big", "id BIGINT", "SELECT id FROM orders WHERE total > 9", owner="ann")
    ws.add_table("main.shop.daily", "buyer BIGINT", owner="bob")
    job = ws.add_consumer("JOB", "Nightly", "bob")
    board = ws.add_consumer("DASHBOARD_V3", "Sales", "cy")
    private = ws.add_consumer("PIPELINE", "Private", "dee", shared=False)
    ws.record_lineage(ORDERS, "main.shop.daily", [("customer", "buyer")], consumer=job)
    ws.record_lineage("main.shop.big", None, consumer=private)
    for _ in range(3):
        ws.record_lineage("main.shop.daily", None, [("buyer", None)], consumer=board, user="eve")
    shop.sync()
    shop.sync()
    shop.news()
    return shop


def affected(impact):
    return sorted((each["kind"], each["name"], each.get("owner")) for each in impact)


BY_CUSTOMER = [
    ("dashboard", "Sales", "cy"),
    ("job", "Nightly", "bob"),
    ("table", "main.shop.daily", "bob"),
]
BY_TOTAL = [("pipeline", "1003", None), ("view", "main.shop.big", "ann")]


@on_both_databases
def test_impact_follows_views_tables_and_consumers(weir, used):
    impact = weir.ok("impact", ORDERS)["impact"]
    assert affected(impact) == sorted(BY_CUSTOMER + BY_TOTAL)
    [board] = (each for each in impact if each["kind"] == "dashboard")
    assert (board["useCount"], board["lastUsedBy"], board["depth"]) == (3, "eve", 2)
    assert affected(weir.ok("impact", f"{ORDERS}.customer")["impact"]) == BY_CUSTOMER
    assert affected(weir.ok("impact", f"{ORDERS}.TOTAL")["impact"]) == BY_TOTAL
    assert weir.ok("impact", ORDERS, "--limit", 2)["truncated"]
    assert '"total"?' in weir.fails("impact", f"{ORDERS}.totl")["error"]
    assert "main.shop.daily (buyer)" in weir.run("impact", f"{ORDERS}.customer").stdout


def test_a_breaking_change_carries_its_impact_and_alerts_once(ws, used, serve):
    with receiving() as hook:
        serve(**hook.env)
        del ws.table(ORDERS).columns[2]
        used.sync()
        [change] = used.news()
        assert affected(change["impact"]) == BY_TOTAL
        used.sync()
        ws.drop(ORDERS)
        used.sync()
        events = delivered(hook, 2)
    assert [event["type"] for event in events] == ["schema.breaking"] * 2
    first, second = sorted(
        (event["data"]["changes"] for event in events), key=lambda changes: changes[0]["cursor"]
    )
    assert first == [change]
    assert [affected(each["impact"]) for each in second] == [sorted(BY_CUSTOMER + BY_TOTAL)]


@on_both_databases
def test_nothing_that_only_the_old_identity_saw_can_be_read(ws, weir, shop):
    ws.record_lineage("main.hr.people", ORDERS)
    shop.sync()
    cursor = weir.ok("changes", "dbx")["nextCursor"]
    successor = ws.add_user("new@x.io")
    ws.grant(successor, "CAN_USE", ws.warehouse)
    ws.grant(successor, "USE CATALOG", "main")
    ws.grant(successor, "USE SCHEMA, SELECT", "main.shop")
    shop.set_secret(token=successor.token)
    readers = [
        ["changes", "dbx"],
        ["export", "dbx"],
        ["grants", "dbx"],
        ["mirror", "contents", "dbx", "main"],
    ]
    for command in readers:
        assert "weir sync dbx" in weir.fails(*command)["error"]
    weir.fails("impact", ORDERS)

    assert "another identity" in shop.sync(markDeletedTables=False)["notes"][0]
    for command in [*readers, ["describe", ORDERS], ["find", "people"], ["lineage", ORDERS]]:
        result = weir.run(*command)
        assert result.returncode == 0
        assert "main.hr" not in result.stdout
    assert "another identity" in weir.fails("changes", "dbx", "--since", cursor)["error"]


def test_new_credentials_of_the_same_identity_keep_the_feed(ws, weir, shop):
    before = weir.ok("changes", "dbx")
    shop.set_secret(clientId=shop.reader.client_id, clientSecret=shop.reader.client_secret)
    weir.fails("changes", "dbx")
    assert shop.sync()["mode"] == "incremental"
    assert weir.ok("changes", "dbx") == before
