"""What syncing a mirror costs, against the simulated workspace in this process."""

import gc
import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from bench import report
from bench.harness import BenchmarkError, Cost, Settings, in_turn, measure
from tests.workspace import Workspace

TABLES = 10_000
TABLES_A_SCHEMA = 100
COLUMNS = 20
LATENCY_SECONDS = 0.03
TYPES = ("BIGINT", "STRING", "DECIMAL(12,2)", "TIMESTAMP", "BOOLEAN")
SUBJECTS = ("order", "customer", "invoice", "product", "shipment", "payment", "account")
PARTS = ("id", "name", "amount", "created_at", "is_open", "code", "region", "total", "updated_at")


@dataclass(frozen=True)
class Sync:
    cost: Cost
    workspace_cpu_seconds: float
    result: dict[str, Any]

    @property
    def requests(self) -> int:
        return int(sum(self.result["requests"].values()))


def columns_of(table: str) -> str:
    """One of 63 lists, with a comment on every fourth column."""
    start = int(table.rpartition("_")[2])
    columns = []
    for number in range(start, start + COLUMNS):
        subject, part = SUBJECTS[number % len(SUBJECTS)], PARTS[number % len(PARTS)]
        comment = f" COMMENT 'The {part} of the {subject}'" * ((number - start) % 4 == 0)
        columns.append(f"{subject}_{part} {TYPES[(number - start) % len(TYPES)]}{comment}")
    return ", ".join(columns)


@contextmanager
def workspace_of(tables: int, catalogs: int = 1) -> Iterator[Any]:
    with Workspace(latency=LATENCY_SECONDS) as workspace:
        schemas = (number // TABLES_A_SCHEMA for number in range(tables))
        names = (
            f"c{schema % catalogs}.s{schema}.{SUBJECTS[number % len(SUBJECTS)]}_{number}"
            for number, schema in enumerate(schemas)
        )
        gc.disable()  # Python would spend more time scanning the catalog than serving it.
        try:
            workspace.add_tables(names, columns_of, comment="A table.", tags={"tier": "gold"})
            workspace.sql("SELECT * FROM c0.information_schema.catalogs")  # Starts its engine.
            yield workspace
        finally:
            gc.enable()


@contextmanager
def home_for(settings: Settings, workspace: Any) -> Iterator[Path]:
    fields = {"host": workspace.url, "token": workspace.token, "warehouse": workspace.warehouse.id}
    with settings.scratch() as home:
        pairs = (f"{name}={value}" for name, value in fields.items())
        measure([settings.weir, "secret", "set", "dbx", *pairs], home)
        yield home


def sync(settings: Settings, home: Path, **expected: int) -> Sync:
    start = time.process_time()
    cost, output = measure([settings.weir, "sync", "dbx", "--json"], home)
    result = json.loads(output)
    if result["status"] != "success" or any(result[key] != expected[key] for key in expected):
        raise BenchmarkError(f"a sync should have given {expected}, and gave {result}")
    return Sync(cost, time.process_time() - start, result)


def first_sync(settings: Settings, workspace: Any, tables: int) -> Sync:
    with home_for(settings, workspace) as home:
        return sync(settings, home, created=tables)


def list_with_sdk(settings: Settings, workspace: Any) -> Sync:
    command = [sys.executable, "-m", "bench.peers.sdk_listing", workspace.url, workspace.token]
    with settings.scratch() as home:
        start = time.process_time()
        cost, output = measure(command, home)
    tables, columns, seconds = output.split()
    if (int(tables), int(columns)) != (TABLES, TABLES * COLUMNS):
        raise BenchmarkError(f"the SDK listed {tables} tables with {columns} columns")
    return Sync(
        Cost(float(seconds), cost.cpu_seconds, cost.peak_mib), time.process_time() - start, {}
    )


def count_requests(settings: Settings) -> list[list[str]]:
    catalogs, schemas = 5, 20
    tables = schemas * TABLES_A_SCHEMA
    with workspace_of(tables, catalogs) as workspace, home_for(settings, workspace) as home:
        sync(settings, home, created=tables)
        quiet = sync(settings, home, created=0, updated=0)
        for name in [each for each in workspace.tables() if each.startswith("c0.")][::20]:
            workspace.sql(f"COMMENT ON TABLE {name} IS 'Changed'")
        changed = sync(settings, home, updated=20)
    counts, where = quiet.result["requests"], f"{catalogs} catalogs and {schemas} schemas"
    return [
        report.at_most(f"Statements, nothing changed in {where}", counts["sql"], catalogs + 4, ""),
        report.at_most("REST calls, likewise", counts["rest"], 3 * catalogs + 10, ""),
        report.at_most("Further requests for 20 tables", changed.requests - quiet.requests, 40, ""),
    ]


def row(name: str, runs: list[Sync]) -> list[str]:
    cost = Cost.median_of([each.cost for each in runs])
    served = median(each.workspace_cpu_seconds for each in runs)
    seconds = (f"{each:.2f}" for each in (cost.wall_seconds, cost.cpu_seconds, served))
    return [name, *seconds, f"{cost.peak_mib:.0f}"]


def run(settings: Settings) -> None:
    targets = count_requests(settings)
    with workspace_of(TABLES) as workspace:
        jobs = {
            "Weir": lambda: first_sync(settings, workspace, TABLES),
            "SDK": lambda: list_with_sdk(settings, workspace),
        }
        runs = in_turn(jobs, settings.rounds)
    wall = {name: median(each.cost.wall_seconds for each in runs[name]) for name in runs}
    rows = [
        row(f"Weir, first sync of {TABLES:,} tables", runs["Weir"]),
        row("Databricks SDK, listing them", runs["SDK"]),
    ]
    targets.append(report.at_least("Speed against the SDK", wall["SDK"] / wall["Weir"], 4, "×"))

    if settings.scale > 1:
        many = TABLES * settings.scale
        with workspace_of(many) as workspace, home_for(settings, workspace) as home:
            large = sync(settings, home, created=many)
            quiet = sync(settings, home, created=0, updated=0)
        rows += [row(f"Weir, first sync of {many:,}", [large]), row("Weir, the next sync", [quiet])]
        growth = large.cost.wall_seconds / wall["Weir"]
        targets.append(report.at_most(f"Memory for {many:,}", large.cost.peak_mib, 300, " MiB"))
        targets.append(report.at_most("CPU of the next sync", quiet.cost.cpu_seconds, 1, " s"))
        targets.append(report.at_most(f"Time for {many:,}", growth, 1.2 * settings.scale, "×"))

    title = f"Mirror: tables of {COLUMNS} columns, {LATENCY_SECONDS * 1000:.0f} ms a request"
    report.table(title, ["Run", "Wall s", "CPU s", "Workspace's CPU s", "Peak MiB"], rows)
    report.table("Mirror: targets", ["What", "Measured", "Target", ""], targets)
