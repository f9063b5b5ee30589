"""Loads a Delta table, merges into it, or prints its totals.

Arguments: load|merge|check CSV FOLDER
"""

import sys

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable, write_deltalake  # type: ignore[import-not-found]
from pyarrow import csv

from bench.columns import COLUMNS


def _arrow_type(name: str) -> pa.DataType:
    if name.startswith("decimal"):
        return pa.decimal128(*map(int, name.removeprefix("decimal(").rstrip(")").split(",")))
    aliases = {"bigint": "int64", "int": "int32", "boolean": "bool", "date": "date32"}
    return pa.type_for_alias((aliases | {"timestamp": "timestamp[us]"}).get(name, name))


def _read(path: str) -> pa.Table:
    types = {name: _arrow_type(kind) for name, kind in COLUMNS.items()}
    options = csv.ConvertOptions(column_types=types, strings_can_be_null=True, null_values=[""])
    return csv.read_csv(path, convert_options=options)


if __name__ == "__main__":
    action, source, folder = sys.argv[1:]
    if action == "load":
        write_deltalake(folder, _read(source))
    elif action == "merge":
        merger = DeltaTable(folder).merge(
            _read(source), "t.order_id = s.order_id", source_alias="s", target_alias="t"
        )
        merger.when_matched_update_all().when_not_matched_insert_all().execute()
    else:
        amounts = DeltaTable(folder).to_pyarrow_table(columns=["amount"])["amount"]
        print(len(amounts), pc.sum(amounts).as_py())
