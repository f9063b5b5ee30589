"""Tables whose rows keep changing: a scan after many merges, and a merge of very many keys."""

import json
import random
from functools import partial
from pathlib import Path

import duckdb

from bench import orders, report, tables
from bench.harness import BenchmarkError, Cost, Settings, in_turn, measure

STANDARD_MERGES = 1_000
STANDARD_TABLE_ROWS = 1_000_000
STANDARD_KEYS = 20_000_000
ROWS_PER_MERGE = 10
MERGES_PER_TURN = 16  # A server applies the policy that often.


def _write_rows(path: Path, count: int, amount: int) -> Path:
    with duckdb.connect() as database:
        columns = f"range as id, {amount} as amount, md5(range::text)[:12] as note"
        database.sql(f"select {columns} from range({count})").write_csv(str(path))
    return path


def _load(settings: Settings, home: Path, source: Path, *flags: str) -> Cost:
    return measure([settings.weir, "load", source, "--pipeline", "t", *flags], home)[0]


def _scan(settings: Settings, home: Path, amount: int) -> Cost:
    query = "select sum(amount)::bigint as total, max(note), max(id) from t"
    cost, output = measure([settings.weir, "query", query, "--json"], home)
    if (total := int(json.loads(output)["results"][0]["total"])) != amount:
        raise BenchmarkError(f"the amounts add up to {total}, and not to {amount}")
    return cost


def _scan_after_merges(settings: Settings, rows: int, merges: int) -> float:
    changed = random.Random(1).sample(range(rows), merges * ROWS_PER_MERGE)
    with settings.scratch() as fresh, settings.scratch() as worn:
        source = _write_rows(fresh / "table.csv", rows, 1)
        for home in (fresh, worn):
            _load(settings, home, source, "--format-version", "3")
        for number in range(merges):
            keys = changed[number * ROWS_PER_MERGE :][:ROWS_PER_MERGE]
            changes = worn / "changes.csv"
            changes.write_text("id,amount,note\n" + "".join(f"{key},2,new\n" for key in keys))
            _load(settings, worn, changes, "--key", "id")
            if (number + 1) % MERGES_PER_TURN == 0:
                measure([settings.weir, "table", "maintain", "t"], worn)
        jobs = {
            "Fresh": partial(_scan, settings, fresh, rows),
            f"After {merges:,} merges": partial(_scan, settings, worn, rows + len(changed)),
        }
        title = f"A scan of {rows:,} rows in format 3."
        before, after = tables.summarise(title, in_turn(jobs, 2 * settings.rounds + 1)).values()
    return after.wall_seconds / before.wall_seconds


def _merge_of_all_keys(settings: Settings, keys: int) -> Cost:
    with settings.scratch() as home:
        _load(settings, home, _write_rows(home / "rows.csv", keys, 1))
        cost = _load(settings, home, _write_rows(home / "rows.csv", keys, 2), "--key", "id")
        _scan(settings, home, 2 * keys)
    tables.summarise(f"A merge that changes all of {keys:,} rows.", {"Weir": [cost]})
    return cost


def run(settings: Settings) -> None:
    def scaled(standard: int) -> int:
        return max(1, settings.rows * standard // orders.STANDARD_ROWS)

    slowdown = _scan_after_merges(
        settings, 10 + scaled(STANDARD_TABLE_ROWS), scaled(STANDARD_MERGES)
    )
    peak_mib = _merge_of_all_keys(settings, scaled(STANDARD_KEYS)).peak_mib
    report.table(
        f"Weir's targets, which are set for {STANDARD_MERGES:,} merges and {STANDARD_KEYS:,} keys.",
        ["Measure", "Result", "Target", "Verdict"],
        [
            report.at_most("A scan after the merges against a fresh table's", slowdown, 1.5, "x"),
            report.at_most("Peak memory of the large merge", peak_mib, 1024, " MiB"),
        ],
    )
