"""Creates an Iceberg table with PyIceberg and appends the orders file. Arguments: CSV FOLDER"""

import sys

import pyarrow as pa
from pyarrow import csv
from pyiceberg.catalog.sql import SqlCatalog

from bench.columns import COLUMNS

ARROW_TYPES = {
    "bigint": pa.int64(),
    "int": pa.int32(),
    "decimal(12,2)": pa.decimal128(12, 2),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "string": pa.string(),
}

if __name__ == "__main__":
    source, folder = sys.argv[1:]
    types = {name: ARROW_TYPES[kind] for name, kind in COLUMNS.items()}
    options = csv.ConvertOptions(column_types=types, strings_can_be_null=True, null_values=[""])
    rows = csv.read_csv(source, convert_options=options)
    catalog = SqlCatalog("bench", uri=f"sqlite:///{folder}/catalog.db", warehouse=folder)
    catalog.create_namespace("bench")
    catalog.create_table("bench.orders", rows.schema).append(rows)
