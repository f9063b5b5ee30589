"""What a later sync finds, and what it costs."""

from datetime import UTC, datetime

import pytest

from tests.e2e.mirror.mirrored import on_both_databases
from tests.workspace.errors import SqlError


def test_a_quiet_sync_costs_the_same_however_many_schemas_there_are(ws, mirror):
    mirror.add_catalog("second")
    ws.add_tables([f"{c}.s{s}.t" for c in ("main", "second") for s in range(30)], "id INT")
    mirror.sync()
    mirror.news()
    result = mirror.sync()
    assert result["mode"] == "incremental"
    assert mirror.news() == []
    assert result["requests"] == {
        "rest": ws.count(path="unity-catalog|scim"),
        "sql": len(ws.statements()),
    }
    assert result["requests"] == {"rest": 5 + 2, "sql": 4 + 2}


@pytest.mark.parametrize("schemas", [1, 20])
def test_twenty_changed_tables_cost_at_most_forty_requests_more(ws, mirror, schemas):
    tables = ws.add_tables([f"main.s{n % schemas}.t{n}" for n in range(600)], "id INT")
    mirror.sync()
    quiet = sum(mirror.sync()["requests"].values())
    for table in tables[:20]:
        table.comment = "New"
    result = mirror.sync()
    assert result["updated"] == len(mirror.table_calls()) == 20
    assert sum(result["requests"].values()) <= quiet + 40

    for table in tables:
        table.owner = "someone else"
    assert mirror.sync()["updated"] == 600
    assert mirror.table_calls() == [], "so many are listed in bulk"


def test_last_altered_and_the_audit_log_serve_without_reconciling(ws, shop):
    shop.sync(reconcile="never")
    ws.clock.advance(days=2)
    shop.sync()
    ws.sql("ALTER TABLE main.shop.orders ADD COLUMN note STRING")
    ws.sql("DROP TABLE main.hr.people")
    ws.sql("DROP TABLE main.shop.customers")
    ws.add_table("main.shop.customers", "id INT")
    shop.sync()
    assert shop.headlines() == [
        ("deleted", "main.hr.people"),
        ("updated", "main.shop.customers"),
        ("updated", "main.shop.orders"),
    ]
    shop.assert_true()
    assert ws.statements("last_altered >=")
    assert not ws.statements("xxhash")
    shop.sync()
    assert shop.table_calls() == [], "the margin fetches nothing twice"


@pytest.mark.parametrize("year", [2020, 2040])
def test_the_watermark_is_on_the_servers_clock_in_any_time_zone(ws, mirror, year):
    ws.settings.time_zone = "Asia/Singapore"
    ws.clock.set(datetime(year, 3, 1, 20, tzinfo=UTC))
    ws.add_tables(["main.a.edited", "main.b.dropped"], "id INT")
    mirror.sync(reconcile="never", incremental={"safetyMarginDays": 0})
    ws.clock.advance(hours=1)
    ws.sql("COMMENT ON TABLE main.a.edited IS 'New'")
    ws.sql("DROP TABLE main.b.dropped")
    result = mirror.sync()
    assert (result["mode"], result["updated"], result["deleted"]) == ("incremental", 1, 1)


def test_a_full_sync_comes_by_the_settings_and_brings_properties(ws, shop):
    def mode_after(**time):
        ws.clock.advance(**time)
        return shop.sync()["mode"]

    ws.table("main.shop.orders").properties["team"] = "sales"
    assert [mode_after(days=4), shop.news()] == ["incremental", []]
    assert mode_after(days=4) == "full"
    assert shop.news()[0]["diff"] == [{"path": "properties.team", "before": None, "after": "sales"}]
    shop.sync(fullSyncEveryDays=0, incremental={"lookbackDays": 2})
    assert [mode_after(days=1), mode_after(days=3)] == ["incremental", "full"]
    assert (
        shop.sync("--full")["mode"] == shop.sync(incremental={"enabled": False})["mode"] == "full"
    )
    assert shop.news() == []


def test_daily_reconciling_finds_a_silent_edit_within_a_day(ws, shop):
    ws.table("main.shop.orders").tags["tier"] = "gold"
    assert shop.sync(reconcile="daily")["updated"] == 0
    ws.clock.advance(hours=25)
    assert shop.sync()["updated"] == 1


def test_an_audit_row_is_only_a_hint(ws, shop):
    shop.grant_by_table(*ws.tables())
    shop.sync()
    shop.news()
    with pytest.raises(SqlError):
        ws.sql("DROP TABLE main.shop.orders", user=shop.reader)
    ws.record_audit("deleteTable", "main.shop.orders", metastore_id="another")
    ws.undrop(ws.drop("main.hr.people"))
    shop.sync(reconcile="never")
    assert shop.news() == []
    ws.revoke(shop.reader, "SELECT", "main.shop.orders")
    shop.sync(reconcile="always")
    assert shop.headlines() == [("hidden", "main.shop.orders")]


