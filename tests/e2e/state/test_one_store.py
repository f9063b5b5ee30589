"""Processes that share a state write to the same tables."""


def test_a_process_with_another_store_starts_no_second_table_until_a_reset(weir):
    weir.ok(
        "load", weir.write("orders.csv", "id\n1\n"), env={"WEIR_STORE": str(weir.folder / "lake")}
    )
    later = weir.write("orders.csv", "id\n2\n")
    assert "WEIR_STORE" in weir.fails("load", later)["fix"]
    weir.ok("pipeline", "reset", "orders", "--yes")
    assert weir.ok("load", later)["recordCount"] == 1


def test_a_process_with_another_store_does_not_query_an_empty_table(weir):
    orders = weir.write("orders.csv", "id\n1\n")
    weir.ok("load", orders, env={"WEIR_STORE": str(weir.folder / "lake")})
    assert "WEIR_STORE" in weir.fails("query", "select count(*) from orders")["fix"]


def test_deleting_from_a_process_with_another_store_says_that_the_files_stay(weir):
    lake = weir.folder / "lake"
    weir.ok("load", weir.write("orders.csv", "id\n1\n"), env={"WEIR_STORE": str(lake)})
    [warning] = weir.ok("pipeline", "delete", "orders", "--yes")["warnings"]
    assert f"{lake}/orders" in warning
    assert "left where they are" in warning
    assert list(lake.glob("orders/data/*.parquet"))
