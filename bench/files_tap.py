"""A `files` tap: new small files beside DuckDB, and a run that finds nothing beside a listing."""

import json
import shutil
import sys
import time
from decimal import Decimal
from pathlib import Path

from bench import orders, report, tables
from bench.harness import BenchmarkError, Cost, Settings, in_turn, measure

STANDARD_NEW_FILES = 10_000
KNOWN_PER_NEW = 10
ROWS_PER_FILE = 20
SETTLE_SECONDS = 2


def write_files(folder: Path, first: int, end: int) -> None:
    for number in range(first, end):
        path = folder / f"{number // 1000:03}" / f"orders-{number:06}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        ids = range(number * ROWS_PER_FILE, (number + 1) * ROWS_PER_FILE)
        rows = (f"{n},customer {n % 977},2026-01-{1 + n % 28:02},1.25\n" for n in ids)
        path.write_text("id,customer,day,amount\n" + "".join(rows))
    time.sleep(SETTLE_SECONDS)


def save_tap(settings: Settings, folder: Path, home: Path) -> None:
    files = {"location": str(folder), "pattern": "**/*.csv"}
    definition = home / "tap.json"
    definition.write_text(
        json.dumps({"name": "orders", "targetPipeline": "orders", "files": files})
    )
    measure([settings.weir, "tap", "apply", definition], home)


def run_tap(settings: Settings, home: Path, new_files: int) -> Cost:
    """Requires that the table then holds the rows of just these files, unless there are none."""
    cost, output = measure([settings.weir, "tap", "run", "orders", "--json"], home)
    result, rows = json.loads(output), new_files * ROWS_PER_FILE
    if result["recordCount"] != rows:
        raise BenchmarkError(f"the tap loaded {result['recordCount']} rows, and not {rows}")
    if rows:
        tables.check(result["load"]["table"]["metadataLocation"], rows, rows * Decimal("1.25"))
    return cost


def run(settings: Settings) -> None:
    new = max(10, settings.rows * STANDARD_NEW_FILES // orders.STANDARD_ROWS)
    known = new * KNOWN_PER_NEW
    with settings.scratch() as folder, settings.scratch() as home:

        def with_weir() -> Cost:
            with settings.scratch() as fresh:
                save_tap(settings, folder, fresh)
                return run_tap(settings, fresh, new)

        def with_duckdb() -> Cost:
            return measure([sys.executable, "-m", "bench.peers.duckdb_files", folder, home], home)[
                0
            ]

        write_files(folder, 0, new)
        runs = in_turn({"Weir": with_weir, "DuckDB": with_duckdb}, settings.rounds)
        loading = tables.summarise(f"{new:,} new files of {ROWS_PER_FILE} rows.", runs)

        write_files(folder, new, known)
        save_tap(settings, folder, home)
        run_tap(settings, home, known)
        find = shutil.which("find") or "find"
        listing: list[str | Path] = [find, folder, "-type", "f", "-printf", "%p %s %T@\n"]
        jobs = {
            "Weir": lambda: run_tap(settings, home, 0),
            "find": lambda: measure(listing, home)[0],
        }
        idle = tables.summarise(f"{known:,} known files.", in_turn(jobs, settings.rounds))

    against_duckdb = loading["Weir"].wall_seconds / loading["DuckDB"].wall_seconds
    against_find = idle["Weir"].wall_seconds / idle["find"].wall_seconds
    report.table(
        f"Weir's targets, which are set for {STANDARD_NEW_FILES:,} new files.",
        ["Measure", "Result", "Target", "Verdict"],
        [
            report.at_most("New files, against DuckDB", against_duckdb, 1, "x"),
            report.at_most("Nothing new, against a listing", against_find, 2, "x"),
        ],
    )
