import contextlib
import sqlite3

from tests.e2e.steps import load, refusal, rows_of, select, stored


def open_state(weir):
    return contextlib.closing(sqlite3.connect(weir.home / "state.db", autocommit=True))


def test_state_from_a_newer_weir_is_refused_untouched(weir):
    load(weir, "id\n1\n")
    with open_state(weir) as state:
        assert state.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        state.execute("UPDATE schema_versions SET version = version + 1")
        before = list(state.iterdump()), stored(weir)
        error = refusal(weir, "id\n2\n")
        assert "newer Weir" in error
        assert "Upgrade" in error
        assert (list(state.iterdump()), stored(weir)) == before


def test_a_pipeline_lives_on_postgresql_and_is_shared_between_homes(weir, database_url):
    weir.env |= {"WEIR_DATABASE_URL": database_url, "WEIR_STORE": str(weir.folder / "store")}
    second_home = {"WEIR_HOME": str(weir.folder / "second")}
    first = load(weir, "id\n1\n", "--idempotency-key", "k")
    assert (
        load(weir, "id\n1\n", "--idempotency-key", "k", env=second_home)["runId"] == first["runId"]
    )
    assert rows_of(weir, load(weir, "id,v\n2,é\n", env=second_home)) == [(1, None), (2, "é")]
    assert "line 2" in refusal(weir, b"id,v\nx\0y,a\n")
    assert select(weir, "select count(*) from t") == [(2,)]
    assert [run["status"] for run in weir.ok("runs")] == ["error", "warning", "success"]
    assert len(weir.ok("pipeline", "versions", "t")) == 2
    assert weir.ok("pipeline", "delete", "t", "--yes")["deletedFiles"] > 0
    assert weir.ok("audit")["entries"][0]["action"] == "delete"
    assert not (weir.home / "state.db").exists()


def test_a_database_password_is_not_shown_when_connecting_fails(weir, postgres):
    url = postgres.url.replace("@", ":hunter2@") + "_absent"
    error = weir.fails("runs", env={"WEIR_DATABASE_URL": url})["error"]
    assert "postgres_absent" in error
    assert "hunter2" not in error


def test_a_flag_beats_a_variable_which_beats_the_settings_file(weir):
    home = weir.folder / "flagged"
    weir.write(home / "config.yaml", f"store: {weir.folder}/from-file\n")
    assert "/from-file/" in load(weir, "id\n1\n", "--home", home)["table"]["location"]
    variable = {"WEIR_STORE": str(weir.folder / "from-variable")}
    result = load(weir, "id\n1\n", "--home", home, name="u", env=variable)
    assert "/from-variable/" in result["table"]["location"]
    assert not weir.home.exists()


def test_a_run_is_shown_with_its_events(weir):
    load(weir, "id\n1\n")
    run_id = load(weir, "id,v\n2,a\n")["runId"]
    load(weir, "id\n1\n", name="other")
    assert [run["pipeline"] for run in weir.ok("runs", "--pipeline", "t")] == ["t", "t"]
    output = weir.run("runs", run_id[:8]).stdout
    assert output.startswith(f"Run {run_id}\n")
    assert "warning  added the new column v (string)\n" in output
