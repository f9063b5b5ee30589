import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pytest

from tests.e2e.formats.samples import avro_of, orc_of
from tests.e2e.steps import load, refusal, rows_of, select, types_of

MOMENT = datetime(1969, 12, 31, 8, 0, 1, 250_000, tzinfo=UTC)
ID = uuid.UUID(int=7)
POINT = {"type": "record", "name": "geo.Point", "fields": [{"name": "x", "type": "int"}]}


def logical(kind, name, **more):
    return {"type": kind, "logicalType": name} | more


def fixed(name, size, **more):
    return logical("fixed", name, size=size, **more) | {"name": name}


# Avro's type and a value, then the column's type, and its value where that is another.
AVRO = [
    ("float", 0.5, "float"),
    ("bytes", b"\xff\0", "binary"),
    ({"type": "enum", "name": "E", "symbols": ["A", "B"]}, "B", "string"),
    (logical("int", "date"), date(1900, 1, 1), "date"),
    (logical("int", "time-millis"), time(8, 30), "string", "08:30:00.000"),
    (logical("long", "timestamp-millis"), MOMENT, "timestamptz"),
    (logical("long", "local-timestamp-micros"), datetime(9999, 12, 31), "timestamp"),
    (logical("long", "unknown"), -(2**63), "bigint"),
    (logical("bytes", "decimal", precision=9, scale=2), Decimal("-1.28"), "decimal(9,2)"),
    (fixed("decimal", 20, precision=38, scale=0), Decimal(-(10**20)), "decimal(38,0)"),
    (logical("bytes", "decimal", precision=50, scale=1), Decimal("1.5"), "string", "1.5"),
    (fixed("uuid", 16), ID.bytes, "string", str(ID)),
    (fixed("duration", 12), b"\1\0\0\0\2\0\0\0\xe9\3\0\0", "string", "P1M2DT1.001S"),
    (["int", "null", "long"], 7, "bigint"),
    (
        ["null", "string", "long"],
        7,
        "struct<string:string,long:bigint>",
        {"string": None, "long": 7},
    ),
    ({"type": "array", "items": ["null", POINT]}, [{"x": 1}, None], "array<struct<x:int>>"),
    (
        {"type": "map", "values": "geo.Point"},
        {"k": {"x": 2}},
        "map<string,struct<x:int>>",
        [("k", {"x": 2})],
    ),
]


def test_avro_columns_keep_their_own_types(weir):
    names = [f"c{number}" for number in range(len(AVRO))]
    fields = {name: case[0] for name, case in zip(names, AVRO, strict=True)}
    result = load(weir, avro_of(fields, [[case[1] for case in AVRO]]))
    assert list(types_of(result).values()) == [case[2] for case in AVRO]
    assert rows_of(weir, result) == [tuple(case[3 if case[3:] else 1] for case in AVRO)]


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard", "bzip2"])
def test_every_block_of_an_avro_file_is_read(weir, codec):
    load(weir, avro_of({"n": "long"}, [[n] for n in range(20_000)], codec=codec, sync_interval=999))
    assert select(weir, "select count(*), count(distinct n), max(n) from t") == [
        (20_000, 20_000, 19_999)
    ]


def test_avro_that_cannot_be_read_is_refused_with_the_reason(weir):
    assert '"xz"' in refusal(weir, avro_of({"n": "long"}, [[1]], codec="xz"))
    assert "contains itself" in refusal(weir, avro_of({"next": ["null", "Row"]}, [[None]]))
    packed = avro_of({"s": "string"}, [["marked"]], codec="snappy")
    assert "checksum" in refusal(weir, packed.replace(b"marked", b"Marked"))
    plain = avro_of({"s": "string"}, [["marked"]])
    assert "damaged" in refusal(weir, plain.replace(b"marked", b"mar\xffed"))
    assert "damaged" in refusal(weir, plain.replace(b"\x0cmarked", b"\x0amarked"))


@pytest.mark.parametrize(
    "content",
    [avro_of({"n": "long"}, [[1], [2]]), orc_of(pa.table({"n": [1, 2]}))],
    ids=["avro", "orc"],
)
def test_a_file_that_is_cut_short_or_joined_is_refused(weir, content):
    assert "damaged or cut short" in refusal(weir, content[:-5])
    assert "joined" in refusal(weir, content + content)


def test_orc_keeps_nested_values_and_times_beyond_nanoseconds_in_every_stripe(weir):
    count = 6000
    times = [datetime(9999, 12, 31, 1, 2, 3, n) if n % 7 else None for n in range(count)]
    table = pa.table(
        {"id": range(count), "until": times, "at": [MOMENT] * count, "s": [{"a": [1]}] * count}
    )
    result = load(weir, orc_of(table, stripe_size=1024, batch_size=2500))
    assert rows_of(weir, result) == [tuple(row.values()) for row in table.to_pylist()]
    nested = pa.table({"s": [{"until": datetime(9999, 12, 31)}]})
    assert "column s: it has times outside" in refusal(weir, orc_of(nested), name="u")


def test_a_header_that_starts_like_orc_is_text(weir):
    assert types_of(load(weir, "ORCID\nORC\n")) == {"orcid": "string"}
