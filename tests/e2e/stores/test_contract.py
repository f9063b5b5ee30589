"""What Weir does in every cloud's store. The cloud's own client and PyIceberg check its work."""

import base64
import json
import random
import shutil
import time

import duckdb
import pytest
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.table import Table

from tests.e2e.catalog_modes.scenario import Scenario, ids_of
from tests.e2e.steps import ORDERS, apply, definition, load, refusal, select
from tests.e2e.taps.steps import follow
from tests.tools.test_live_suite_and_demo import run_module
from tests.workspace import Workspace
from tests.workspace.iceberg.storage import Storage


def rows_in(store, run):
    files = Storage({})
    files.buckets.append(store)
    version = files.read(run["table"]["metadataLocation"])
    table = Table(("t",), version.metadata, version.location, files, NoopCatalog("none"))
    return sorted(tuple(row.values()) for row in table.scan().to_arrow().to_pylist())


def set_secret(weir, store, valid=True):
    weir.ok("secret", "set", "lake", *map("=".join, store.secret(valid).items()))


def place(store, **more):
    return {"provider": store.provider, "destinationBucketOverride": store.name} | more


def at_second_commit(proxy, fault):
    """Returns a list that holds the commit once it has been met."""
    met = []

    def rule(request):
        is_it = b"/v2.metadata.json" in request.path.encode() + request.body[:300]
        if request.method in ("GET", "HEAD") or not is_it or met:
            return proxy.forward(request)
        met.append(request)
        return fault(request)

    proxy.rule = rule
    return met


def test_it_serves_as_the_built_in_store(weir, store, built_in):
    run = weir.ok("load", ORDERS, "--partition-by", "country")
    assert run["table"]["location"] == f"{store.url}/lake/orders"
    assert len(rows_in(store, run)) == 200
    assert select(weir, "select count(note) > 0, count(*) from orders") == [(True, 200)]
    assert store.get("lake/orders/metadata/version-hint.text") == b"1"


def test_a_secret_signs_in_to_append_merge_and_diagnose(weir, store, proxy):
    set_secret(weir, store)
    apply(weir, definition(**place(store, credentialsSecret="lake")))
    load(weir, "id,v\n1,x/y z+é%\n2,a\n", "--partition-by", "v")
    run = load(weir, "id,v\n2,b\n3,c\n", "--key", "id")
    rows = [(1, "x/y z+é%"), (2, "b"), (3, "c")]
    assert rows_in(store, run) == select(weir, "from t order by 1") == rows
    assert "store" in [check["step"] for check in weir.ok("doctor", "--pipeline", "t")["checks"]]


def test_wrong_credentials_fail_without_being_shown(weir, store, proxy):
    set_secret(weir, store, valid=False)
    apply(weir, definition(**place(store, credentialsSecret="lake")))
    result = weir.fails("load", weir.write("t.csv", "id\n1\n"))
    assert store.url in result["error"]
    assert result["fix"].startswith("Check ")
    assert max(store.secret(valid=False).values(), key=len) not in json.dumps(result)
    assert weir.run("doctor", "--pipeline", "t").returncode == 1
    assert store.keys() == []


def test_a_missing_bucket_is_named(weir, store, built_in):
    missing = store.url.replace("://", "://no-such-")
    result = weir.fails("load", weir.write("t.csv", "id\n1\n"), env={"WEIR_STORE": missing})
    assert missing in result["error"]
    assert result["fix"].startswith("Create the")


def test_objects_and_folders_are_inputs(weir, store, proxy):
    for number in range(1, 6):
        store.put(f"in/a b/{number}+é.csv", f"id\n{number}\n".encode())
    store.put("in/_SUCCESS", b"done")
    store.put("in2/6.csv", b"id\n6\n")
    set_secret(weir, store)
    weir.ok("load", f"{store.url}/in", "--pipeline", "t", "--source-secret", "lake")
    assert weir.ids("t") == [1, 2, 3, 4, 5]
    weir.env |= store.credentials_env(weir.folder)
    weir.ok("load", f"{store.url}/in2/6.csv", "--pipeline", "t")
    assert weir.ids("t") == [1, 2, 3, 4, 5, 6]
    assert "no file" in weir.fails("load", f"{store.url}/in3", "--pipeline", "t")["error"]


def test_an_input_that_is_replaced_as_it_is_read_loads_nothing(weir, store, proxy):
    store.put("t.csv", b"id\n1\n")

    def rule(request):
        if {"range", "x-ms-range"} & set(map(str.lower, request.headers)):
            store.put("t.csv", b"id\n2\n")
        return proxy.forward(request)

    proxy.rule = rule
    run = weir.fails("load", f"{store.url}/t.csv", env=store.credentials_env(weir.folder))
    assert "changed while" in run["error"]


