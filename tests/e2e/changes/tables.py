"""Tables whose rows change. Each is read by something other than Weir."""

import json
from collections import Counter

from tests.e2e.databricks.orders import set_secret
from tests.e2e.tables.pipelines import Pipeline

HEADER = "id,v,seq,op"
IN_ORDER = ("--key", "id", "--sequence", "seq", "--delete-when", "op = 'd'")


class Table(Pipeline):
    def changes(self, rows, *flags):
        """Applies rows of `HEADER` by their keys and sequences."""
        return self.load(rows, *IN_ORDER, *flags, header=HEADER)

    def delete(self, condition, *flags):
        return self.maintain("delete", "--where", condition, "--yes", *flags)

    def undo(self, run):
        return self.weir.ok("runs", "undo", run["runId"], "--yes")

    def refused_undo(self, run):
        return self.weir.fails("runs", "undo", run["runId"], "--yes")["error"]

    def values(self, *columns):
        return Counter(tuple(row[name] for name in columns) for row in self.records())

    def has(self, rows):
        assert self.values("id", "v") == Counter(rows)

    def versions(self):
        """(id, v, from, to) of a history, in order."""
        rows = self.values("id", "v", "_weir_valid_from", "_weir_valid_to").elements()
        return sorted(rows, key=lambda row: (row[0], row[2]))


class IcebergTable(Table):
    def __init__(self, weir, version):
        super().__init__(weir)
        self.version = version
        self.define()

    def define(self, **store):
        super().define(formatVersion=self.version, **store)

    def records(self):
        rows = self.table().scan().to_arrow().to_pylist()
        assert self.select().total() == len(rows), "Weir and PyIceberg differ"
        return rows


class DatabricksTable(Table):
    qualified = "main.sales.t"

    def __init__(self, weir, ws):
        super().__init__(weir)
        self.ws = ws
        weir.env["WEIR_RETRY_SECONDS"] = "0"
        ws.add_catalog("main")
        loader = ws.add_service_principal()
        ws.grant(loader, "CAN_USE", ws.warehouse)
        ws.grant(loader, "USE CATALOG, CREATE SCHEMA", "main")
        set_secret(weir, ws, clientId=loader.client_id, clientSecret=loader.client_secret)
        self.define()

    def define(self, **more):
        database = {"useDatabricks": True, "credentialsSecret": "dbx", "dbName": "main"}
        database |= {"schema": "sales", "table": "t"} | more
        definition = {"name": "t", "destination": {"database": database}}
        self.weir.ok("pipeline", "apply", self.weir.write("t.json", json.dumps(definition)))

    def records(self):
        return self.ws.rows(self.qualified)


def counts(run):
    return run["insertedCount"], run["updatedCount"], run["deletedCount"]
