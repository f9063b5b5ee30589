import pytest

CREATE = """CREATE TABLE IF NOT EXISTS `main`.`sales`.`Orders` (
    `id` BIGINT NOT NULL COMMENT 'Key', total DECIMAL(12, 2), code VARCHAR(3), seen TIMESTAMP_NTZ,
    raw VARIANT, parts ARRAY<STRUCT<n: INT, `m` MAP<STRING, DATE>>>,
    CONSTRAINT `pk_orders` PRIMARY KEY (`id`)
) USING DELTA COMMENT 'Orders' TBLPROPERTIES ('a.b' = 'c')"""


def test_a_created_table_is_described_by_the_catalog(sdk, sql):
    sql(CREATE)
    table = sdk.tables.get("main.sales.orders")
    assert [column.type_text for column in table.columns] == [
        *("bigint", "decimal(12,2)", "varchar(3)", "timestamp_ntz", "variant"),
        "array<struct<n:int,m:map<string,date>>>",
    ]
    assert (table.columns[0].nullable, table.columns[0].comment) == (False, "Key")
    assert (table.comment, table.properties["a.b"]) == ("Orders", "c")
    assert table.table_constraints[0].primary_key_constraint.child_columns == ["id"]
    assert sql("SELECT * FROM orders") == []


def test_only_a_recreated_table_gets_a_new_id(ws, sql, failure):
    sql(CREATE)
    first = ws.table("main.sales.orders").id
    sql("INSERT INTO orders (id) VALUES (1)")
    sql(CREATE)
    assert ws.table("main.sales.orders").id == first
    assert "ALREADY_EXISTS" in failure("CREATE TABLE orders (id INT)")
    sql("DROP TABLE orders")
    sql("DROP TABLE IF EXISTS orders")
    sql(CREATE)
    assert ws.table("main.sales.orders").id != first
    assert ws.rows("main.sales.orders") == []


def test_a_schema_with_contents_needs_cascade(ws, sql, failure):
    sql("CREATE SCHEMA IF NOT EXISTS main.scratch")
    sql("CREATE VOLUME IF NOT EXISTS main.scratch.v")
    sql("CREATE TABLE scratch.t (id INT)")
    assert "SCHEMA_NOT_EMPTY" in failure("DROP SCHEMA scratch")
    sql("DROP SCHEMA scratch CASCADE")
    assert ws.tables() == []


def test_odd_column_names_need_column_mapping(ws, sql, failure):
    assert "DELTA_INVALID_CHARACTERS" in failure("CREATE TABLE t (`a b` INT)")
    sql("CREATE TABLE t (id INT)")
    assert "DELTA_INVALID_CHARACTERS" in failure("ALTER TABLE t ADD COLUMNS (`a b` INT)")
    sql("ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')")
    sql("ALTER TABLE t ADD COLUMNS (`a b` INT)")
    assert [column.name for column in ws.table("main.sales.t").columns] == ["id", "a b"]


def test_alterations_change_only_what_they_name(ws, sql):
    table = ws.add_table("main.sales.t", "id INT", [(1,)], properties={"keep": "1", "drop": "2"})
    ws.clock.advance(5)
    sql("ALTER TABLE t SET TAGS ('a' = '1', 'b' = '')")
    sql("ALTER TABLE t UNSET TAGS ('a', 'absent')")
    sql("ALTER TABLE t ALTER COLUMN id SET TAGS ('pii' = 'no')")
    assert (table.tags, table.column("id").tags) == ({"b": ""}, {"pii": "no"})
    assert table.updated_at == table.created_at
    sql("ALTER TABLE t ADD COLUMNS (a STRING COMMENT 'A', b DATE)")
    sql("ALTER TABLE t ALTER COLUMN id COMMENT 'Id', B COMMENT 'B'")
    sql("COMMENT ON COLUMN main.sales.t.a IS NULL")
    sql("ALTER TABLE t SET TBLPROPERTIES (new.key = '3')")
    sql("ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('drop', 'absent')")
    assert [column.comment for column in table.columns] == ["Id", None, "B"]
    assert sql("SHOW TBLPROPERTIES t") == [["keep", "1"], ["new.key", "3"]]
    assert ws.rows("main.sales.t") == [{"id": 1, "a": None, "b": None}]
    assert table.updated_at > table.created_at


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("CREATE TABLE u (a INT, A INT)", "COLUMN_ALREADY_EXISTS"),
        ("CREATE TABLE `u v` (a INT)", "not a valid name"),
        ("CREATE TABLE u (a DECIMAL(39, 0))", "DECIMAL_PRECISION"),
        ("CREATE TABLE u (a INT, CONSTRAINT pk PRIMARY KEY (b))", "UNRESOLVED_COLUMN"),
        ("CREATE TABLE u (a INT, CONSTRAINT t_pk PRIMARY KEY (a))", "already exists"),
        ("CREATE TABLE absent.u (a INT)", "SCHEMA_NOT_FOUND"),
        ("ALTER TABLE t ADD COLUMNS (a INT, ID INT)", "FIELD_ALREADY_EXISTS"),
        ("ALTER TABLE t ADD COLUMNS (a INT NOT NULL)", "NOT NULL"),
        ("ALTER TABLE t ADD COLUMNS (a TIMESTAMP_NTZ)", "timestampNtz"),
        ("ALTER TABLE t ALTER COLUMN id COMMENT 'x', absent COMMENT 'y'", "UNRESOLVED_COLUMN"),
        ("ALTER TABLE t SET TBLPROPERTIES ('a' = 'b', 'owner' = 'c')", "reserved"),
        ("ALTER TABLE t UNSET TBLPROPERTIES ('absent')", "UNSET_NONEXISTENT_PROPERTIES"),
        ("ALTER TABLE t SET TAGS ('a' = 'b', 'c.d' = 'e')", "reserved characters"),
        ("ALTER TABLE t SET TAGS ('a' = 'b ')", "trailing spaces"),
        (f"ALTER TABLE t SET TAGS ('a' = '{'x' * 257}')", "maximum length"),
        (f"ALTER TABLE t SET TAGS ({', '.join(f"'k{n}' = ''" for n in range(51))})", "at most 50"),
    ],
    ids=lambda text: text[:60],
)
def test_a_refused_definition_changes_nothing(ws, failure, text, error):
    table = ws.add_table("main.sales.t", "id INT", primary_key=["id"])
    before = repr(table)
    assert error in failure(text)
    assert (repr(table), ws.tables()) == (before, ["main.sales.t"])
