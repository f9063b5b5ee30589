"""What is mirrored, and what the settings leave out."""

import pytest

from tests.e2e.mirror.mirrored import on_both_databases
from tests.workspace.catalog.objects import PrimaryKey


@on_both_databases
def test_a_table_is_mirrored_whole(ws, mirror):
    columns = """Id BIGINT NOT NULL COMMENT 'The key', day DATE,
        `outer.inner` ARRAY<STRUCT<`a:1`: INT COMMENT 'Odd', b: MAP<STRING, STRUCT<c: BIGINT>>>>"""
    table = ws.add_table("main.shop.orders", columns, partition_by=["day"], comment="Né à 東京\n")
    table.properties, table.owner = {"team": "sales"}, "sellers"
    table.tags, table.column("Id").tags = {"tier": "gold"}, {"class.us_ssn": ""}
    table.primary_key = PrimaryKey("orders_pk", ["ID"])
    ws.catalog("main").tags, ws.schema("main.shop").tags = {"zone": "eu"}, {"open": ""}

    result = mirror.sync()
    assert (result["mode"], result["created"], result["tables"]) == ("full", 1, 1)
    plain = {"nullable": True, "comment": None, "tags": {}}
    inner = [plain | {"name": "c", "type": "bigint"}]
    fields = [
        plain | {"name": "a:1", "type": "int", "comment": "Odd"},
        plain | {"name": "b", "type": "map<string,struct<c:bigint>>", "fields": inner},
    ]
    key = {"nullable": False, "comment": "The key", "tags": {"class.us_ssn": ""}}
    assert mirror.export()["main.shop.orders"] == {
        "fullName": "main.shop.orders",
        "tableId": table.id,
        "tableType": "MANAGED",
        "format": "DELTA",
        "comment": "Né à 東京\n",
        "owner": "sellers",
        "location": table.location,
        "properties": {"team": "sales"},
        "tags": {"tier": "gold"},
        "viewDefinition": None,
        "constraints": [{"name": "orders_pk", "type": "PRIMARY KEY", "columns": ["Id"]}],
        "columns": [
            {"name": "Id", "type": "bigint"} | key,
            plain | {"name": "day", "type": "date", "partitionIndex": 0},
            plain | {"name": "outer.inner", "type": table.columns[2].type.text, "fields": fields},
        ],
        "catalogTags": {"zone": "eu"},
        "schemaTags": {"open": ""},
    }


def test_a_bulk_listing_misses_no_key_type_or_page(ws, mirror):
    ws.settings.page_size, ws.settings.empty_pages, ws.settings.unpaged_limit = 3, True, 1
    ws.settings.chunk_rows = 4
    for kind in ("EXTERNAL", "FOREIGN", "STREAMING_TABLE", "MANAGED_SHALLOW_CLONE"):
        ws.add_table(f"main.all.{kind}", "id INT", table_type=kind, tags={"kind": kind})
    for kind in ("VIEW", "MATERIALIZED_VIEW", "METRIC_VIEW"):
        ws.add_view(f"main.all.{kind}", "id INT", "SELECT 1 AS id", table_type=kind)
    ws.add_table("main.all.parent", "a INT, b INT", primary_key=["a", "b"])
    ws.add_table("main.far.parent", "id INT", primary_key=["id"])
    ws.add_foreign_key(ws.add_table("main.all.near", "x INT, y INT"), "xy", "main.all.parent", "ba")
    ws.add_foreign_key("main.all.external", ["id"], "main.far.parent", ["id"])
    mirror.sync()
    mirror.assert_true()
    assert mirror.table_calls() == ["main.all.external", "main.far.parent"]


@pytest.mark.parametrize("name", ["cat-a-log", "it's`#?%\\é", "a${b}"])
def test_any_legal_name_syncs(ws, mirror, name):
    mirror.add_catalog(name)
    table = ws.add_table(f"{name}.{name}.{name}", "id INT")
    mirror.sync()
    table.tags["new"] = "yes"
    assert mirror.sync()["updated"] == 1
    mirror.assert_true()
    ws.drop(table)
    assert mirror.sync()["deleted"] == 1


def test_filters_apply_before_anything_is_fetched(ws, mirror):
    mirror.add_catalog("scratch")
    for name in ("scratch.a.t", "main.tmp_1.t", "main.shop.orders", "main.shop.orders_old"):
        ws.add_table(name, "id INT")
    ws.add_table("main.shop.my_orders", "id INT")
    ws.add_view("main.shop.orders_view", "id INT", "SELECT 1")
    mirror.sync(
        databaseFilterPattern={"includes": ["MAIN"]},
        schemaFilterPattern={"excludes": ["tmp"]},
        tableFilterPattern={"includes": ["orders"], "excludes": [".*_old$"]},
        includeViews=False,
    )
    assert list(mirror.export()) == mirror.table_calls() == ["main.shop.orders"]
    sent = [f"{each.path} {each.query} {each.statement}" for each in ws.requests()]
    assert not [text for text in sent if "scratch" in text or "tmp_1" in text]


