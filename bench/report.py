"""Prints figures as Markdown tables, ready for the docs."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

PEER_PACKAGES = ("duckdb", "pyiceberg", "pyarrow")


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    peers = ", ".join(f"{name} {version(name)}" for name in PEER_PACKAGES)
    return (
        f"{os.process_cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{memory:.0f} GiB, Linux {platform.release()}, "
        f"load average {os.getloadavg()[0]:.1f} at the start\nPeers: {peers}"
    )


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    print(f"\n{title}\n")
    for row in (header, ["-" * width for width in widths], *rows):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |", flush=True)


def at_least(what: str, value: float, target: float, unit: str) -> list[str]:
    return [what, f"{value:.2f}{unit}", f"at least {target:g}{unit}", _verdict(value >= target)]


def at_most(what: str, value: float, target: float, unit: str) -> list[str]:
    return [what, f"{value:.2f}{unit}", f"at most {target:g}{unit}", _verdict(value <= target)]


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"
