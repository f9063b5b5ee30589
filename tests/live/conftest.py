"""A scratch schema in a real workspace, which `./dev test live` names in WEIR_LIVE_* variables."""

import json
import os
import uuid

import pytest
from databricks.sdk import WorkspaceClient
from databricks.sdk.config import Config

SECRET_FIELDS = ("host", "token", "client_id", "client_secret", "warehouse_id")
NETWORK_VARIABLES = ("SSL_CERT_FILE", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY")


class Scratch:
    """The schema, reached with the official SDK so that Weir does not check its own work."""

    def __init__(self, fields, catalog):
        self.fields = fields
        self.catalog = catalog
        self.schema = f"weir_live_{uuid.uuid4().hex[:12]}"
        self.client = WorkspaceClient(config=Config(**fields))

    def full_name(self, table):
        return f"{self.catalog}.{self.schema}.{table}"

    def sql(self, statement):
        """The rows, as lists of texts."""
        answer = self.client.statement_execution.execute_statement(
            statement,
            self.fields["warehouse_id"],
            catalog=self.catalog,
            wait_timeout="50s",
        )
        assert answer.status.state.value == "SUCCEEDED", answer.status
        return (answer.result and answer.result.data_array) or []

    def rows(self, table, columns):
        return self.sql(f"SELECT {columns} FROM {self.schema}.{table} ORDER BY 1")

    def remove(self):
        for item in list(self.client.external_metadata.list_external_metadata()):
            if self.schema in item.name:
                self.client.external_metadata.delete_external_metadata(item.name)
        self.sql(f"DROP SCHEMA IF EXISTS {self.schema} CASCADE")


@pytest.fixture(scope="session")
def scratch():
    given = {name: os.environ.get(f"WEIR_LIVE_{name.upper()}") for name in SECRET_FIELDS}
    catalog = os.environ.get("WEIR_LIVE_CATALOG")
    if not given["host"]:
        pytest.skip("set DATABRICKS_HOST and its credentials to test against a real workspace")
    if not given["warehouse_id"] or not catalog:
        pytest.fail("set DATABRICKS_WAREHOUSE_ID, and DATABRICKS_CATALOG to a catalog to work in")
    schema = Scratch({name: value for name, value in given.items() if value}, catalog)
    yield schema
    schema.remove()


@pytest.fixture
def define(weir, scratch):
    """Saves a pipeline into a table of the scratch schema, and returns the pipeline's name."""
    weir.env |= {name: os.environ[name] for name in NETWORK_VARIABLES if name in os.environ}
    for field, value in scratch.fields.items():
        weir.ok("secret", "set", "live", f"{field}=@-", stdin=value)

    def save(table, **more):
        name = f"{scratch.schema}_{table}"  # Lineage objects are named across the metastore.
        database = {
            "useDatabricks": True,
            "credentialsSecret": "live",
            "dbName": scratch.catalog,
            "schema": scratch.schema,
            "table": table,
        }
        definition = {"name": name, "destination": {"database": database}} | more
        weir.ok("pipeline", "apply", "-", stdin=json.dumps(definition))
        return name

    return save
