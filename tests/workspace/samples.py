"""Invented tables, for a workspace that someone will look around in."""

from .workspace import Workspace


def add_samples(workspace: Workspace) -> None:
    workspace.add_schema("main.default")
    workspace.add_table(
        "main.sales.customers",
        "customer_id BIGINT, name STRING, country STRING COMMENT 'ISO 3166 code', joined DATE",
        [
            (1, "Alder Bakery", "GB", "2024-02-11"),
            (2, "Birch Cycles", "NL", "2024-06-30"),
            (3, "Cedar Books", "CA", "2025-01-08"),
        ],
        primary_key=["customer_id"],
        comment="One row for each customer account.",
        tags={"domain": "sales"},
    )
    workspace.add_table(
        "main.sales.invoices",
        "invoice_id BIGINT, customer_id BIGINT, total DECIMAL(10,2), issued_at TIMESTAMP",
        [
            (1001, 1, "120.50", "2025-03-01 09:15:00"),
            (1002, 3, "48.00", "2025-03-02 14:40:00"),
            (1003, 1, "310.25", "2025-03-05 11:05:00"),
        ],
        primary_key=["invoice_id"],
        comment="Invoices as issued, with tax.",
        tags={"domain": "sales"},
    )
    workspace.add_table(
        "main.operations.river_levels",
        "station STRING, measured_at TIMESTAMP, level DOUBLE COMMENT 'Metres above the datum'",
        [("Upper Mill", "2025-03-01 06:00:00", 1.42), ("Town Lock", "2025-03-01 06:00:00", 0.87)],
        comment="Gauge readings along the river.",
    )
