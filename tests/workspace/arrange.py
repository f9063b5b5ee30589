"""The part of the Python API that fills a workspace. It needs no privileges and logs nothing."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

from .catalog import delta, storage, volumes
from .catalog.events import Consumer
from .catalog.objects import (
    Catalog,
    ExternalLocation,
    ExternalMetadata,
    File,
    ForeignKey,
    Function,
    Model,
    PrimaryKey,
    Schema,
    Securable,
    Table,
    Volume,
)
from .catalog.privileges import applicable
from .catalog.tags import set_tags
from .catalog.types import Column
from .compute.warehouse import PERMISSIONS, Warehouse
from .identities import Identity, principal_name
from .sql.columns import parse_columns
from .state import State

Principal = Identity | str  # A string may also name a group.
Columns = str | Sequence[Column]
Target = Securable | Warehouse | str


class Arrange:
    _state: State

    def add_user(self, name: str, *, groups: Iterable[str] = (), admin: bool = False) -> Identity:
        with self._locked() as state:
            state.people.append(state.identities.add_user(name, groups, admin))
            return state.people[-1]

    def add_service_principal(
        self, name: str = "loader", *, groups: Iterable[str] = (), entra: bool = False
    ) -> Identity:
        with self._locked() as state:
            state.people.append(state.identities.add_service_principal(name, groups, entra))
            return state.people[-1]

    def revoke_tokens(self, identity: Identity) -> None:
        """Its client secret stays valid."""
        with self._locked() as state:
            state.identities.revoke_tokens(identity)

    def add_warehouse(
        self, name: str, *, running: bool = True, start_seconds: float | None = None
    ) -> Warehouse:
        with self._locked() as state:
            warehouse = Warehouse(name, state.clock, state.statements.advance, start_seconds)
            if not running:
                warehouse.stop()
            state.warehouses[warehouse.id] = warehouse
            return warehouse

    def add_catalog(self, name: str, *, owner: Principal | None = None, **fields) -> Catalog:
        return self._add(Catalog, name, owner, fields)

    def add_schema(self, name: str, *, owner: Principal | None = None, **fields) -> Schema:
        return self._add(Schema, name, owner, fields)

    def add_volume(self, name: str, *, owner: Principal | None = None, **fields) -> Volume:
        return self._add(Volume, name, owner, fields)

    def add_function(
        self, name: str, parameters: str = "", *, owner: Principal | None = None, **fields
    ) -> Function:
        """`parameters` is SQL, as a table's columns are. No query can call it."""
        fields["parameters"] = parse_columns(parameters) if parameters else []
        return self._add(Function, name, owner, fields)

    def add_model(self, name: str, *, owner: Principal | None = None, **fields) -> Model:
        return self._add(Model, name, owner, fields)

    def add_consumer(self, kind: str, name: str, owner: Principal, **fields) -> Consumer:
        """A JOB, PIPELINE, DASHBOARD_V3 or other entity, for `record_lineage` to name."""
        with self._locked() as state:
            known = state.metastore.consumers
            new = Consumer(kind, str(1001 + len(known)), name, principal_name(owner), **fields)
            known[kind, new.id] = new
            return new

    def add_table(
        self,
        name: str,
        columns: str,
        rows: Iterable[Sequence] = (),
        *,
        owner: Principal | None = None,
        primary_key: Sequence[str] = (),
        partition_by: Sequence[str] = (),
        **fields,
    ) -> Table:
        """`columns` is SQL, such as "id BIGINT NOT NULL, note STRING COMMENT 'Free text'"."""
        fields["columns"] = parse_columns(columns)
        if primary_key:
            fields["primary_key"] = PrimaryKey(f"{name.rpartition('.')[2]}_pk", list(primary_key))
        with self._locked() as state:
            table = self._add(Table, name, owner, fields)
            for index, column in enumerate(partition_by):
                table.column(column).partition_index = index
            if rows := list(rows):
                with state.engine.database.transaction():
                    state.engine.database.append(table, rows)
            return table

    def add_view(self, name: str, columns: str, definition: str, **fields) -> Table:
        """Its definition is only text: no query can read it."""
        fields = {"table_type": "VIEW", "format": None, "view_definition": definition} | fields
        return self.add_table(name, columns, **fields)

    def add_tables(
        self,
        names: Iterable[str],
        columns: Columns | Callable[[str], Columns],
        *,
        owner: Principal | None = None,
        **fields,
    ) -> list[Table]:
        """Quick, for many. Each table gets its own copy of the columns, which are not checked."""
        parse = functools.cache(parse_columns)
        tables = []
        for name in names:
            given = columns(name) if callable(columns) else columns
            given = parse(given) if isinstance(given, str) else given
            table = self._add(Table, name, owner, fields | {"columns": []})
            table.columns = [
                Column(each.name, each.type, each.nullable, each.comment, dict(each.tags))
                for each in given
            ]
            tables.append(table)
        return tables

    columns = staticmethod(parse_columns)

    def add_foreign_key(
        self,
        table: Table | str,
        columns: Sequence[str],
        parent: Table | str,
        parent_columns: Sequence[str],
        name: str | None = None,
    ) -> ForeignKey:
        with self._locked():
            child = self._resolve(table)
            name = name or f"{child.name}_{'_'.join(columns)}_fk"
            while any(key.name == name for key in child.foreign_keys):
                name += "_"
            key = ForeignKey(name, list(columns), self._resolve(parent), list(parent_columns))
            child.foreign_keys.append(key)
            return key

    def add_file(self, path: str, data: bytes) -> None:
        """In a volume, or at an s3:// URL in an external location."""
        with self._locked() as state:
            if storage.is_external(path):
                storage.locate(state.metastore, path).files[path] = File(data, state.clock.millis())
                return
            volume, path = volumes.locate(state.metastore, path)
            volumes.write_file(volume, path, File(data, state.clock.millis()))

    def add_external_metadata(
        self, name: str, *, owner: Principal | None = None, entity_type: str = "job", **fields
    ) -> ExternalMetadata:
        with self._locked() as state:
            fields |= {"owner": principal_name(owner or state.admin), "entity_type": entity_type}
            return state.lineage.add_object(ExternalMetadata(name=name, **fields))

    def add_external_location(
        self, name: str, url: str, *, owner: Principal | None = None
    ) -> ExternalLocation:
        with self._locked() as state:
            owner = principal_name(owner or state.admin)
            return state.metastore.add(ExternalLocation(name=name, owner=owner, url=url))

    def grant(self, principal: Principal, privileges: str, on: Target) -> None:
        """`privileges` is a list with commas. `on` is an object, or the full name of one."""
        with self._locked():
            held, named = self._privileges(principal, privileges, on)
            held |= named

    def revoke(self, principal: Principal, privileges: str, on: Target) -> None:
        with self._locked():
            held, named = self._privileges(principal, privileges, on)
            held -= named

    def set_owner(self, of: Securable | str, owner: Principal) -> None:
        with self._locked():
            self._resolve(of).owner = principal_name(owner)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[State]:
        with self._state.lock:
            self._state.statements.advance()
            yield self._state

    def _add(self, kind: type, name: str, owner: Principal | None, fields: dict):
        """A missing catalog or schema above it is made too, and belongs to the admin."""
        with self._locked() as state:
            *above, last = name.split(".")
            levels = {Catalog: [], Schema: [Catalog]}.get(kind, [Catalog, Schema])
            parent = None
            for level, part in zip(levels, above, strict=True):
                found = state.metastore.children(parent, level).get(part.lower())
                parent = found or state.metastore.add(
                    level(name=part, parent=parent, owner=state.admin.name)
                )
            tags = fields.pop("tags", {})
            new = kind(
                name=last, parent=parent, owner=principal_name(owner or state.admin), **fields
            )
            new.properties = dict(new.properties)
            set_tags(new, None, tags)
            if kind is Table:
                delta.prepare_new(new)
            return state.metastore.add(new)

    def _resolve(self, target: Target) -> Securable | Warehouse:
        if not isinstance(target, str):
            return target
        metastore, parts = self._state.metastore, target.lower().split(".")
        kind = {1: Catalog, 2: Schema}.get(len(parts), Table)
        for other in (Model, Function, Volume) if kind is Table else ():
            if parts[-1] in metastore.children(metastore.find(Schema, parts[:-1]), other):
                kind = other
        return metastore.find(kind, parts)

    def _privileges(self, principal: Principal, privileges: str, on: Target) -> tuple[set, set]:
        target = self._resolve(on)
        named = {privilege.strip() for privilege in privileges.split(",")}
        if isinstance(target, Securable):
            named = {applicable(privilege, target) for privilege in named}
        elif not named <= PERMISSIONS:
            raise ValueError(f"a warehouse's permissions are {sorted(PERMISSIONS)}")
        return target.grants.setdefault(principal_name(principal), set()), named
