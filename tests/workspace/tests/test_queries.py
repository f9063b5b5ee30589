import pytest


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        (r"'O\'Brien \\'", "O'Brien \\"),
        ("'O''Brien'", "OBrien"),
        ("\"a\" /* b /* c */ */ 'd'", "ad"),
        (r"'\n\t\0\Z\q\%\_'", "\n\t\0\x1aq\\%\\_"),
        (r"'\u00e9\101\uD83D\uDE00'", "éA😀"),
        (r"r'\n'", "\\n"),
        ("'a${env:HOME}b'", "ab"),
        (r"'\${x}y'", "y"),
        (r"'$\{x}'", "${x}"),
        ("'-- ; :x `\n😀 #1'", "-- ; :x `\n😀 #1"),
    ],
)
def test_literals_mean_the_same_in_queries_and_commands(ws, sql, literal, value):
    table = ws.add_table("main.sales.t", "id INT")
    sql(f"/* note */ COMMENT ON TABLE t IS {literal};")
    assert (sql(f"SELECT {literal}"), table.comment) == ([[value]], value)


def test_quoted_names_arrive_unchanged(ws, sql, submit):
    sql("CREATE TABLE `A-``b` (`x``\\n'\"é` INT)")
    sql("INSERT INTO `a-``b` (`x``\\n'\"é`) VALUES (1)")
    reply = submit("SELECT main.sales.`a-``b`.`x``\\n'\"é` FROM main.sales.`a-``b`")
    assert reply.manifest.schema.columns[0].name == "x`\\n'\"é"
    assert ws.rows("main.sales.a-`b") == [{"x`\\n'\"é": 1}]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "nonsense",
        "SELECT 1; SELECT 2",
        "SELECT 'open",
        "SELECT ?",
        "SELECT 1, FROM t",
        "SELECT FROM t",
        "FROM t SELECT 1",
        "SELECT é",
        "SELECT * FROM a-b.c.d",
        "SELECT * FROM '/Volumes/main/sales/v'",
        "CREATE VOLUME IF IF nonsense here",
        "CREATE NONSENSE x",
        "CREATE TABLE u (id INT,)",
        "CREATE TABLE u (id)",
        "ALTER TABLE t UNSET TAGS (a)",
        "ALTER TABLE t ADD COLUMN IF NOT EXISTS a INT",
        "ALTER TABLE t ALTER COLUMN id COMMENT 'a', ALTER COLUMN id COMMENT 'b'",
        "SHOW NONSENSE",
        "SHOW TABLES IN sales nonsense",
        "INSERT INTO t VALUES (1) RETURNING id",
        "INSERT t VALUES (1)",
        "INSERT OVERWRITE (id) SELECT 1",
        "MERGE INTO t USING t s ON true",
        "MERGE INTO t USING t s ON true WHEN NOT MATCHED INSERT *",
    ],
)
def test_what_does_not_parse_is_a_syntax_error(ws, failure, text):
    ws.add_table("main.sales.t", "id INT")
    assert failure(text + " ").startswith("[PARSE_SYNTAX_ERROR]")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("SELECT absent", "UNRESOLVED_COLUMN.WITH_SUGGESTION"),
        ("SELECT CAST('x' AS INT)", "CAST_INVALID_INPUT"),
        ("SELECT CAST(1 AS TEXT)", "UNSUPPORTED_DATATYPE"),
        ("SELECT CAST(1 AS VARCHAR)", "DATATYPE_MISSING_SIZE"),
        ("SELECT parse_json('{')", "MALFORMED_RECORD_IN_PARSING"),
        ("SELECT epoch_ms(1)", "UNRESOLVED_ROUTINE"),
        ("SELECT * FROM duckdb_tables()", "UNRESOLVABLE_TABLE_VALUED_FUNCTION"),
        ("SELECT * FROM absent.a.b", "NO_SUCH_CATALOG_EXCEPTION"),
        ("SELECT * FROM absent.b", "TABLE_OR_VIEW_NOT_FOUND"),
        ("CREATE VIEW v AS SELECT 1", "NOT_SIMULATED"),
    ],
)
def test_errors_have_their_class(failure, text, error):
    assert failure(text).startswith(f"[{error}]")