@pytest.mark.parametrize("reconcile", ["always", "never"])
def test_wider_filters_backfill_and_narrower_ones_hide(ws, shop, reconcile):
    only_orders = {"includes": [r"main\.shop\.orders"]}
    shop.sync(reconcile=reconcile, useFqnForFiltering=True, tableFilterPattern=only_orders)
    assert shop.headlines() == [("hidden", "main.hr.people"), ("hidden", "main.shop.customers")]
    assert shop.sync()["tables"] == 1, "the settings are saved"
    assert shop.sync(reconcile=reconcile)["mode"] == "incremental"
    assert shop.table_calls() == ["main.hr.people", "main.shop.customers"]
    shop.assert_true()


def test_the_system_catalog_is_mirrored_only_on_request(shop):
    assert not [name for name in shop.export() if name.startswith("system.")]
    shop.sync(includeSystemCatalog=True)
    assert "system.access.audit" in shop.export()


def test_what_is_switched_off_costs_no_request(ws, shop):
    ws.table("main.shop.orders").tags["tier"] = "gold"
    off = dict.fromkeys(("includeTags", "includeLineage", "markDeletedTables"), False)
    off |= {f"include{kind}": False for kind in ("Volumes", "Functions", "Models", "Grants")}
    shop.sync(reconcile="never", **off)
    assert not ws.statements("_tags|system.access|xxhash|_privileges|volumes|routines")
    assert not ws.count(path="tag")
    assert shop.export()["main.shop.orders"]["tags"] == {}
    assert shop.sync()["requests"] == {"rest": 2, "sql": 2}
    shop.sync(reconcile="never")
    shop.assert_true()


@on_both_databases
def test_without_a_warehouse_rest_alone_serves(ws, shop):
    shop.set_secret(warehouse="")
    ws.table("main.shop.orders").column("total").tags["unit"] = "cents"
    ws.schema("main.shop").tags["zone"] = "eu"
    ws.drop("main.hr.people")
    result = shop.sync()
    assert (result["updated"], result["deleted"], result["requests"]["sql"]) == (1, 1, 0)
    shop.assert_true()

    assert "restColumnTagLimit" in shop.sync(status="warning", restColumnTagLimit=1)["warnings"][0]
    assert not ws.count(path="/columns/")
    shop.assert_true()


def test_open_source_unity_catalog_has_no_tags_to_ask_for(ws, mirror):
    ws.settings.tag_api_enabled = False
    ws.add_tables([f"main.shop.t{n}" for n in range(5)], "id INT")
    mirror.set_secret(warehouse="")
    assert "Tags are not mirrored" in mirror.sync()["notes"][0]
    assert ws.count(path="tag") == 1
    mirror.assert_true()


def test_a_catalog_without_information_schema_is_read_over_rest(ws, shop):
    del shop.add_catalog("bare").schemas["information_schema"]
    ws.add_table("bare.s.t", "id INT", primary_key=["id"], tags={"a": "b"})
    catalogs = shop.sync()["catalogs"]
    assert [(each["name"], "overRest" in each) for each in catalogs] == [
        ("bare", True),
        ("main", False),
    ]
    shop.assert_true()


@on_both_databases
def test_lineage_is_mirrored_where_granted(ws, shop):
    def inputs():
        events = {e["dataset"]["name"]: e["dataset"]["facets"] for e in shop.lines("openlineage")}
        fields = events["main.hr.people"].get("columnLineage", {"fields": {}})["fields"]
        return [(each["name"], each["field"]) for f in fields.values() for each in f["inputFields"]]

    ws.add_table("main.shop.feed", "id INT", table_type="STREAMING_TABLE")
    ws.record_lineage("main.shop.feed", "main.hr.people", [("id", "ID")])
    ws.record_lineage("main.shop.orders", None)
    ws.record_lineage("main.shop.orders", "main.hr.people", [("id", "id")], metastore_id="other")
    shop.sync()
    assert inputs() == [("main.shop.feed", "id")]

    ws.fail("column_lineage")
    assert "Lineage is incomplete" in shop.sync(status="warning")["warnings"][0]
    ws.clock.advance(days=31)
    shop.sync()
    assert inputs() == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"includeTag": False}, "includeTags"),
        ({"tableFilterPattern": {"includes": ["*_tmp"]}}, "not a regular expression"),
        ({"schedule": "every hour"}, "schedule"),
        ({"threads": 0}, "from 1 to 64"),
        ({"sink": {"secret": "nowhere"}}, "nowhere"),
    ],
)
def test_wrong_settings_are_refused_and_not_saved(weir, mirror, settings, words):
    assert words in weir.fails(*mirror.arguments(**settings))["error"]
    assert weir.ok("mirror", "list") == {"mirrors": []}
