"""Weir is killed at each request to the catalog, before and after the catalog applies it."""

import pytest

from tests.e2e.catalog_modes.scenario import SYNC_OFF, ids_of, mentions

applied_or_not = pytest.mark.parametrize("applied", [True, False], ids=["applied", "unapplied"])


def holding(ws, path, applied, skip=0):
    """Leaves the request unanswered, and unless `applied` without effect, while the test lasts."""
    return ws.faults.hang(method="POST", path=path, skip=skip, applied=applied)


def test_a_kill_during_the_lookup_leaves_nothing(either, mode, ws):
    either.killed_at(ws.faults.hang(method="GET", path="/tables/orders$"), 1)
    assert either.catalog.tables() == []
    either.loads(1)
    either.is_current(mode, [1])


@applied_or_not
def test_a_kill_during_the_create_leaves_one_table(either, mode, ws, applied):
    either.killed_at(holding(ws, either.catalog.create_path, applied), 1)
    either.loads(1)
    either.is_current(mode, [1])
    assert ws.count("POST", either.catalog.create_path) == (1 if applied else 2)


def test_a_create_that_arrives_during_the_next_one_is_recognised(either, mode, ws):
    held = ws.faults.defer(method="POST", path=either.catalog.create_path)
    either.is_refused(1, "HTTP 504")
    either.catalog.before_create(held.apply)
    either.loads(1)
    either.is_current(mode, [1])


def test_a_create_whose_answer_is_lost_is_recognised_at_once(either, mode, ws):
    ws.faults.drop(method="POST", path=either.catalog.create_path, applied=True)
    either.loads(1)
    either.is_current(mode, [1])


def test_a_table_that_another_made_after_our_create_was_lost_is_not_ours(unity, ws):
    unity.save("managed")
    unity.killed_at(holding(ws, unity.catalog.create_path, False), 1)
    unity.catalog.plant(unity.key, [{"id": 99}])
    unity.is_refused(1, "did not create")
    assert unity.ids() == [99]


def test_a_table_created_just_before_a_kill_is_not_written_by_path(apache, ws):
    apache.save("rest")
    apache.killed_at(holding(ws, apache.catalog.create_path, True), 1)
    files = apache.files()
    with ws.faults.drop(times=None):
        apache.is_refused(1, "cannot reach")
    assert apache.files() == files


def test_a_table_created_just_before_a_kill_is_warned_about_on_delete(unity, ws):
    unity.save("managed")
    unity.killed_at(holding(ws, unity.catalog.create_path, True), 1)
    (warning,) = unity.erase("delete")
    mentions(warning, "main.lake.orders", "never written to")


@applied_or_not
def test_a_kill_during_the_commit_neither_loses_nor_doubles_rows(either, mode, ws, applied):
    either.killed_at(holding(ws, either.catalog.commit_path, applied), 1)
    either.weir.ok(*either.load_command(1))
    either.loads(2)
    either.is_current(mode, [1, 2])


@applied_or_not
def test_a_kill_during_the_registration_is_made_good_by_the_next_run(apache, ws, applied):
    apache.save("register")
    apache.killed_at(holding(ws, "/register$", applied), 1)
    assert apache.ids_by_path(apache.weir.ok(*apache.load_command(2))) == [1, 2]
    apache.state(register="stale" if applied else "registered")
    assert apache.ids() == ([1] if applied else [1, 2])


@applied_or_not
@pytest.mark.parametrize("step", ["register", "stamp", "commit"])
def test_a_kill_during_an_adoption_is_taken_up_by_the_next_run(apache, ws, step, applied):
    file = apache.start_with(None)["table"]["metadataLocation"]
    apache.save("rest")
    path = "/register$" if step == "register" else apache.catalog.commit_path
    apache.killed_at(holding(ws, path, applied, skip=int(step == "commit")), 2)
    if step != "register":
        apache.weir.fails(*apache.load_command(3), env=SYNC_OFF)
    assert [each.name for each in apache.prefix.glob("metadata/v*.json")] == ["v1.metadata.json"]
    apache.weir.ok(*apache.load_command(2))
    apache.loads(3)
    assert apache.ids() == ids_of(apache.query()["results"]) == [1, 2, 3]
    assert apache.catalog.table(apache.key).properties["weir.adopted-from"] == file
    apache.state(register="rest", state="synced")