def test_a_tap_follows_a_prefix(weir, store, proxy):
    set_secret(weir, store)
    follow(weir, tap={"secretName": "lake"}, location=f"{store.url}/in")
    for number in (1, 2):
        store.put(f"in/{number}.csv", f"id\n{number}\n".encode())
        assert weir.ok("tap", "run", "rates")["recordCount"] == 1
    assert weir.ids("rates") == [1, 2]


def test_a_large_file_goes_up_in_parts(weir, store, proxy, built_in):
    sizes = []
    proxy.rule = lambda request: sizes.append(len(request.body)) or proxy.forward(request)
    # One value, because many would be spread over as many files as there are cores.
    noise = base64.b64encode(random.Random(1).randbytes(17 << 20)).decode()
    run = load(weir, f"v\n{noise}\n")
    assert max(sizes) == 16 << 20
    assert set(rows_in(store, run)) == {(noise,)}


def test_plain_files_are_written_and_queried(weir, store, built_in):
    apply(weir, definition(fileFormat="parquet"))
    load(weir, "id,v\n1,a\n2,b\n")
    assert select(weir, "select count(*), max(v) from t") == [(2, "b")]
    assert any(key.endswith(".parquet") for key in store.keys("lake/t/"))


def test_deleting_spares_a_prefix_that_starts_alike(weir, store, built_in):
    load(weir, "id\n1\n", name="t2")
    store.put("lake/t.txt", b"foreign")
    others = store.keys()
    load(weir, "id\n1\n")
    weir.ok("pipeline", "delete", "t", "--yes")
    weir.ok("trash", "restore", "t")
    assert weir.ids("t") == [1]
    weir.ok("pipeline", "delete", "t", "--yes")
    weir.ok("trash", "empty", "t", "--yes")
    assert store.keys() == others


def test_two_appends_from_one_base_both_survive(weir, store, proxy, built_in):
    load(weir, "id\n1\n")
    # A copy of the home owns the table too, and shares no lease with the original.
    rival = {"WEIR_HOME": str(shutil.copytree(weir.home, weir.folder / "copy"))}

    def overtake(request):
        load(weir, "id\n3\n", env=rival | store.endpoint_env(store.origin))
        return proxy.forward(request)

    met = at_second_commit(proxy, overtake)
    run = weir.ok("load", weir.write("slow/t.csv", "id\n2\n"))
    assert met
    assert run["table"]["metadataLocation"].endswith("/v3.metadata.json")
    assert rows_in(store, run) == [(1,), (2,), (3,)]
    assert len(store.keys("lake/t/data/")) == 3


@pytest.mark.parametrize("retry_seconds", ["0", "5"])
def test_a_commit_whose_answer_is_lost_lands_once(weir, store, proxy, built_in, retry_seconds):
    load(weir, "id\n1\n")
    met = at_second_commit(proxy, proxy.lose_answer)
    run = load(weir, "id\n2\n", env={"WEIR_RETRY_SECONDS": retry_seconds})
    assert met
    assert rows_in(store, run) == [(1,), (2,)]


def test_a_commit_that_arrives_late_keeps_its_files_and_is_not_doubled(weir, proxy, built_in):
    load(weir, "id\n1\n")
    met = at_second_commit(proxy, proxy.refuse)
    assert refusal(weir, "id\n2\n")
    proxy.forward(met[0])
    assert weir.ids("t") == [1, 2]
    load(weir, "id\n2\n")
    assert weir.ids("t") == [1, 2]


