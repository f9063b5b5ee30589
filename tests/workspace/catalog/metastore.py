"""The tree of catalogs, schemas and what they hold."""

from collections.abc import Iterator, Sequence

from ..clock import Clock
from ..errors import ApiError, SqlError, invalid
from ..identities import EVERYONE, Identity
from .events import ACCESS_TABLES, AuditEvent, Consumer, LineageEvent
from .objects import (
    Catalog,
    ExternalLocation,
    ExternalMetadata,
    Function,
    Model,
    Schema,
    Securable,
    Table,
    Volume,
    stored_name,
)
from .privileges import require_use
from .types import Column

DEFAULT_CATALOG = "main"
INFORMATION_SCHEMA = "information_schema"
_LEVELS = {
    Catalog: [Catalog],
    Schema: [Catalog, Schema],
    Table: [Catalog, Schema, Table],
    Volume: [Catalog, Schema, Volume],
    Function: [Catalog, Schema, Function],
    Model: [Catalog, Schema, Model],
}
_NOT_FOUND = {
    Catalog: ("NO_SUCH_CATALOG_EXCEPTION", "catalog", "42704"),
    Schema: ("SCHEMA_NOT_FOUND", "schema", "42704"),
    Table: ("TABLE_OR_VIEW_NOT_FOUND", "table or view", "42P01"),
    Volume: ("UC_VOLUME_NOT_FOUND", "volume", "42704"),
    Function: ("ROUTINE_NOT_FOUND", "routine", "42883"),
    Model: ("ROUTINE_NOT_FOUND", "model", "42883"),
}
_EXISTS = {
    Catalog: ("CATALOG_ALREADY_EXISTS", "42P04"),
    Schema: ("SCHEMA_ALREADY_EXISTS", "42P06"),
    Table: ("TABLE_OR_VIEW_ALREADY_EXISTS", "42P07"),
    Volume: ("VOLUME_ALREADY_EXISTS", "42710"),
    Function: ("ROUTINE_ALREADY_EXISTS", "42723"),
    Model: ("ROUTINE_ALREADY_EXISTS", "42723"),
    ExternalLocation: ("EXTERNAL_LOCATION_ALREADY_EXISTS", "42710"),
}


class Metastore:
    def __init__(self, clock: Clock, owner: str):
        self.clock = clock
        self.root = Securable(name="test_metastore", owner=owner)
        self.catalogs: dict[str, Catalog] = {}
        self.external: dict[str, ExternalMetadata] = {}
        self.external_locations: dict[str, ExternalLocation] = {}
        system = Catalog(name="system", owner="System user", catalog_type="SYSTEM_CATALOG")
        self.add(system).grants[EVERYONE] = {"USE CATALOG"}
        self.audit_events: list[AuditEvent] = []
        self.lineage_events: list[LineageEvent] = []
        self.consumers: dict[tuple[str, str], Consumer] = {}  # By type and id.
        access = self.add(Schema(name="access", parent=system, owner=system.owner))
        for name, kinds in ACCESS_TABLES.items():
            columns = [Column(*each) for each in kinds.items()]
            self.add(Table(name=name, parent=access, owner=system.owner, columns=columns))

    def children(self, parent: Securable | None, kind: type) -> dict:
        return getattr(parent or self, f"{kind.kind.lower().replace(' ', '_')}s")

    def add[T: Securable](self, new: T) -> T:
        new.name = stored_name(new.name)
        siblings = self.children(new.parent, type(new))
        # Functions and models share their names.
        rivals = {Function: Model, Model: Function}.get(type(new), type(new))
        if new.name in siblings or new.name in self.children(new.parent, rivals):
            error_class, sql_state = _EXISTS[type(new)]
            raise SqlError(error_class, f"{new.kind} '{new.full_name}' already exists.", sql_state)
        new.created_at, new.created_by = self.clock.millis(), new.owner
        new.touch(new.created_at, new.owner)
        siblings[new.name] = new
        if isinstance(new, Catalog):
            views = Schema(name=INFORMATION_SCHEMA, parent=new, owner="System user")
            self.add(views).grants[EVERYONE] = {"USE SCHEMA", "SELECT"}
        return new

    def remove(self, old: Securable) -> None:
        del self.children(old.parent, type(old))[old.name]
        old.dropped = True
        if isinstance(old, Table) and old.primary_key:
            for table in self.tables():
                table.foreign_keys = [key for key in table.foreign_keys if key.parent is not old]

    def audit(
        self, action: str, name: str, user: str, status: int = 200, metastore_id: str | None = None
    ) -> None:
        """Records an attempt on the object of that full name."""
        key = "full_name_arg" if "." in name else "name_arg"
        parameters = {"volume_full_name" if action.endswith("Volume") else key: name}
        parameters["metastore_id"] = metastore_id or self.root.id
        self.audit_events.append(AuditEvent(self.clock.millis(), action, parameters, user, status))

    def find[T](self, kind: type[T], name: str | Sequence[str], who: Identity | None = None) -> T:
        """With `who`, each level above the object must be usable before it shows what it holds."""
        parts = [part.lower() for part in (name.split(".") if isinstance(name, str) else name)]
        levels = _LEVELS[kind]
        if len(parts) != len(levels):
            raise invalid(f"'{'.'.join(parts)}' is not the full name of a {kind.kind.lower()}.")
        found = None
        for depth, level in enumerate(levels):
            if who and found:
                require_use(who, found)
            found = self.children(found, level).get(parts[depth])
            if not found:
                error = missing(level, parts[: depth + 1])
                if (kind, level) == (Table, Schema):  # SQL blames the table for its schema.
                    error.in_sql = missing(Table, parts).in_sql
                raise error
        return found

    def find_external(self, name: str) -> ExternalMetadata:
        if found := self.external.get(name.lower()):
            return found
        message = f"External Metadata '{name.lower()}' does not exist."
        raise ApiError(404, "RESOURCE_DOES_NOT_EXIST", message)

    def covers(self, path: str) -> bool:
        """Whether an external location is the path, or a folder above it."""
        folders = (each.url.rstrip("/") + "/" for each in self.external_locations.values())
        return f"{path}/".startswith(tuple(folders))

    def schemas(self) -> Iterator[Schema]:
        for catalog in self.catalogs.values():
            yield from catalog.schemas.values()

    def tables(self) -> Iterator[Table]:
        for schema in self.schemas():
            yield from schema.tables.values()


def missing(kind: type, parts: Sequence[str]) -> ApiError:
    error_class, noun, sql_state = _NOT_FOUND[kind]
    quoted = ".".join(f"`{part}`" for part in parts)
    in_sql = SqlError(error_class, f"The {noun} {quoted} cannot be found.", sql_state)
    code = f"{'RESOURCE' if kind in (Volume, Model) else kind.kind.upper()}_DOES_NOT_EXIST"
    return ApiError(404, code, f"{kind.kind} '{'.'.join(parts)}' does not exist.", in_sql)
