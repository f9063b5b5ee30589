"""The orders file's columns, with the types that Weir and every peer are given."""

COLUMNS = {
    "order_id": "bigint",
    "customer_id": "bigint",
    "order_ts": "timestamp",
    "ship_date": "date",
    "status": "string",
    "country": "string",
    "sku": "string",
    "quantity": "int",
    "amount": "decimal(12,2)",
    "email": "string",
    "ship_address": "string",
    "note": "string",
}
