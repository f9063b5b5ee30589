"""Copies a folder of CSV files to one zstd Parquet file with DuckDB. Arguments: SOURCE FOLDER"""

import os
import sys
from pathlib import Path

import duckdb

if __name__ == "__main__":
    source, folder = sys.argv[1:]
    target = str(Path(folder, "all.parquet")).replace("'", "''")
    duckdb.connect(config={"threads": os.process_cpu_count() or 1}).execute(
        f"""copy (from read_csv(?, filename = true))
            to '{target}' (format parquet, compression zstd)""",
        [f"{source}/**/*.csv"],
    )