def test_values_are_rendered_as_text(ws, sdk):
    expected = {
        "true": ("BOOLEAN", "true"),
        "7L": ("LONG", "7"),
        "sum(2)": ("LONG", "2"),
        "1.50": ("DECIMAL", "1.50"),
        "CAST(1e10 AS DOUBLE)": ("DOUBLE", "1.0E10"),
        "CAST(100 AS DOUBLE)": ("DOUBLE", "100.0"),
        "CAST('nan' AS DOUBLE)": ("DOUBLE", "NaN"),
        "CAST(0.1 AS FLOAT)": ("FLOAT", "0.1"),
        "DATE '2025-01-02'": ("DATE", "2025-01-02"),
        "TIMESTAMP '2025-01-02 03:04:05.678901+01:00'": ("TIMESTAMP", "2025-01-02T02:04:05.678Z"),
        "CAST('2025-01-02' AS TIMESTAMP_NTZ)": ("TIMESTAMP_NTZ", "2025-01-02T00:00:00.000"),
        "timestamp_millis(1500)": ("TIMESTAMP", "1970-01-01T00:00:01.500Z"),
        "x'6162'": ("BINARY", "YWI="),
        "array(1, NULL)": ("ARRAY", '["1",null]'),
        "map('a', 1)": ("MAP", '{"a":"1"}'),
        "named_struct('a', 'b')": ("STRUCT", '{"a":"b"}'),
        "parse_json('{\"a\": 1}')": ("VARIANT", '{"a":1}'),
        'parse_json(\'{"a": "b"}\'):a::string': ("STRING", "b"),
        "substring_index('a.b.c', '.', 2)": ("STRING", "a.b"),
        r"'a_b' LIKE 'a\_b' AND 'axb' NOT LIKE 'a\_b'": ("BOOLEAN", "true"),
        "CAST(NULL AS STRING)": ("STRING", None),
    }
    body = {"statement": f"SELECT {', '.join(expected)}", "warehouse_id": ws.warehouse.id}
    reply = sdk.api_client.do("POST", "/api/2.0/sql/statements", body=body)  # Its enum lacks types.
    assert reply["status"] == {"state": "SUCCEEDED"}
    kinds = [column["type_name"] for column in reply["manifest"]["schema"]["columns"]]
    assert list(zip(kinds, reply["result"]["data_array"][0], strict=True)) == [*expected.values()]


def test_ctes_windows_and_null_safe_equality(ws, sql):
    ws.add_table("main.sales.t", "k INT, n INT", [(1, 1), (1, 2), (None, 3)])
    query = """WITH last AS (SELECT * FROM t
            QUALIFY row_number() OVER (PARTITION BY k ORDER BY n DESC) = 1)
        SELECT last.k, last.n, count(*) FROM last JOIN t ON last.k <=> t.k
        GROUP BY 1, 2 ORDER BY 1"""
    assert sql(query) == [[None, "3", "1"], ["1", "2", "2"]]


def test_a_query_knows_its_caller_and_the_clock(ws, connect, sql, user):
    ws.clock.freeze()
    ws.clock.advance(days=400)
    rows = sql("SELECT current_user(), unix_millis(current_timestamp())", client=connect(user))
    assert rows == [[user.name, str(ws.clock.millis())]]


def test_listings_hold_only_what_the_caller_may_see(ws, connect, sql, user):
    ws.add_table("main.sales.open", "id BIGINT NOT NULL COMMENT 'Key'", tags={"a": "b"})
    ws.add_table("main.sales.closed", "id INT", tags={"c": "d"})
    ws.add_table("other.sales.open", "id INT")
    ws.grant(user, "SELECT", "main.sales.open")
    expected = {
        "SHOW CATALOGS": [["main"], ["system"]],
        "SHOW SCHEMAS IN main LIKE 's*'": [["sales"]],
        "SHOW TABLES IN main.sales": [["sales", "open", "false"]],
        "DESCRIBE TABLE open": [["id", "bigint", "Key"]],
        "SELECT table_name FROM system.information_schema.tables": [["open"]],
        "SELECT data_type, is_nullable FROM main.information_schema.columns": [["LONG", "NO"]],
        "SELECT tag_name, tag_value FROM information_schema.table_tags": [["a", "b"]],
    }
    client = connect(user)
    assert {text: sql(text, client=client) for text in expected} == expected
    assert ["Owner", ws.admin.name, ""] in sql("DESCRIBE TABLE EXTENDED open", client=client)
