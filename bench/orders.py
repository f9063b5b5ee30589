"""Generates the benchmarks' CSV file of invented orders.

Published figures depend on its exact bytes, and so on the order in which numbers are drawn.
"""

import random
import shutil
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from bench.columns import COLUMNS
from bench.harness import BenchmarkError

STANDARD_ROWS = 3_400_000
STANDARD_BYTES = 485_705_209

CUSTOMERS = 500_000
PRODUCTS = 20_000

# fmt: off
GIVEN_NAMES = (
    "james", "mary", "robert", "patricia", "john", "jennifer", "michael", "linda", "david", "elena",
    "wei", "aisha", "carlos", "yuki", "olga", "priya", "noah", "emma", "liam", "sofia",
)
FAMILY_NAMES = (
    "smith", "johnson", "garcia", "mueller", "chen", "patel", "kim", "nguyen", "rossi", "silva",
    "brown", "tanaka", "ivanov", "khan", "lopez", "novak", "dubois", "okafor", "larsen", "cohen",
)
DOMAINS = ("example.com", "example.org", "mail.example", "corp.example")
STREETS = (
    "Main", "Oak", "Maple", "Cedar", "Elm", "Lake", "Hill", "Park",
    "Pine", "River", "Station", "Church", "Mill", "High", "King", "Queen",
)
CITIES = (
    "Springfield", "Berlin", "London", "São Paulo", "Zürich", "Austin",
    "Osaka", "Lyon", "Pune", "Toronto", "Kraków", "Madrid",
)
NOTES = (
    "leave at door", "gift wrap, no receipt", 'ring twice, ask for "Sam"',
    "call before delivery", "fragile",
)
COUNTRY_WEIGHTS = {
    "US": 8, "DE": 3, "GB": 3, "FR": 1, "JP": 1, "BR": 1, "IN": 1, "CA": 1,
    "AU": 1, "ES": 1, "IT": 1, "NL": 1, "SE": 1, "MX": 1, "PL": 1,
}
STATUS_WEIGHTS = {
    "delivered": 12, "shipped": 3, "paid": 2, "pending": 1, "cancelled": 1, "returned": 1,
}
# fmt: on
COUNTRIES = [country for country, weight in COUNTRY_WEIGHTS.items() for _ in range(weight)]
STATUSES = [status for status, weight in STATUS_WEIGHTS.items() for _ in range(weight)]
SENT = ("delivered", "shipped", "returned")


def _cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "," in text else text


def _cycle(words: Sequence[str], index: int) -> str:
    return words[index % len(words)]


@cache
def _contact(customer: int) -> str:
    """The customer's email and address cells."""
    family_name = _cycle(FAMILY_NAMES, customer // len(GIVEN_NAMES))
    email = f"{_cycle(GIVEN_NAMES, customer)}.{family_name}{customer}@{_cycle(DOMAINS, customer)}"
    house, postcode = 1 + 31 * customer % 9_000, 10_000 + 7 * customer % 90_000
    address = f"{house} {_cycle(STREETS, customer)} St, {_cycle(CITIES, customer)} {postcode}"
    return f"{email if customer % 33 else ''},{_cell(address)}"


def lines(rows: int) -> Iterator[str]:
    rng = random.Random(42)

    def below(limit: int, skew: int = 1) -> int:
        """A larger skew favours small numbers."""
        return int(rng.random() ** skew * limit)

    yield ",".join(COLUMNS) + "\n"
    placed = datetime(2024, 1, 1)
    for order_id in range(1, rows + 1):
        placed += timedelta(seconds=below(30))
        customer = 1 + below(CUSTOMERS, skew=2)
        status = STATUSES[below(len(STATUSES))]
        product = below(PRODUCTS, skew=3)
        quantity = 1 + below(10, skew=3)
        shipped = placed.date() + timedelta(days=1 + below(6)) if status in SENT else ""
        note = _cell(NOTES[below(len(NOTES))]) if rng.random() < 0.2 else ""
        milliseconds = below(1000)
        price_in_cents = 199 + 7_919 * product % 25_000
        yield (
            f"{order_id},{customer},{placed}.{milliseconds:03},{shipped},{status},"
            f"{_cycle(COUNTRIES, customer)},SKU-{product:06},{quantity},"
            f"{quantity * price_in_cents / 100:.2f},{_contact(customer)},{note}\n"
        )


def cached_file(folder: Path, rows: int) -> Path:
    """The file with this many rows, generated on first use."""
    path = folder / f"orders-{rows}.csv"
    if not path.exists():
        print(f"bench: generating {path} (once)", file=sys.stderr)
        partial = path.with_suffix(".part")
        with partial.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines(rows))
        partial.rename(path)
    if rows == STANDARD_ROWS and path.stat().st_size != STANDARD_BYTES:
        raise BenchmarkError(f"{path} should have {STANDARD_BYTES:,} bytes. Remove it and retry.")
    return path


def repeat(source: Path, target: Path, times: int) -> None:
    """Writes the source's header once and its rows several times."""
    with source.open("rb") as rows, target.open("wb") as output:
        output.write(rows.readline())
        first_row = rows.tell()
        for _ in range(times):
            rows.seek(first_row)
            shutil.copyfileobj(rows, output)
