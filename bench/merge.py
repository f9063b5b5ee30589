"""Changed and new orders merged into a table: Weir beside PyIceberg's upsert."""

import json
import sys
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path

import duckdb

from bench import orders, report, tables
from bench.columns import COLUMNS
from bench.harness import Cost, Settings, in_turn, measure
from bench.loaders import Source

STANDARD_TABLE_ROWS = 1_000_000
MEMORY_TARGET_MIB = 600
ONE_KEY = ["order_id"]
TWO_KEYS = ["order_id", "customer_id"]


@dataclass(frozen=True)
class Case:
    """A table's rows, the changes to them, and the totals once those are merged."""

    table: Path
    changes: Path
    title: str
    rows: int
    amount: Decimal


def _make_case(source: Source, times: int, folder: Path) -> Case:
    """The table is `times` copies of the source. Half of the changes are spread evenly over it."""
    table, changes = folder / f"table-{times}.csv", folder / f"changes-{times}.csv"
    rows = source.rows * times
    with duckdb.connect() as database:
        read = f"""read_csv(?, columns = {COLUMNS}, header = true, escape = '"')"""
        database.execute(f"create table source as from {read}", [str(source.path)])
        copies = (
            f"select source.* replace (order_id + {n * source.rows} as order_id) from source"
            for n in range(times)
        )
        database.execute(f"create view orders as {' union all '.join(copies)}")
        database.table("orders").write_csv(str(table))
        database.sql(
            f"""select * replace (amount + 1 as amount) from orders
            where order_id % {20 * times} = 0
            union all select * replace (order_id + {rows} as order_id, 1 as amount) from source
            where order_id % 20 = 0"""
        ).write_csv(str(changes))
    half = source.rows // 20
    title = f"{2 * half:,} rows, half of them new, merged into {rows:,}."
    return Case(table, changes, title, rows + half, source.amount * times + 2 * half)


def _with_weir(settings: Settings, case: Case, keys: list[str]) -> Cost:
    flags = ["--mode", "merge", *(f"--key={key}" for key in keys)]
    with settings.scratch() as home:
        measure(tables.load_command(settings, case.table), home)
        cost, output = measure([*tables.load_command(settings, case.changes), *flags], home)
        tables.check(json.loads(output)["table"]["metadataLocation"], case.rows, case.amount)
        return cost


def _with_pyiceberg(settings: Settings, case: Case) -> Cost:
    def peer(module: str, source: Path) -> tuple[Cost, str]:
        return measure([sys.executable, "-m", f"bench.peers.{module}", source, folder], folder)

    with settings.scratch() as folder:
        peer("pyiceberg_load", case.table)
        cost, metadata_location = peer("pyiceberg_merge", case.changes)
        tables.check(metadata_location.strip(), case.rows, case.amount)
        return cost


def run(settings: Settings) -> None:
    rows = max(20, settings.rows * STANDARD_TABLE_ROWS // orders.STANDARD_ROWS)
    source = Source.read(orders.cached_file(settings.cache, rows))
    with settings.scratch() as folder:
        case = _make_case(source, 1, folder)
        jobs = {
            "Weir": partial(_with_weir, settings, case, ONE_KEY),
            "Weir, two keys": partial(_with_weir, settings, case, TWO_KEYS),
            "PyIceberg": partial(_with_pyiceberg, settings, case),
        }
        medians = tables.summarise(case.title, in_turn(jobs, settings.rounds))
        weir, two_keys, peer = (medians[name].wall_seconds for name in jobs)
        targets = [
            report.at_least("Speed against PyIceberg", peer / weir, 8, "x"),
            report.at_most("Time with two keys against one", two_keys / weir, 1.5, "x"),
        ]
        if settings.scale > 1:
            large = _make_case(source, settings.scale, folder)
            cost = _with_weir(settings, large, ONE_KEY)
            tables.summarise(large.title, {"Weir": [cost]})
            what = f"Peak memory, {settings.scale} times the table"
            targets.append(report.at_most(what, cost.peak_mib, MEMORY_TARGET_MIB, " MiB"))
    report.table(
        f"Weir's targets, which are set for a table of {STANDARD_TABLE_ROWS:,} rows on 2 cores.",
        ["Measure", "Result", "Target", "Verdict"],
        targets,
    )
