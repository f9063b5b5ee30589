"""Upserts into the table that pyiceberg_load made, and prints its metadata file's location.

Arguments: CSV FOLDER
"""

import sys

from pyarrow import csv
from pyiceberg.catalog.sql import SqlCatalog

from bench.columns import COLUMNS
from bench.peers.pyiceberg_load import ARROW_TYPES

if __name__ == "__main__":
    source, folder = sys.argv[1:]
    types = {name: ARROW_TYPES[kind] for name, kind in COLUMNS.items()}
    options = csv.ConvertOptions(column_types=types, strings_can_be_null=True, null_values=[""])
    catalog = SqlCatalog("bench", uri=f"sqlite:///{folder}/catalog.db", warehouse=folder)
    table = catalog.load_table("bench.orders")
    table.upsert(csv.read_csv(source, convert_options=options), join_cols=["order_id"])
    print(table.metadata_location)
