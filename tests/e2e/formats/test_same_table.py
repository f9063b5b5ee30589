"""Every file here is called t.csv, so only its content can say what it is."""

import bz2
import gzip
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
import zstandard

from tests.e2e.formats.samples import HEADER, ROWS, TYPES, WRITERS, tar_of, zip_of
from tests.e2e.steps import load, rows_of, types_of

PACKINGS = {
    "gzip": lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:]),
    "zstd": zstandard.compress,
    "bzip2": bz2.compress,
    "zip": lambda data: zip_of({"été/x": data, "__MACOSX/._x": b"\0\5\26\7"}),
    "tar.gz": lambda data: gzip.compress(tar_of({"./x": data})),
}


def types_in(kind):
    """A typed file gives its amounts as doubles."""
    return TYPES | (
        {"amount": "double"} if kind.startswith(("parquet", "arrow", "avro", "orc")) else {}
    )


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_gives_the_same_table(weir, kind):
    result = load(weir, WRITERS[kind](HEADER, ROWS))
    assert (types_of(result), result["warnings"]) == (types_in(kind), [])
    assert rows_of(weir, result) == ROWS


@pytest.mark.parametrize(
    ("packing", "kind"),
    [(packing, "csv") for packing in PACKINGS]
    + [("zstd", "json-lines"), ("zip", "openpyxl"), ("gzip", "parquet")]
    + [("zip", "ods"), ("tar.gz", "xls"), ("zip", "avro"), ("gzip", "orc")],
)
def test_packing_changes_nothing(weir, packing, kind):
    result = load(weir, PACKINGS[packing](WRITERS[kind](HEADER, ROWS)))
    assert (types_of(result), result["warnings"]) == (types_in(kind), [])
    assert rows_of(weir, result) == ROWS


def test_formats_mix_in_one_load(weir):
    kinds = ["csv", "json-array", "openpyxl", "parquet"]
    files = [weir.write(kind, WRITERS[kind](HEADER, ROWS)).name for kind in kinds]
    result = weir.ok("load", *files, "--pipeline", "t")
    assert types_of(result) == TYPES
    assert rows_of(weir, result) == [row for row in ROWS for _ in kinds]


def test_a_saved_decimal_comma_does_not_touch_typed_numbers(weir):
    load(weir, "id;amount\n0;2,5\n")
    for kind in ("json-lines", "openpyxl", "parquet"):
        result = load(weir, WRITERS[kind](["id", "amount"], [(1, 1.234)]))
    assert rows_of(weir, result) == [(0, 2.5)] + [(1, Decimal("1.234"))] * 3


def random_rows(seed):
    chance = random.Random(seed)
    letters = "ab ,;|\"'\\\t\n{}[]<>&=_xé語😀"
    for number in range(300):
        values = (
            "t" + "".join(chance.choices(letters, k=chance.randrange(12))),
            "0" + str(chance.randrange(10**20)),
            chance.randrange(-(10**9), 10**9) / 1000,
            chance.random() < 0.5,
            date(1905, 1, 1) + timedelta(days=chance.randrange(70_000)),
            datetime(1905, 1, 1) + timedelta(seconds=chance.randrange(6 * 10**9)),
        )
        yield number, *(None if chance.random() < 0.1 else value for value in values)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(WRITERS)))
def test_a_random_table_comes_back_as_it_was_written(weir, seed, kind):
    rows = list(random_rows(seed))
    landed = rows_of(weir, load(weir, WRITERS[kind](HEADER, rows)))
    assert [(*row[:3], row[3] and float(row[3]), *row[4:]) for row in landed] == rows
