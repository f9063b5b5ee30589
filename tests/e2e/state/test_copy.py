"""Moving an install from SQLite to PostgreSQL."""

import secrets

import pytest

from tests.support.postgres import psql

VIEWS = [
    ("pipeline", "list"),
    ("runs",),
    ("key", "list"),
    ("secret", "list"),
    ("changes", "dbx"),
    ("audit", "--category", "pipeline"),
    ("find", "invoice totals", "--unity-catalog"),
]


def test_everything_moves_and_work_goes_on(weir, serve, ws, load, database_url):
    ws.add_tables([f"main.many.t{n}" for n in range(600)], "id INT")
    weir.ok("sync", "dbx")
    first = load(1, "--idempotency-key", "monday")
    key = weir.ok("key", "create", "admin", "--capability", "*:*")["value"]
    idle = serve(key, WEIR_LOAD_WORKERS=0)
    token = idle.upload("orders", "id\n2\n")
    idle.stop()
    before = [without_ages(weir.ok(*view)) for view in VIEWS]

    assert weir.ok("state", "copy", "--to", database_url)["rows"] > 600
    assert "already" in weir.fails("state", "copy", "--to", database_url)["error"]
    weir.env["WEIR_DATABASE_URL"] = database_url
    (weir.home / "state.db").unlink()
    assert [without_ages(weir.ok(*view)) for view in VIEWS] == before
    assert before[-1]["results"][-1]["name"] == "main.sales.invoices"

    assert load(1, "--idempotency-key", "monday")["runId"] == first["runId"]
    assert serve(key).wait(token)["status"] == "success"
    ws.add_table("main.sales.refunds", "id INT")
    synced = weir.ok("sync", "dbx")
    assert (synced["mode"], synced["created"], weir.ids()) == ("incremental", 1, [1, 2])


def without_ages(value):
    if isinstance(value, list):
        return [without_ages(item) for item in value]
    if isinstance(value, dict):
        return {
            k: without_ages(v) for k, v in value.items() if k not in ("durationMs", "totalTime")
        }
    return value


def test_a_wrong_url_is_refused_without_its_password(weir):
    assert "PostgreSQL URL" in weir.fails("state", "copy", "--to", "mysql://a", status=2)["error"]
    refused = weir.run("state", "copy", "--to", "postgresql://a:hunter2@127.0.0.1:1/b")
    assert refused.returncode == 1
    assert "hunter2" not in refused.stderr + weir.run("audit").stdout


def test_a_copy_warns_of_an_upload_whose_file_stays_on_this_machine(weir, serve, database_url):
    idle = serve(WEIR_LOAD_WORKERS=0)
    idle.upload("orders", "id\n1\n", create="true")
    idle.stop()
    [warning] = weir.ok("state", "copy", "--to", database_url)["warnings"]
    assert "1 upload, whose files are on this machine" in warning


def test_a_database_is_not_copied_onto_itself(weir, load, database_url):
    load(1)
    too_early = {"WEIR_DATABASE_URL": database_url}
    mistaken = weir.run("state", "copy", "--to", database_url, env=too_early)
    assert (mistaken.returncode, "unset WEIR_DATABASE_URL" in mistaken.stderr) == (2, True)
    weir.ok("state", "copy", "--to", database_url)
    assert len(weir.ok("pipeline", "list", env=too_early)) == 1


@pytest.mark.parametrize("field", ["idempotencyKey", "publisherToken"])
def test_a_long_key_is_refused_on_either_database(either_database, serve, load, field):
    load(1)
    form = {"pipeline": "orders", field: secrets.token_hex(2000)}
    files = {"file": ("a.csv", "id\n2\n")}
    response = serve().request("POST", "/pipeline/upload", data=form, files=files)
    assert (response.status_code, "1000 bytes" in response.text) == (400, True)


@pytest.mark.parametrize("obstacle", ["privilege", "table"])
def test_a_database_that_cannot_be_set_up_says_how(weir, database_url, obstacle):
    if obstacle == "privilege":  # The default since PostgreSQL 15, for all but the owner.
        role = f"app{secrets.token_hex(4)}"
        psql(database_url, f"CREATE ROLE {role} LOGIN")
        database_url = database_url.replace("//weir@", f"//{role}@")
    else:
        psql(database_url, "CREATE TABLE runs (id INT)")
    refused = weir.fails("pipeline", "list", env={"WEIR_DATABASE_URL": database_url})
    assert "a database of its own" in refused["fix"]
