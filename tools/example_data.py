"""Writes examples/orders.csv, whose orders are invented. Usage: python -m tools.example_data"""

import csv
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "examples/orders.csv"
ORDERS = 200

CUSTOMERS = (
    ("Amara Nwosu", "GB"),
    ("Björn Åkesson", "SE"),
    ("Chloé Lefèvre", "FR"),
    ("Dana Whitfield", "US"),
    ("Hana Morita", "JP"),
    ("Inés Muñoz", "ES"),
    ("João Araújo", "BR"),
    ("Jürgen Weiß", "DE"),
    ("Lena Hartmann", "DE"),
    ("Łucja Wróbel", "PL"),
    ("Marcus Bell", "US"),
    ("Niamh O'Rourke", "GB"),
    ("Ravi Menon", "IN"),
    ("Tess Calloway", "US"),
)
STATUS_WEIGHTS = {"delivered": 12, "shipped": 4, "pending": 2, "cancelled": 1, "returned": 1}
PRICES_IN_CENTS = (450, 899, 1250, 1999, 3495, 5900, 12999)
NOTES = (
    "Second floor, blue door",
    "Weekdays only",
    'Write "Happy birthday" on the card',
    "Hand it to the café next door",
)


def orders() -> Iterator[dict[str, object]]:
    rng = random.Random(7)
    placed = datetime(2025, 1, 6, 9)
    for order_id in range(1001, 1001 + ORDERS):
        placed += timedelta(seconds=rng.randrange(600, 72_000))
        customer, country = rng.choice(CUSTOMERS)
        (status,) = rng.choices(list(STATUS_WEIGHTS), list(STATUS_WEIGHTS.values()))
        shipped = placed.date() + timedelta(days=rng.randint(1, 4))
        quantity = rng.choice((1, 1, 1, 2, 2, 3, 5))
        yield {
            "order_id": order_id,
            "customer": customer,
            "order_ts": placed,
            "ship_date": None if status in ("pending", "cancelled") else shipped,
            "status": status,
            "country": country,
            "quantity": quantity,
            "amount": f"{quantity * rng.choice(PRICES_IN_CENTS) / 100:.2f}",
            "gift": "true" if rng.random() < 0.15 else "false",
            "note": rng.choice(NOTES) if rng.random() < 0.25 else None,
        }


def main() -> None:
    rows = list(orders())
    with TARGET.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
