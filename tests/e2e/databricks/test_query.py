"""`weir query --pipeline` reads through the warehouse."""

import pytest

from tests.e2e.databricks.orders import mentions

QUERY = ("query", "--pipeline", "orders")


@pytest.fixture
def filled(shared, ws):
    ws.sql(f"INSERT INTO {shared.name} VALUES " + ", ".join(f"({n}, 'n{n}')" for n in range(7)))
    ws.settings.chunk_rows = 3
    return shared.save()


def downloads(ws):
    return [each for each in ws.requests("GET") if not each.path.startswith("/api/")]


def test_the_whole_table_arrives_by_links_that_get_no_credentials(filled, weir, ws):
    assert weir.ok(*QUERY)["results"] == filled.rows()
    assert [each.headers["Authorization"] for each in downloads(ws)] == [None] * 3


def test_a_small_limit_reads_inline_chunks(filled, weir, ws):
    answer = weir.ok(*QUERY, "select id from orders order by id", "--limit", 5)
    assert answer["results"] == [{"id": n} for n in range(5)]
    assert (ws.count("GET", "/chunks/"), downloads(ws)) == (1, [])


def test_an_expired_link_is_asked_for_again(filled, weir, ws):
    expired = ws.faults.answer(403, method="GET", path="^/(?!api/)", skip=1)
    assert weir.ok(*QUERY)["results"] == filled.rows()
    assert expired.hits == 1


def test_values_keep_their_kinds(filled, weir):
    sql = "select true b, 1.50 d, date'2024-02-29' t, cast(null as int) n, 'drop; --' `update`;"
    assert weir.ok(*QUERY, sql)["results"] == [
        {"b": True, "d": "1.50", "t": "2024-02-29", "n": None, "update": "drop; --"}
    ]


def test_an_empty_result_has_its_columns(filled, weir):
    answer = weir.ok(*QUERY, "select * from orders where id < 0")
    assert (answer["columns"], answer["results"]) == (["id", "note"], [])


def test_only_one_read_only_statement_is_sent(filled, weir, ws):
    for sql in (
        "drop table orders",
        "select 1; drop table orders",
        "with x as (select 9, 'x') insert into orders select * from x",
        "from orders insert into orders select *",
        "/* select */ delete from orders",
        r"select r'\'; drop table orders --'",
        "select '${x}'",
    ):
        mentions(weir.fails(*QUERY, sql)["error"], "one read-only")
    assert ws.statements() == []
