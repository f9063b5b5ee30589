"""Each format gives the right value, the text as written, or a refusal that names the flag."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest

from tests.e2e.formats.samples import as_openpyxl, parquet_of, saved, zip_of
from tests.e2e.steps import apply, definition, load, refusal, rows_of, select, types_of

NANOS = [1_706_688_000_000_000_001, 1_706_688_000_000_000_002]
NANO_TEXTS = ["2024-01-31T08:00:00.000000001", "2024-01-31T08:00:00.000000002"]
NANO_FILES = {
    "csv": "at\n" + "\n".join(NANO_TEXTS),
    "json": json.dumps([{"at": text} for text in NANO_TEXTS]),
    "parquet": parquet_of(pa.table({"at": pa.array(NANOS, pa.timestamp("ns"))})),
    "int96": parquet_of(
        pa.table({"at": pa.array(NANOS, pa.timestamp("ns"))}), use_deprecated_int96_timestamps=True
    ),
}


def declared(weir, **types):
    fields = [{"name": name} | ({"type": kind} if kind else {}) for name, kind in types.items()]
    apply(weir, definition() | {"source": {"schemaProperties": {"fields": fields}}})


@pytest.mark.parametrize(
    "content",
    [
        "id,v\n1,0.10\n2,0.20\n",
        'id,v\n1,$0.10\n2,"$0.20"\n',
        '{"id": 1, "v": 0.10}\n{"id": 2, "v": 0.2}\n',
        as_openpyxl(["id", "v"], [[1, 0.1], [2, 0.2]]),
    ],
    ids=["csv", "dollars", "json", "xlsx"],
)
def test_amounts_add_up_to_the_cent(weir, content):
    load(weir, content)
    assert Decimal(select(weir, "select sum(v) from t")[0][0]) == Decimal("0.3")


def test_a_column_keeps_to_its_first_currency(weir):
    load(weir, 'id,v\n1,"$1,200.50"\n')
    assert "another currency than the column's $" in refusal(weir, "id,v\n2,€5\n")
    assert rows_of(weir, load(weir, "id,v\n3,$5\n")) == [(1, Decimal("1200.50")), (3, 5)]


def test_a_drafted_definition_keeps_to_its_samples_currency(weir):
    apply(weir, weir.ok("pipeline", "generate", weir.write("t.csv", "id,v\n1,$2\n")))
    assert "another currency" in refusal(weir, "id,v\n2,€5\n")


def test_a_cell_that_a_workbook_marks_as_text_stays_text(weir):
    book = openpyxl.Workbook()
    for row in (["typed", "formatted", "plain"], ["4.10", 17, 17], ["12", 18, 18]):
        book.active.append(row)
    for cell in book.active["B"]:
        cell.number_format = "@"
    assert rows_of(weir, load(weir, saved(book))) == [("12", "18", 18), ("4.10", "17", 17)]


@pytest.mark.parametrize("content", NANO_FILES.values(), ids=NANO_FILES)
def test_nanoseconds_are_dropped_only_on_request(weir, content):
    result = load(weir, content)
    assert rows_of(weir, result) == [(text,) for text in NANO_TEXTS]
    assert "--truncate-nanos" in result["warnings"][0]
    assert "--truncate-nanos" in refusal(weir, content, "--type", "at=timestamp", name="u")
    assert (
        rows_of(weir, load(weir, content, "--truncate-nanos", name="u"))
        == [(datetime(2024, 1, 31, 8),)] * 2
    )
    assert load(weir, content, "--key", "at", "--truncate-nanos", name="v")["recordCount"] == 2


def test_nested_nanoseconds_are_dropped_only_on_request(weir):
    content = parquet_of(pa.table({"at": pa.array([NANOS], pa.list_(pa.timestamp("ns")))}))
    assert "--truncate-nanos" in refusal(weir, content)
    assert rows_of(weir, load(weir, content, "--truncate-nanos")) == [
        ([datetime(2024, 1, 31, 8)] * 2,)
    ]


@pytest.mark.parametrize(
    "content",
    [
        "at\n2024-01-31T09:00:00+01:00\n",
        parquet_of(
            pa.table(
                {
                    "at": pa.array(
                        [datetime(2024, 1, 31, 8, tzinfo=UTC)], pa.timestamp("us", "Europe/Berlin")
                    )
                }
            )
        ),
    ],
    ids=["csv", "parquet"],
)
def test_a_declared_timestamp_shifts_a_time_only_on_request(weir, content):
    declared(weir, at="timestamp")
    assert "--convert-to-utc" in refusal(weir, content)
    assert rows_of(weir, load(weir, content, "--convert-to-utc")) == [(datetime(2024, 1, 31, 8),)]


@pytest.mark.parametrize(
    "content", ["k,v\n4.1,a\n4.10,b\n", '{"k": 4.1, "v": "a"}\n{"k": 4.10, "v": "b"}\n']
)
def test_keys_that_differ_stay_apart(weir, content):
    assert rows_of(weir, load(weir, content, "--key", "k")) == [("4.1", "a"), ("4.10", "b")]


def test_a_declared_float_does_not_round_a_double(weir):
    declared(weir, v="float")
    assert "more digits than a float keeps" in refusal(weir, parquet_of(pa.table({"v": [0.1]})))
    assert rows_of(weir, load(weir, parquet_of(pa.table({"v": [0.5]})))) == [(0.5,)]


def test_only_a_key_that_is_null_in_every_part_fails(weir):
    keys = ("--key", "a", "--key", "b")
    load(weir, "a,b,v\n1,,old\n1,x,kept\n", *keys)
    load(weir, "a,b,v\n1,,new\n")
    assert select(weir, "select b, v from t order by v") == [("x", "kept"), (None, "new")]
    assert "line 3, column a" in refusal(weir, "a,b,v\n2,y,fine\n,,none\n")


@pytest.mark.parametrize("way", ["folder", "files", "zip"])
def test_values_in_folder_names_become_columns(weir, way):
    files = {
        "day=2024-01-31/site=a%2Fb/1.csv": "id\n1\n",
        "day=2024-02-01/site=__HIVE_DEFAULT_PARTITION__/2.parquet": parquet_of(
            pa.table({"id": [2]})
        ),
    }
    paths = [weir.write(f"in/{name}", content) for name, content in files.items()]
    given = {"folder": ["in"], "files": paths, "zip": [weir.write("in.zip", zip_of(files))]}[way]
    result = weir.ok("load", *given, "--pipeline", "t")
    assert rows_of(weir, result) == [(1, date(2024, 1, 31), "a/b"), (2, date(2024, 2, 1), None)]


def test_a_headerless_file_takes_its_folders_values_too(weir):
    for day in (1, 2):
        path = weir.write(f"day={day}/rows.csv", f"{day},Ann\n")
        result = weir.ok("load", path, "--pipeline", "t", "--no-header")
    assert rows_of(weir, result) == [(1, "Ann", 1), (2, "Ann", 2)]


@pytest.mark.parametrize("flags", [(), ("--no-header",)])
def test_a_reset_keeps_the_fields_that_were_declared_without_a_type(weir, flags):
    declared(weir, id=None, name=None, zip="string")
    header = "" if flags else "id,name,zip\n"
    load(weir, header + "x,Bo,02139\n", *flags)
    weir.ok("pipeline", "reset", "t", "--yes")
    result = load(weir, header + "1,Ann,10001\n", *flags)
    assert types_of(result) == {"id": "bigint", "name": "string", "zip": "string"}
    assert rows_of(weir, result) == [(1, "Ann", "10001")]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('{"meta": {"n": [{"a": 1}]}, "data": [{"id": 1}, {"id": 2}]}', [(1,), (2,)]),
        ('{\n "orders": [\n  {"id": 1}\n ],\n "count": 1\n}', [(1,)]),
        ('{"data": [{"id": 1}], "next": "b"}\n{"data": [{"id": 2}], "next": null}\n', [(1,), (2,)]),
        ('{"id": 7, "items": [{"n": 1}]}', [(7, [{"n": 1}])]),
        (
            '{"user": "a", "data": [{"n": 1}]}\n{"user": "b", "data": []}\n',
            [("a", [{"n": 1}]), ("b", [])],
        ),
    ],
    ids=["envelope", "named-list", "pages", "an-order", "rows-with-lists"],
)
def test_the_rows_of_an_envelope_are_found_under_their_key(weir, text, rows):
    assert rows_of(weir, load(weir, text)) == rows


def workbook_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def test_a_workbooks_table_is_found_behind_its_cover(weir):
    table = [
        ["Visits"],
        [],
        ["site", "mass"],
        [None, "kg"],
        ["A", 10],
        ["B", 25],
        ["Total", "=SUM(B5:B6)"],
    ]
    result = load(weir, workbook_of(Front=[["Monthly report"], ["Year", 2024]], Figures=table))
    assert rows_of(weir, result) == [("A", 10), ("B", 25)]
    assert all(f"row {row} " in " ".join(result["warnings"]) for row in (1, 4, 7))
    doubtful = workbook_of(People=[["first", "last"], ["Ann", "Lee"]], Figures=table)
    assert "--sheet" in refusal(weir, doubtful, name="u")


def test_a_pipeline_remembers_that_its_files_are_dumps(weir):
    load(weir, "id\tnote\n1\t\\N\n")
    assert rows_of(weir, load(weir, "id\tnote\n2\ta\\nb\n")) == [(1, None), (2, "a\nb")]


@pytest.mark.parametrize(
    ("first", "later", "kind", "values"),
    [
        ("v\n20\n", "v\n19.99\n", "decimal(22,2)", [Decimal("19.99"), 20]),
        ("v\n10001\n", "v\n02139\n", "string", ["02139", "10001"]),
        ("v\n1.5\n", "v\n" + "2.5\n" * 99_999 + "1.125\n", "decimal(23,3)", [1.125, 1.5, 2.5]),
        (
            "v\n2024-01-31\n",
            "v\n2024-02-01 08:00\n",
            "timestamp",
            [datetime(2024, 1, 31), datetime(2024, 2, 1, 8)],
        ),
        ('{"v": 1}', '{"v": 2.25}', "decimal(22,2)", [1, 2.25]),
        (pa.array([0.5], pa.float32()), pa.array([0.1]), "double", [0.1, 0.5]),
        (pa.array([1], pa.int32()), pa.array([2**40]), "bigint", [1, 2**40]),
        (
            pa.array([Decimal("1.5")], pa.decimal128(4, 1)),
            pa.array([Decimal("2.125")], pa.decimal128(12, 3)),
            "decimal(12,3)",
            [1.5, 2.125],
        ),
    ],
    ids=["cents", "code", "late-scale", "time", "json", "float", "int", "decimal"],
)
def test_a_later_load_widens_an_inferred_column_in_its_own_commit(weir, first, later, kind, values):
    for content in (first, later):
        result = load(
            weir, content if isinstance(content, str) else parquet_of(pa.table({"v": content}))
        )
    assert types_of(result) == {"v": kind}
    assert sorted({row[0] for row in rows_of(weir, result)}) == values
    assert len(weir.ok("table", "snapshots", "t")["snapshots"]) == 2


def test_a_word_widens_nothing_and_neither_does_a_declared_type(weir):
    load(weir, "id,v,w\n1,20,5\n", "--type", "w=bigint")
    assert '"many" is not a valid' in refusal(weir, "id,v,w\n2,19.99,5\n3,many,5\n")
    assert "not a whole number" in refusal(weir, "id,v,w\n2,20,5.5\n")
    assert select(weir, "select * from t") == [(1, 20, 5)]
    result = load(weir, "id,v,w\n2,19.99,5\n3,many,5\n", "--on-bad-row", "reject")
    assert rows_of(weir, result) == [(1, 20, 5), (2, Decimal("19.99"), 5)]
