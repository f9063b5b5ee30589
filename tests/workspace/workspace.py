"""The Python API: starting a workspace, disturbing it and looking inside."""

import tempfile
from pathlib import Path

from .catalog.lineage import Relationship
from .catalog.objects import Catalog, ExternalMetadata, Schema, Securable, Table, Volume
from .compute.statement import Statement
from .compute.statements import StatementTrap
from .edits import Edits
from .gateway import Gateway
from .identities import Identity
from .settings import Settings
from .state import State
from .trap import matches
from .web.faults import request_matches
from .web.messages import Request
from .web.server import Server


class Workspace(Edits):
    """Serves from construction until `close`. Other keyword arguments are Settings."""

    def __init__(self, *, tls: bool = False, port: int = 0, **settings):
        state = self._state = State(Settings(**settings))
        self._gateway = Gateway(state)
        self._statements_cleared = 0
        self.settings, self.clock, self.faults = state.settings, state.clock, self._gateway.faults
        self.admin, self.token = state.admin, state.admin.token
        self.metastore = state.metastore.root
        self.warehouse = self.add_warehouse("Starter Warehouse")
        self.ca_file: Path | None = None
        self._folder = context = None
        if tls:
            from .web.tls import make_context  # Slow to import, and seldom needed.

            self._folder = tempfile.TemporaryDirectory(prefix="workspace-")
            context, self.ca_file = make_context(Path(self._folder.name))
        self._server = Server(self._gateway, port, context)
        self.url = self._server.url

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *_) -> None:
        self.close()

    def close(self) -> None:
        """Raises if the workspace met a bug of its own, which a client saw only as a failure."""
        if self._gateway.closed:
            return
        with self._locked() as state:
            self._gateway.closed = True
            state.statements.close()
            state.engine.database.close()
        self._server.stop()
        self.faults.clear()
        if self._folder:
            self._folder.cleanup()
        if state.crashes:
            raise ExceptionGroup("the test workspace has a bug", state.crashes)

    def add_fixture_catalog(self, warehouse: str | Path, **options):
        """Serves an Iceberg REST catalog at the root. See FixtureCatalog for the options."""
        from .iceberg.fixture import FixtureCatalog  # PyIceberg is slow to import.

        with self._locked() as state:
            return FixtureCatalog(state, self._gateway, self.url, warehouse, **options)

    def add_databricks_catalog(self, **options):
        """Serves Unity Catalog's Iceberg REST endpoint. See DatabricksCatalog for the options."""
        from .iceberg.databricks import DatabricksCatalog

        with self._locked() as state:
            return DatabricksCatalog(state, self._gateway, self.url, **options)

    def hold(
        self, pattern: str, *, times: int | None = 1, skip: int = 0, cancellable: bool = True
    ) -> StatementTrap:
        """Keeps matching statements RUNNING, with no effect, until the hold is released."""
        with self._locked() as state:
            return state.statements.trap(pattern, times, skip, cancellable)

    def fail(
        self,
        pattern: str,
        message: str = "Injected failure.",
        *,
        error_code: str = "BAD_REQUEST",
        times: int | None = 1,
        skip: int = 0,
    ) -> StatementTrap:
        """Ends matching statements as FAILED, without running them."""
        with self._locked() as state:
            return state.statements.trap(pattern, times, skip, failure=(error_code, message))

    def sql(self, text: str, *, user: Identity | None = None) -> list[dict]:
        """Runs a statement outside the logs, as the admin by default. Raises SqlError."""
        with self._locked() as state:
            return state.engine.run(text, user or self.admin).table.to_pylist()

    def rows(self, table: str) -> list[dict]:
        """Sorted by the columns from left to right. A VARIANT is JSON text."""
        with self._locked() as state, state.engine.database.transaction():
            storage = state.engine.database.name_of(self.table(table))
            result = state.engine.database.query(f"SELECT * FROM {storage} ORDER BY ALL")
            return result.table.to_pylist()

    def catalog(self, name: str) -> Catalog:
        return self._find(Catalog, name)

    def schema(self, name: str) -> Schema:
        return self._find(Schema, name)

    def table(self, name: str) -> Table:
        return self._find(Table, name)

    def volume(self, name: str) -> Volume:
        return self._find(Volume, name)

    def tables(self) -> list[str]:
        """Without those of the system catalog."""
        with self._locked() as state:
            names = (table.full_name for table in state.metastore.tables())
            return sorted(name for name in names if not name.startswith("system."))

    def objects(self, kind: str) -> list[Securable]:
        """Each "catalog", "schema", "table", "volume" and so on, outside the system catalog."""
        with self._locked() as state:
            found = [each for each in state.metastore.catalogs.values() if each.name != "system"]
            if kind != "catalog":
                found = [schema for catalog in found for schema in catalog.schemas.values()]
            if kind not in ("catalog", "schema"):
                found = [each for schema in found for each in getattr(schema, f"{kind}s").values()]
            return found

    def files(self) -> dict[str, bytes]:
        """Every file in every volume, by path."""
        with self._locked() as state:
            return {
                path: file.data
                for schema in state.metastore.schemas()
                for volume in schema.volumes.values()
                for path, file in volume.files.items()
            }

    def external_metadata(self) -> dict[str, ExternalMetadata]:
        with self._locked() as state:
            return dict(state.lineage.objects)

    def lineage(self) -> dict[tuple[str, str], Relationship]:
        """By the names of the source and the target."""
        with self._locked() as state:
            edges = state.lineage.relationships
            return {(edge.source.name, edge.target.name): edge for edge in edges}

    def requests(
        self, method: str | None = None, path: str | None = None, statement: str | None = None
    ) -> list[Request]:
        with self._locked():
            log = self._gateway.log
            return [each for each in log if request_matches(each, method, path, statement)]

    def count(self, method: str | None = None, path: str | None = None) -> int:
        return len(self.requests(method, path))

    def statements(self, pattern: str | None = None) -> list[Statement]:
        with self._locked() as state:
            log = list(state.statements.by_id.values())[self._statements_cleared :]
            return [each for each in log if matches(pattern, each.text)]

    @property
    def peak_concurrency(self) -> int:
        """The most requests that were being served at once."""
        return self._gateway.peak_concurrency

    def clear_log(self) -> None:
        """Restarts the logs and counters. The query history is kept."""
        with self._locked() as state:
            self._gateway.log.clear()
            self._gateway.peak_concurrency = 0
            self._statements_cleared = len(state.statements.by_id)

    def _find(self, kind: type, name: str):
        with self._locked() as state:
            return state.metastore.find(kind, name)
