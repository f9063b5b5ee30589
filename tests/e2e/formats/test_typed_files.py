import uuid
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

from tests.e2e.formats.samples import arrow_of, parquet_of
from tests.e2e.steps import apply, definition, load, refusal, rows_of, select, types_of

MOMENT = datetime(2024, 1, 31, 8, tzinfo=UTC)
ID = uuid.UUID(int=7)
PLAIN = {
    "a": (pa.array([-5], pa.int8()), "int", -5),
    "b": (pa.array([2**64 - 1], pa.uint64()), "decimal(20,0)", Decimal(2**64 - 1)),
    "c": (pa.array([0.5], pa.float32()), "float", 0.5),
    "d": (pa.array([Decimal("1.50")]), "decimal(3,2)", Decimal("1.50")),
    "e": (pa.array([MOMENT], pa.timestamp("ns", "Asia/Tokyo")), "timestamptz", MOMENT),
    "f": (pa.array(["12"]).dictionary_encode(), "string", "12"),
    "g": (pa.array(["2024-01-31"], pa.large_string()), "string", "2024-01-31"),
    "h": (pa.array([b"\xff\0"]), "binary", b"\xff\0"),
    "i": (pa.array([time(8, 30)], pa.time32("ms")), "string", "08:30:00.000"),
    "j": (pa.array([timedelta(seconds=90)], pa.duration("s")), "string", "90 s"),
    "k": (pa.array([ID.bytes], pa.uuid()), "string", str(ID)),
    "l": (pa.array([None]), "string", None),
}
ITEM = pa.struct([("SKU id", pa.string()), ("sizes", pa.large_list(pa.int16()))])
NESTED = pa.table(
    {
        "id": [1, 2, 3],
        "items": pa.array([[{"SKU id": "a", "sizes": [1, None]}, None], [], None], pa.list_(ITEM)),
        "tags": pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int8())),
    }
)
FIRST_ITEM = """select items[1]."SKU id", items[1].sizes[1], tags['k'] from t where id = 1"""


@pytest.mark.parametrize("save", [parquet_of, arrow_of])
def test_columns_keep_their_own_types(weir, save):
    result = load(weir, save(pa.table({name: case[0] for name, case in PLAIN.items()})))
    assert types_of(result) == {name: case[1] for name, case in PLAIN.items()}
    assert rows_of(weir, result) == [tuple(case[2] for case in PLAIN.values())]


@pytest.mark.parametrize("save", [parquet_of, arrow_of])
def test_nested_columns_stay_nested(weir, save):
    result = load(weir, save(NESTED), "--key", "id")
    assert types_of(result)["items"] == "array<struct<`SKU id`:string,sizes:array<int>>>"
    merged = load(weir, save(NESTED.slice(1)))
    # PyIceberg reads a null list of structs as an empty one, so DuckDB checks the last row.
    assert rows_of(weir, merged)[:2] == [tuple(row.values()) for row in NESTED.to_pylist()[:2]]
    assert select(weir, "select id from t where items is null") == [(3,)]
    assert select(weir, FIRST_ITEM) == [("a", 1, 1)]


@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_plain_files_hold_nested_columns_too(weir, file_format):
    apply(weir, definition(fileFormat=file_format))
    load(weir, parquet_of(NESTED))
    assert select(weir, FIRST_ITEM) == [("a", 1, 1)]


def test_a_struct_can_gain_and_lack_fields_but_never_loses_a_value(weir):
    def file(number, value):
        return parquet_of(pa.table({"id": [number], "s": [value]}))

    load(weir, file(1, {"a": 1}))
    assert "grew" in load(weir, file(2, {"b": "x", "a": 2}))["warnings"][0]
    assert 'row 1, column s.a: "x"' in refusal(weir, file(3, {"a": "x"}))
    assert [value for _, value in rows_of(weir, load(weir, file(3, {"c": 1, "b": "y"})))] == [
        {"a": 1, "b": None, "c": None},
        {"a": 2, "b": "x", "c": None},
        {"a": None, "b": "y", "c": 1},
    ]


def test_a_nested_column_declared_as_text_is_json(weir):
    result = load(weir, parquet_of(NESTED.slice(0, 1)), "--all-strings")
    assert rows_of(weir, result) == [("1", '[{"SKU id":"a","sizes":[1,null]},null]', '{"k":1}')]


def test_values_must_fit_the_saved_types(weir):
    load(weir, "id,n\n1,1\n", "--type", "n=bigint")
    assert load(weir, parquet_of(pa.table({"ID": ["2"], "n": [2.0]})))["recordCount"] == 1
    error = refusal(weir, parquet_of(pa.table({"id": [3, 4], "n": [3.0, 4.5]})))
    assert error.startswith('t.csv row 2, column n: "4.5" is not a whole number')


def test_a_file_that_is_cut_short_is_refused(weir):
    stream = arrow_of(NESTED, pa.ipc.new_stream)
    for content in (parquet_of(NESTED)[:-20], arrow_of(NESTED)[:-20], stream[:-8]):
        assert "damaged or cut short" in refusal(weir, content)


def test_struct_fields_that_differ_only_in_case_are_told_apart(weir):
    load(weir, parquet_of(pa.table({"id": [1], "s": [{"url": "a"}]})))
    load(weir, parquet_of(pa.table({"id": [2], "s": [{"URL": "c", "url": "b"}]})))
    load(weir, parquet_of(pa.table({"id": [3], "s": [{"URL": "d"}]})))
    rows = select(weir, "select s.url, s.url_1 from t order by id")
    assert rows == [("a", None), ("b", "c"), (None, "d")]


def test_a_struct_with_its_fields_in_another_order_has_not_grown(weir):
    def with_fields(*names):
        fields = pa.struct([(name, pa.int64()) for name in names])
        return parquet_of(pa.table({"s": pa.array([{"a": 1, "b": 2}], fields)}))

    load(weir, with_fields("a", "b"))
    assert load(weir, with_fields("b", "a"))["warnings"] == []


def test_an_lz4_file_is_refused_by_name(weir):
    assert "lz4" in refusal(weir, pa.compress(b"id\n1\n", "lz4", asbytes=True))
