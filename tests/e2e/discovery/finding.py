"""The steps that most tests of discovery take."""

import json


def add_shop(ws):
    ws.add_table(
        "main.sales.customers",
        "id BIGINT NOT NULL, emailAddress STRING COMMENT 'Where receipts go'",
        primary_key=["id"],
        tags={"tier": "gold"},
    )
    ws.add_table(
        "main.sales.orders",
        "id BIGINT NOT NULL, buyer BIGINT, total DECIMAL(12,2)",
        primary_key=["id"],
        comment="One row for each purchase in the Café",
    )
    ws.add_foreign_key("main.sales.orders", ["buyer"], "main.sales.customers", ["id"])
    ws.add_table("main.hr.salaries", "employee STRING, amount INT")


def set_secret(weir, ws, name="dbx", **fields):
    fields = {"host": ws.url, "warehouse": ws.warehouse.id, "token": ws.token} | fields
    weir.ok("secret", "set", name, *(f"{key}={value}" for key, value in fields.items()))


def save_pipeline(weir, name, columns=("id",), table=None, database=None, **rest):
    """With `table`, it loads into Databricks, and otherwise into the built-in store."""
    destination = {"objectStore": {"prefixKey": name, "fileFormat": "iceberg"}}
    if table:
        target = dict(zip(("dbName", "schema", "table"), table.split("."), strict=True))
        target |= {"useDatabricks": True, "credentialsSecret": "dbx"} | (database or {})
        destination = {"database": target}
    fields = [{"name": column, "type": "string"} for column in columns]
    source = {"schemaProperties": {"fields": fields}}
    definition = {"name": name, "source": source, "destination": destination} | rest
    weir.ok("pipeline", "apply", weir.write("pipeline.json", json.dumps(definition)))


def find(weir, query, *flags, **options):
    """In the order that REST and MCP have by default."""
    return weir.ok("find", query, "--unity-catalog", "--order", "kind", *flags, **options)


def names(reply):
    return [hit["name"] for hit in reply["results"]]
