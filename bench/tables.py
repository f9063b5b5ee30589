"""What the benchmarks that change an existing table share."""

from decimal import Decimal
from pathlib import Path

import pyarrow.compute as pc
from pyiceberg.table import StaticTable

from bench import report
from bench.columns import COLUMNS
from bench.harness import BenchmarkError, Cost, Settings


def load_command(settings: Settings, source: Path) -> list[str | Path]:
    types = (f"--type={name}={kind}" for name, kind in COLUMNS.items())
    return [settings.weir, "load", source, "--pipeline", "orders", "--json", *types]


def check(metadata_location: str, rows: int, amount: Decimal) -> None:
    """Requires that PyIceberg finds these totals in the table."""
    scan = StaticTable.from_metadata(metadata_location).scan(selected_fields=("amount",))
    amounts = scan.to_arrow()["amount"]
    found = (len(amounts), pc.sum(amounts).as_py())
    if found != (rows, amount):
        raise BenchmarkError(
            f"{metadata_location} has {found[0]} rows with sum(amount) {found[1]}, "
            f"but should have {rows} with {amount}"
        )


def bytes_under(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def summarise(title: str, runs: dict[str, list[Cost]]) -> dict[str, Cost]:
    """Prints the medians and returns them."""
    medians = {name: Cost.median_of(costs) for name, costs in runs.items()}
    rows = []
    for name, cost in medians.items():
        walls = [each.wall_seconds for each in runs[name]]
        rows.append(
            [
                name,
                str(len(walls)),
                f"{cost.wall_seconds:.3f}",
                f"{min(walls):.3f} to {max(walls):.3f}",
                f"{cost.cpu_seconds:.2f}",
                f"{cost.peak_mib:.0f}",
            ]
        )
    report.table(
        f"{title} Whole-process medians; each table's totals were checked.",
        ["Case", "Runs", "Wall s", "Wall range", "CPU s", "Peak MiB"],
        rows,
    )
    return medians
