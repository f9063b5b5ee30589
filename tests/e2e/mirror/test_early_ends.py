"""A sync that ends early leaves nothing that a later one would not put right."""

import signal

import pytest

from tests.support.server import eventually

ORDERS = "main.shop.orders"


@pytest.mark.parametrize("ending", ["failure", "interrupt"])
def test_an_undone_edit_leaves_no_trace_though_its_sync_ended_early(ws, weir, shop, ending):
    orders = ws.table(ORDERS)
    orders.comment = "Settled"
    fetch = ws.faults.hang(path=f"/tables/{ORDERS}")
    process = weir.start("sync", "dbx")
    fetch.wait()
    orders.comment = "Fleeting"
    if ending == "failure":
        ws.fail("bit_xor")
        fetch.release()
    else:
        digests = ws.faults.hang(method="POST", statement="bit_xor")
        fetch.release()
        digests.wait()
        process.send_signal(signal.SIGINT)
        process.wait()
        digests.release()
    assert process.wait() == 1
    orders.comment = "Settled"
    shop.sync()
    shop.assert_true()


def test_the_last_tables_are_committed_while_the_digests_are_read_again(ws, weir, mirror):
    ws.add_tables([f"main.s.t{n}" for n in range(30)], "id INT")
    with ws.faults.hang(method="POST", statement="'digest'") as digests:
        process = weir.start("sync", "dbx")
        digests.wait()
        eventually(mirror.export)
        process.kill()
        process.wait()
    assert len(mirror.export()) == 30


def test_a_resumed_full_sync_fetches_again_what_it_had_not_verified(ws, weir, shop):
    orders = ws.table(ORDERS)
    fetch = ws.faults.hang(path=f"/tables/{ORDERS}")
    with ws.faults.hang(method="POST", statement="'digest'") as digests:
        process = weir.start("sync", "dbx", "--full")
        fetch.wait()
        orders.comment = "Fleeting"
        fetch.release()
        digests.wait()
        process.kill()
        process.wait()
    assert shop.export()[ORDERS]["comment"] == "Fleeting"
    orders.comment = "Orders"
    assert "did not finish" in shop.sync()["catalogs"][0]["reason"]
    shop.assert_true()


def test_a_renamed_catalog_that_fails_to_sync_deletes_no_table(ws, shop):
    ws.rename("main", "prime")
    ws.faults.answer(500, path="/tables/prime.hr.people")
    shop.sync(status="error")
    shop.sync()
    assert {kind for kind, _ in shop.headlines()} == {"renamed"}
