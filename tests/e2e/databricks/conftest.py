"""A workspace, a service principal with the documented grants, and a pipeline that uses them."""

import pytest

from tests.workspace import Workspace

pytest.register_assert_rewrite("tests.e2e.databricks.orders")

from tests.e2e.databricks.orders import Orders, set_secret  # noqa: E402


@pytest.fixture
def weir(weir):
    weir.env["WEIR_RETRY_SECONDS"] = "0"
    return weir


@pytest.fixture
def ws():
    with Workspace() as workspace:
        workspace.add_catalog("main")
        yield workspace


@pytest.fixture
def stranger(weir, ws):
    """The identity in the secret `dbx`, which may use the warehouse and nothing else."""
    principal = ws.add_service_principal()
    ws.grant(principal, "CAN_USE", ws.warehouse)
    set_secret(weir, ws, clientId=principal.client_id, clientSecret=principal.client_secret)
    return principal


@pytest.fixture
def loader(ws, stranger):
    """The same identity, able to create a schema and to publish lineage."""
    ws.grant(stranger, "USE CATALOG, CREATE SCHEMA", "main")
    ws.grant(stranger, "CREATE EXTERNAL METADATA", ws.metastore)
    return stranger


@pytest.fixture
def orders(weir, ws, loader):
    """Not saved yet."""
    return Orders(weir, ws)


@pytest.fixture
def shared(ws, loader, orders):
    """The table and its volume exist and belong to the admin, who has granted their use."""
    ws.add_table(orders.name, "id BIGINT, note STRING")
    ws.add_volume("main.sales.weir_staging")
    ws.grant(loader, "USE SCHEMA, SELECT, MODIFY, READ VOLUME, WRITE VOLUME", "main.sales")
    return orders