@on_both_databases
def test_a_late_audit_row_turns_hidden_into_deleted(ws, shop):
    ws.settings.access_delay = 3600
    ws.drop("main.hr.people")
    ws.revoke(shop.reader, "USE SCHEMA", "main")
    ws.grant(shop.reader, "USE SCHEMA", "main.shop")
    shop.sync()
    assert shop.headlines() == [("hidden", "main.hr.people")]
    ws.clock.advance(hours=2)
    shop.sync()
    assert shop.headlines() == [("deleted", "main.hr.people")]


def test_without_the_audit_grants_one_warning_names_them(ws, shop):
    shop.add_catalog("second")
    shop.sync()
    ws.revoke(shop.reader, "USE SCHEMA, SELECT", "system.access")
    ws.drop("main.shop.orders")
    result = shop.sync(status="warning")
    [warning] = result["warnings"]
    assert result["deleted"] == 1
    for statement in warning.partition("run: ")[2].split(";")[:-1]:
        ws.sql(statement)
    assert "table_lineage" in shop.sync()["notes"][0]


@on_both_databases
def test_a_cascade_takes_one_question_and_undrop_brings_a_table_back(ws, weir, shop):
    people = ws.drop("main.hr.people", audited=False)
    ws.sql("DROP SCHEMA main.shop CASCADE")
    assert shop.sync()["deleted"] == 3
    assert shop.table_calls() == ["main.hr.people"]
    assert [each["name"] for each in weir.ok("mirror", "contents", "dbx", "main")["schemas"]] == [
        "hr"
    ]
    ws.undrop(people)
    assert shop.sync()["created"] == 1
    history = weir.ok("changes", "dbx", "--table", "main.hr.people")["changes"]
    assert [change["kind"] for change in history] == ["created", "deleted", "created"]


@on_both_databases
def test_renames_keep_a_tables_history(ws, weir, shop):
    ws.rename("main.shop.orders", "main.shop.orders_old")
    ws.add_table("main.shop.orders", "id INT")
    ws.rename("main.shop.customers", "main.shop.spare")
    ws.rename("main.hr.people", "main.shop.customers")
    ws.rename("main.shop.spare", "main.hr.people")
    shop.sync()
    assert sorted((c["kind"], c.get("previousName"), c["table"]) for c in shop.news()) == [
        ("created", None, "main.shop.orders"),
        ("renamed", "main.hr.people", "main.shop.customers"),
        ("renamed", "main.shop.customers", "main.hr.people"),
        ("renamed", "main.shop.orders", "main.shop.orders_old"),
    ]
    ws.rename("main", "prod")
    result = shop.sync()
    assert (result["renamed"], result["deleted"]) == (4, 0)
    shop.assert_true()
    history = weir.ok("changes", "dbx", "--table", "prod.shop.orders_old", "--newest-first")
    assert [change["table"] for change in history["changes"]] == [
        "prod.shop.orders_old",
        "main.shop.orders_old",
        "main.shop.orders",
    ]


@on_both_databases
def test_foreign_keys_follow_a_renamed_parent(ws, shop):
    shop.add_catalog("far")
    for child in ("main.shop.orders", "main.hr.people", ws.add_table("far.s.t", "id BIGINT")):
        ws.add_foreign_key(child, ["id"], "main.shop.customers", ["id"])
    shop.sync()
    ws.rename("main.shop.customers", "main.shop.clients")
    assert shop.sync()["updated"] == 3
    shop.assert_true()


def test_a_foreign_key_follows_a_parent_that_is_not_mirrored(ws, shop):
    ws.add_foreign_key("main.hr.people", ["id"], "main.shop.customers", ["id"])
    shop.sync(schemaFilterPattern={"includes": ["hr"]})
    shop.sync()
    ws.rename("main.shop.customers", "main.shop.clients")
    shop.sync()
    assert shop.export()["main.hr.people"]["constraints"][0]["parentTable"] == "main.shop.clients"


def test_a_query_that_is_too_large_is_split(ws, mirror):
    tables = ws.add_tables([f"main.s{n % 2}.t{n}" for n in range(8)], "a INT, b INT")
    mirror.sync()
    for table in tables[:6]:
        ws.clock.advance(days=1)
        ws.record_audit("deleteTable", table.full_name, status=403)
    ws.settings.system_rows_limit = 5
    tables[0].column("a").comment = "New"
    assert mirror.sync(includeLineage=False)["updated"] == 1
    assert mirror.table_calls() == ["main.s0.t0"]
    mirror.assert_true()


def test_a_dry_run_plans_and_saves_nothing(ws, weir, shop):
    ws.table("main.shop.orders").comment = "New"
    ws.drop("main.hr.people")
    before = weir.ok("mirror", "show", "dbx"), shop.export()
    [plan] = shop.sync("--dry-run", includeLineage=False)["catalogs"]
    assert (plan["someToFetch"], plan["someToRemove"]) == (["shop.orders"], ["hr.people"])
    assert shop.table_calls() == []
    assert (weir.ok("mirror", "show", "dbx"), shop.export()) == before
    assert "fetch 1 table: shop.orders" in weir.run("sync", "dbx", "--dry-run").stdout
