"""From a question to its answer, with nothing but MCP tools."""

import json

QUERY = "/query/unity-catalog"
WIDE = "main.sales.wide"


def test_an_agent_gets_from_a_question_to_an_answer_in_small_replies(weir, ws, dbx, server):
    ws.sql("INSERT INTO main.sales.customers VALUES (1, 'a@x.io'), (2, 'b@x.io')")
    orders = ", ".join(f"({n}, {1 + n % 2}, {n})" for n in range(9))
    ws.sql(f"INSERT INTO main.sales.orders VALUES {orders}")
    ws.add_table("main.sales.wide", ", ".join(f"c{n} INT" for n in range(100)))
    weir.ok("sync", "dbx")

    async def work(session):
        async def call(tool, **arguments):
            text = (await session.call_tool(tool, arguments)).content[0].text
            assert len(text) < 10_000
            return json.loads(text)

        found = await call("find_data", query="who made most purchases", include_unity_catalog=True)
        name, secret = found["results"][0]["name"], found["results"][0]["secret"]
        table = (await call("describe_table", table=name))["table"]
        [key] = (each for each in table["constraints"] if each.get("parentTable"))
        sample = await call("query_unity_catalog", secret=secret, table=name)
        assert (sample["count"], sample["truncated"], "limit" in sample["more"]) == (5, True, True)
        sql = (
            f"SELECT emailAddress, count(*) AS n FROM {name} o JOIN {key['parentTable']} c "
            f"ON o.{key['columns'][0]} = c.{key['parentColumns'][0]} GROUP BY 1 ORDER BY 2 DESC"
        )
        answer = await call("query_unity_catalog", secret=secret, sql=sql)
        assert answer["results"][0] == {"emailAddress": "a@x.io", "n": 5}

        assert "column_offset to 60" in (await call("describe_table", table=WIDE))["more"][0]
        rest = await call("describe_table", table=WIDE, column_offset=60)
        assert (len(rest["table"]["columns"]), "more" in rest) == (40, False)

    server.mcp(work)


def test_a_query_only_reads_and_only_with_the_right_to_the_secret(weir, ws, dbx, server):
    def refusal(status, key=None, **body):
        return server.fails(status, "POST", QUERY, key=key, json={"secret": "dbx"} | body)

    refusal(400)
    refusal(400, sql="DROP TABLE main.sales.orders")
    refusal(404, server.make_key("query:databricks"), sql="SELECT 1")
    refusal(403, server.make_key("query:databricks:pipeline=p", "secret:read"), sql="SELECT 1")
    assert ws.requests() == []
    assert "absent" in refusal(404, table="main.sales.absent")
    shown = weir.run("sql", "dbx", "SELECT 1 AS a, 'x' AS b").stdout.splitlines()
    assert (shown[0].split(), shown[-1].split()) == (["a", "b"], ["1", "x"])


def test_large_rows_are_left_out_whole(weir, ws, dbx, server):
    ws.add_table("main.sales.notes", "note STRING", [("x" * 3000,)] * 4)
    body = {"secret": "dbx", "table": "main.sales.notes"}
    reply = server.ok("POST", QUERY, json=body)
    assert (reply["results"], reply["truncated"]) == ([{"note": "x" * 3000}] * 2, True)
    assert server.ok("POST", QUERY, json=body | {"limit": 10})["count"] == 4
