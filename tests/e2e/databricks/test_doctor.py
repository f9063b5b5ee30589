"""`weir doctor` finds the first step that fails, and the statements that mend it."""

import json

import pytest

from tests.e2e.databricks.orders import ON, Orders, mentions, set_secret


def steps(report):
    return [(check["step"], check["status"]) for check in report["checks"]]


def check_of(report, step):
    (check,) = (check for check in report["checks"] if check["step"] == step)
    return check


def paste(weir, ws):
    grants = weir.fails("doctor")["grants"]
    for grant in grants:
        ws.sql(grant)
    assert weir.ok("doctor")["grants"] == []
    return grants


def test_a_healthy_pipeline_passes_and_nothing_is_changed(orders, weir, ws):
    orders.save(unityCatalog=ON)
    ws.warehouse.stop()
    report = weir.ok("doctor", "--pipeline", "orders")
    assert steps(report) == [(step, "ok") for step in ("host", "sign-in", "warehouse", "grants")]
    assert {each.path for each in ws.requests() if each.method != "GET"} == {"/oidc/v1/token"}
    assert ws.warehouse.starts == 0


@pytest.mark.parametrize("step", ["host", "sign-in", "warehouse"])
def test_the_step_that_fails_is_named(weir, ws, step):
    wrong = {"sign-in": {"token": "wrong"}, "warehouse": {"warehouse": "0123456789abcdef"}}
    set_secret(weir, ws, **{"token": ws.token} | wrong.get(step, {}))
    if step == "host":
        ws.faults.drop(times=None)
    *earlier, last = steps(report := weir.fails("doctor", "--secret", "dbx"))
    assert ({status for _, status in earlier}, last) == ({"ok"}, (step, "failed"))
    assert check_of(report, step)["fix"]


@pytest.mark.parametrize("exists", ["catalog", "schema", "table"])
@pytest.mark.parametrize("may_look", [False, True])
def test_the_pasted_grants_make_the_load_work(weir, ws, stranger, exists, may_look):
    if exists == "schema":
        ws.add_schema("main.sales")
    if exists == "table":
        ws.add_table("main.sales.orders", "id BIGINT, note STRING")
        ws.add_volume("main.sales.weir_staging")
    if may_look:
        ws.grant(stranger, "USE CATALOG, USE SCHEMA", "main")
    orders = Orders(weir, ws).save(unityCatalog=ON)
    printed = weir.run("doctor").stdout
    mentions(printed, *paste(weir, ws))
    orders.loads(1)
    assert (orders.ids(), len(ws.lineage())) == ([1], 2)
    assert weir.ok("doctor")["grants"] == []


def test_only_what_is_missing_is_asked_for(shared, weir, loader):
    shared.save(unityCatalog=ON)
    assert weir.fails("doctor")["grants"] == [
        f"GRANT APPLY TAG ON TABLE `main`.`sales`.`orders` TO `{loader.client_id}`;"
    ]


def test_a_pipeline_in_the_built_in_store_has_its_store_checked(weir):
    weir.ok("load", weir.write("orders.csv", "id\n1\n"))
    files = set((weir.home / "store").rglob("*"))
    assert steps(weir.ok("doctor")) == [("store", "ok")]
    assert set((weir.home / "store").rglob("*")) == files


@pytest.fixture
def managed(weir, ws, stranger, bucket):
    """The catalog of a saved pipeline with a managed Iceberg table in `main.lake`."""
    s3 = bucket.s3
    weir.env["AWS_ENDPOINT_URL"] = s3.endpoint
    weir.set_s3_secret("s3", s3)
    store = {"provider": "s3", "destinationBucketOverride": bucket.name, "credentialsSecret": "s3"}
    store |= {"prefixKey": "orders", "fileFormat": "iceberg"}
    block = {"credentialsSecret": "dbx", "catalog": "main", "schema": "lake"}
    block |= ON | {"catalogMode": "managed"}
    definition = {"name": "orders", "destination": {"objectStore": store}, "unityCatalog": block}
    weir.ok("pipeline", "apply", weir.write("p.json", json.dumps(definition)))
    ws.settings.external_access_enabled = True
    return ws.add_databricks_catalog(s3=s3.iceberg_properties)


def test_the_pasted_grants_make_a_managed_iceberg_load_work(managed, weir, ws, bucket):
    managed.create_namespace("main.lake", f"{bucket.url}/uc")
    mentions(" ".join(paste(weir, ws)), "GRANT EXTERNAL USE SCHEMA ON SCHEMA `main`.`lake`")
    assert managed.tables() == []
    Orders(weir, ws).loads(1)
    assert managed.rows("main.lake.orders") == [{"id": 1, "note": "row 1"}]


def test_each_prerequisite_of_a_managed_table_has_its_fix(managed, weir, ws, bucket):
    def fix():
        return check_of(weir.fails("doctor", "--pipeline", "orders"), "external access")["fix"]

    set_secret(weir, ws, token=ws.token)
    managed.create_namespace("main.lake")
    ws.settings.external_access_enabled = False
    mentions(fix(), "metastore admin", "external data access")
    ws.settings.external_access_enabled = True
    mentions(fix(), "MANAGED LOCATION")
    ws.schema("main.lake").storage_root = f"{bucket.url}/bare"
    ws.add_external_location("other", f"{bucket.url}/ba")
    mentions(fix(), f"external location that covers {bucket.url}/bare")
