"""Rules that hold whether a mirror or a warehouse answers."""

import pytest

from tests.e2e.discovery.finding import find, names, save_pipeline, set_secret


@pytest.fixture(params=["live", "sqlite", "postgres"])
def ready(request, weir, ws):
    """Call it once the workspace is arranged."""
    if request.param == "postgres":
        weir.env["WEIR_DATABASE_URL"] = request.getfixturevalue("database_url")
    set_secret(weir, ws)
    return lambda: request.param == "live" or weir.ok("sync", "dbx")


def test_a_hit_says_why_it_matched_and_what_it_joins(weir, ready):
    ready()
    reply = find(weir, "What is the email of a custmer?")
    assert (reply["count"], reply["totalMatches"]) == (2, 2)
    assert (reply["unityCatalog"]["searched"], reply["unityCatalog"]["skipped"]) == (["dbx"], [])
    customers, orders = reply["results"]
    assert customers.pop("score") > orders["score"]
    assert "query_databricks" in customers["howToQuery"].pop("note")
    assert customers == {
        "name": "main.sales.customers",
        "source": "unity-catalog",
        "kind": "table",
        "secret": "dbx",
        "tags": {"tier": "gold"},
        "why": '"custmer" in its name, but for a typo; "email" in column emailAddress',
        "matchedColumns": ["emailAddress"],
        "matches": [
            {"field": "name", "text": "customers", "ranges": [[0, 9]]},
            {
                "field": "column",
                "column": "emailAddress",
                "text": "emailAddress",
                "ranges": [[0, 5]],
            },
        ],
        "joins": [
            {
                "table": "main.sales.orders",
                "direction": "referencedBy",
                "columns": ["id"],
                "toColumns": ["buyer"],
            }
        ],
        "location": {
            "kind": "databricks",
            "database": "main",
            "schema": "sales",
            "table": "customers",
        },
        "howToQuery": {
            "tool": "sql",
            "args": {"sql": "SELECT * FROM main.sales.customers LIMIT 100"},
        },
    }
    assert orders["why"] == "joins main.sales.customers"


def test_comments_tags_and_any_text_are_searched(weir, ready):
    ready()
    for query, table in {
        "CAFE purchases": "main.sales.orders",
        "receipt": "main.sales.customers",
        "gold": "main.sales.customers",
        'salary\') OR "1"=1 -- ${x} \\ % * NEAR(': "main.hr.salaries",
    }.items():
        assert names(find(weir, query, "--limit", 1)) == [table]
    for query in ("zebra", "", "%", "' OR ''='", "information_schema"):
        reply = find(weir, query)
        assert (names(reply), reply["unityCatalog"]["searched"]) == ([], ["dbx"])


def test_pipelines_come_first_then_owned_tables_then_the_rest(weir, ws, ready):
    ws.add_table("main.x.refund", "id INT")
    ws.add_table("main.x.refund_log", "id INT", tags={"weir_pipeline": "deleted"})
    ws.add_table("main.x.by_place", "refund_id INT")
    ws.add_table("main.x.by_tag", "refund_total_amount INT", tags={"datris_pipeline": "tagged"})
    ws.add_table("main.x.covered", "refund INT")
    save_pipeline(weir, "placed", table="Main.X.By_Place")
    save_pipeline(weir, "tagged", table="main.x.elsewhere")
    save_pipeline(weir, "refunds", table="main.x.covered")
    ready()

    reply = find(weir, "refund")
    assert [
        (hit["source"], hit["name"], hit.get("ownedByPipeline")) for hit in reply["results"]
    ] == [
        ("weir", "refunds", None),
        ("unity-catalog", "main.x.by_place", "placed"),
        ("unity-catalog", "main.x.by_tag", "tagged"),
        ("unity-catalog", "main.x.refund", None),
        ("unity-catalog", "main.x.refund_log", None),
    ]
    how = reply["results"][1]["howToQuery"]
    assert how == {"tool": "query_databricks", "args": {"pipeline": "placed"}}

    one_each = find(weir, "refund", "--limit", 1, env={"WEIR_MARKER": "datris"})
    assert names(one_each) == ["refunds", "main.x.by_place"]
    assert (one_each["count"], one_each["totalMatches"]) == (2, 5)
    assert one_each["results"][0].pop("source") == "datris"
    ws.clear_log()
    plain = weir.ok("find", "refund", "--mirrors", "skip")
    assert plain == {"results": one_each["results"][:1], "count": 1, "totalMatches": 1}
    assert ws.requests() == []


def test_an_owned_table_is_shown_when_its_pipeline_falls_beyond_the_limit(weir, ready):
    save_pipeline(weir, "salaries")
    save_pipeline(weir, "payroll", ["salaries"], table="main.hr.salaries")
    ready()
    assert names(find(weir, "salaries")) == ["salaries", "payroll"]
    _, table = find(weir, "salaries", "--limit", 1)["results"]
    assert (table["name"], table["ownedByPipeline"]) == ("main.hr.salaries", "payroll")


def test_the_sql_hint_runs_whatever_the_names(weir, ws, ready):
    ws.add_table("my-lake.select.odd`parcel", "id INT", [(7,)])
    ready()
    [hit] = find(weir, "parcel")["results"]
    sql = hit["howToQuery"]["args"]["sql"]
    assert sql == "SELECT * FROM `my-lake`.`select`.`odd``parcel` LIMIT 100"
    assert ws.sql(sql) == [{"id": 7}]
