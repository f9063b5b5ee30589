import base64
import itertools

import pytest

from tests.workspace import Workspace


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, weir):
    if request.param == "postgres":
        weir.env["WEIR_DATABASE_URL"] = request.getfixturevalue("database_url")


@pytest.fixture
def ws(weir):
    """A workspace with one table, and the secret `dbx` for it."""
    with Workspace() as workspace:
        workspace.add_table("main.sales.invoices", "id BIGINT, total DOUBLE")
        fields = {"host": workspace.url, "token": workspace.token}
        fields["warehouse"] = workspace.warehouse.id
        weir.ok("secret", "set", "dbx", *(f"{name}={value}" for name, value in fields.items()))
        yield workspace


@pytest.fixture
def load(weir):
    """Loads one id into `orders`."""

    def run(number, *flags):
        return weir.ok("load", weir.write("orders.csv", f"id\n{number}\n"), *flags)

    return run


@pytest.fixture
def machines(weir, serve, bucket):
    """Gives a function that starts servers on a database."""
    weir.env |= bucket.s3.env | {"WEIR_STORE": bucket.url, "WEIR_LEASE_SECONDS": "2"}
    weir.env["WEIR_MASTER_KEY"] = base64.b64encode(b"k" * 32).decode()
    homes = (weir.folder / f"machine-{number}" for number in itertools.count())

    def start(url, count=1, **env):
        weir.env["WEIR_DATABASE_URL"] = url
        return [serve(WEIR_HOME=next(homes), **env) for _ in range(count)]

    return start