def test_queries_and_merges_fetch_only_the_columns_that_they_use(weir, store, proxy, built_in):
    draw, count = random.Random(1), 20_000
    header = "id," + ",".join(f"c{number}" for number in range(11))
    rows = [[2 * row, *(draw.getrandbits(48) for _ in range(11))] for row in range(count)]
    load(weir, "\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    size = sum(len(store.get(key)) for key in store.keys("lake/t/data/"))

    def share_fetched_by(step):
        proxy.bytes_served = 0
        step()
        return proxy.bytes_served / size

    total_of_c3 = sum(row[4] % 1000 for row in rows)

    def total():
        assert select(weir, "select sum(c3 % 1000) from t") == [(total_of_c3,)]

    def number_of_rows():
        assert select(weir, "select count(*) from t") == [(count,)]

    assert share_fetched_by(total) < 0.2
    assert share_fetched_by(number_of_rows) < 0.1
    # The key is within the files' bounds, and in none of them.
    assert share_fetched_by(lambda: load(weir, f"{header}\n101{',0' * 11}\n", "--key", "id")) < 0.2
    assert select(weir, "from t where id = 100") == [tuple(rows[50])]


def test_the_live_suite_passes_and_leaves_nothing_behind(weir, store):
    given = store.endpoint_env(store.origin) | store.credentials_env(weir.folder)
    result = run_module("pytest", "tests/live/test_stores.py", WEIR_LIVE_STORES=store.url, **given)
    assert "2 passed" in result.stdout, result.stdout
    assert store.keys() == []


@pytest.fixture
def ws():
    with Workspace(external_access_enabled=True) as workspace:
        yield workspace


def scenario_in(mode, weir, ws, store):
    """With a catalog that suits the mode, and vends credentials."""
    if mode == "managed":
        catalog, key, fields = ws.add_databricks_catalog(), "main.lake.orders", []
        catalog.create_namespace("main.lake", f"{store.url}/uc")
    else:
        catalog, key = ws.add_fixture_catalog(f"{store.url}/warehouse"), "lake.orders"
        fields = ["icebergRestPath=/", "icebergRestPrefix=-"]
        catalog.create_namespace("lake")
    catalog.storage.buckets.append(store)
    catalog.vending.properties = store.vended
    weir.ok("secret", "set", "uc", f"host={ws.url}", f"token={ws.token}", *fields)
    return Scenario(weir, catalog, key, {"schema": "lake"}, place(store))


@pytest.mark.parametrize("mode", ["register", "rest", "managed"])
def test_each_catalog_mode_works(weir, ws, store, proxy, mode):
    set_secret(weir, store)
    scenario = scenario_in(mode, weir, ws, store)
    assert scenario.start_with(mode, credentialsSecret="lake")["table"]["location"].startswith(
        store.url
    )
    assert scenario.ids() == ids_of(scenario.query()["results"]) == [1]


@pytest.mark.parametrize("mode", ["rest", "managed"])
def test_vended_credentials_are_used_and_renewed(weir, ws, store, proxy, mode):
    scenario = scenario_in(mode, weir, ws, store)
    scenario.save(mode)
    # In rest mode a load also looks at the prefix, which takes credentials of its own.
    own = store.credentials_env(weir.folder) if mode == "rest" else {}
    scenario.loads(1, env=own)
    assert ids_of(scenario.query()["results"]) == [1]

    vending = scenario.catalog.vending
    vending.seconds = 0.1

    def outlast_them(valid):
        scenario.catalog.append(scenario.key, [{"id": 99}])  # Sends the write back to the store.
        vending.properties = lambda *asked: store.vended(*asked, valid=valid)
        time.sleep(0.3)  # Past their expiry; longer does no harm.

    scenario.catalog.before_commit(lambda: outlast_them(valid=True))
    scenario.loads(2, env=own)
    # A renewal to bad credentials shows that the renewed ones are used.
    scenario.catalog.before_commit(lambda: outlast_them(valid=False))
    scenario.fails(3, store.url, env=own)
    assert scenario.ids() == [1, 2, 99, 99]


def test_a_filter_fetches_only_the_row_groups_that_it_may_match(weir, ws, store, proxy):
    set_secret(weir, store)
    scenario = scenario_in("rest", weir, ws, store)
    scenario.start_with("rest", credentialsSecret="lake")
    # Another engine's file, with small row groups and with Bloom filters.
    rows = "SELECT (hash(i) % 1000000 + i * 1000000)::BIGINT AS id, 'n' || i % 5 AS note"
    options = "ROW_GROUP_SIZE 10240, FIELD_IDS {id: 1, note: 2}"
    path = weir.folder / "theirs.parquet"
    duckdb.sql(f"COPY ({rows} FROM range(1, 200000) t(i)) TO '{path}' ({options})")
    store.put("orders/data/theirs.parquet", path.read_bytes())
    scenario.catalog.table(scenario.key).add_files([f"{store.url}/orders/data/theirs.parquet"])

    query = "SELECT count(*), min(id), max(note) FROM {} WHERE id > 195000000000 AND note = 'n3'"
    proxy.bytes_served = 0
    assert select(weir, query.format("orders")) == duckdb.sql(query.format(f"'{path}'")).fetchall()
    assert proxy.bytes_served < 0.2 * path.stat().st_size
    assert select(weir, "select count(*) from orders where id = 2") == [(0,)]
    assert select(weir, "select count(note) from orders") == [(200_000,)]
