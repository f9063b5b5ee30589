"""How long a search of a large mirror takes through the server, beside a LIKE scan of it."""

import gc
import re
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from statistics import median, quantiles

from bench import orders, report
from bench.find_catalog import COLUMNS, Catalog, Query
from bench.find_server import Client, Install, mirrored, served
from bench.harness import BenchmarkError, Settings
from tests.workspace import Workspace

STANDARD_TABLES = 100_000
QUERIES_OF_EACH_KIND = 50
SCANS_OF_EACH_KIND = 3  # A scan takes seconds, and varies little.

Timings = list[tuple[Query, float]]


def timed(queries: Sequence[Query], search: Callable[[Query], None]) -> Timings:
    """In milliseconds, after a few searches that warm the caches."""
    for query in queries[-6:]:
        search(query)
    timings = []
    for query in queries:
        start = time.perf_counter()
        search(query)
        timings.append((query, (time.perf_counter() - start) * 1000))
    return timings


def time_weir(client: Client, queries: Sequence[Query]) -> Timings:
    def search(query: Query) -> None:
        found = client.find(query.text)
        if not found or query.first not in (None, found[0]):
            raise BenchmarkError(f"{query.text!r} found {found}")

    return timed(queries, search)


def time_scan(install: Install, queries: Sequence[Query]) -> Timings:
    """In this process, on the mirror's own rows: the tables that contain the most words."""
    with closing(sqlite3.connect(f"file:{install.home}/state.db?mode=ro", uri=True)) as database:

        def search(query: Query) -> None:
            words = [f"%{word}%" for word in re.findall(r"[^\W_]{2,}", query.text)]
            hits = " + ".join(
                f"(name LIKE ?{n} OR document LIKE ?{n})" for n in range(1, len(words) + 1)
            )
            select = (
                f"SELECT name FROM mirror_objects JOIN mirror_documents USING (id) ORDER BY {hits}"
            )
            database.execute(f"{select} DESC LIMIT 10", words).fetchall()

        return timed(queries, search)


def times_of(timings: Timings, kind: str | None = None) -> list[float]:
    return [milliseconds for query, milliseconds in timings if kind in (None, query.kind)]


def p95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]


def print_figures(tables: int, timings: dict[str, Timings]) -> None:
    kinds = dict.fromkeys(query.kind for query, _ in timings["LIKE scan"])
    rows = []
    for kind in [*kinds, None]:
        columns = (times_of(each, kind) for each in timings.values())
        rows.append([kind or "All", *(f"{median(t):.1f} / {p95(t):.1f}" for t in columns)])
    title = f"{tables:,} tables of {COLUMNS} columns. Median / 95th percentile, in milliseconds."
    report.table(title, ["Query", *timings], rows)

    slowest = {name: p95(times_of(each)) for name, each in timings.items()}
    scan = slowest.pop("LIKE scan")
    verdicts = [report.at_most(f"95th percentile, {n}", ms, 10, " ms") for n, ms in slowest.items()]
    verdicts.append(report.at_least("Against the scan, SQLite", scan / slowest["SQLite"], 10, "x"))
    title = f"Weir's targets, which are set for {STANDARD_TABLES:,} tables."
    report.table(title, ["Measure", "Result", "Target", "Verdict"], verdicts)


def run(settings: Settings, databases: dict[str, str]) -> None:
    tables = max(1000, settings.rows * STANDARD_TABLES // orders.STANDARD_ROWS)
    catalog = Catalog(tables)
    timings: dict[str, Timings] = {}
    with Workspace() as workspace, ExitStack() as stack:
        gc.disable()  # Its pauses over millions of columns would count as Weir's time.
        stack.callback(gc.enable)
        catalog.add_to(workspace)
        queries = catalog.queries(QUERIES_OF_EACH_KIND)
        for database, url in databases.items():
            with mirrored(settings, workspace, url) as install:
                with served(install) as client:
                    timings[database] = time_weir(client, queries)
                if not url:
                    some = queries[: len(queries) * SCANS_OF_EACH_KIND // QUERIES_OF_EACH_KIND]
                    scan = time_scan(install, some)
    print_figures(tables, timings | {"LIKE scan": scan})
