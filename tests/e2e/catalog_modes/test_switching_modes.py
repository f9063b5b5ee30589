"""A table is never converted between modes."""

import pytest

from tests.e2e.catalog_modes.scenario import ids_of


@pytest.mark.parametrize(
    ("wanted", "block"),
    [
        ("register", {}),
        ("register", {"catalogMode": None}),
        ("register", {"register": False}),
        ("rest", {"enabled": False}),
        (None, {}),
        ("managed", {}),
    ],
)
def test_leaving_rest_fails_the_run(apache, wanted, block):
    apache.start_with("rest")
    files = apache.files()
    apache.save(wanted, block)
    apache.is_refused(2, "catalogMode rest", "not supported", "drop main.default.orders")
    assert apache.files() == files
    apache.save("rest")
    apache.loads(2)
    apache.is_current("rest", [1, 2])


@pytest.mark.parametrize(
    ("wanted", "block"), [("rest", {}), ("register", {}), ("managed", {"enabled": False})]
)
def test_leaving_managed_fails_the_run_and_the_state_keeps_the_table(apache, wanted, block):
    location = apache.start_with("managed")["table"]["location"]
    apache.save(wanted, block)
    apache.is_refused(2, "never converts", location)
    assert apache.state(catalogMode="managed")["coordinates"]["location"] == location
    assert (apache.ids(), ids_of(apache.query()["results"]), apache.files()) == ([1], [1], set())


def test_a_registered_table_does_not_become_managed(apache):
    apache.start_with("register")
    apache.save("managed")
    apache.is_refused(2, "did not create")
    assert apache.ids() == [1]


@pytest.mark.parametrize(("before", "after"), [("rest", "managed"), ("managed", "rest")])
def test_the_mode_can_change_once_an_admin_has_dropped_the_table(apache, before, after):
    apache.start_with(before)
    apache.catalog.drop(apache.key)
    apache.save(after)
    apache.warns(2, "no longer has")
    apache.is_current(after, [2])


@pytest.mark.parametrize("before", ["rest", "managed"])
def test_register_can_start_at_a_new_prefix_once_the_table_is_dropped(apache, before):
    apache.start_with(before)
    apache.catalog.drop(apache.key)
    apache.save("register", prefixKey="fresh")
    assert apache.ids_by_path(apache.weir.ok(*apache.load_command(2))) == apache.ids() == [2]
    apache.state(register="registered", catalogMode="register", restMetadataLocation=None)


def test_removing_the_block_forgets_a_managed_table_and_writes_by_path(unity):
    location = unity.start_with("managed")["table"]["location"]
    unity.save(None)
    assert unity.ids_by_path(unity.warns(2, "forgetting the managed table", location)) == [2]
    assert unity.ids_by_path(unity.loads(3)) == [2, 3]
    unity.state(register="off", restMetadataLocation=None)
    assert unity.ids() == [1]
