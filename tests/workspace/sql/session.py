"""What one statement runs with."""

from dataclasses import dataclass, field

from ..catalog.metastore import INFORMATION_SCHEMA, Metastore
from ..catalog.objects import Catalog, Schema, Securable, Table
from ..catalog.privileges import require
from ..errors import SqlError, denied
from ..identities import Identities, Identity
from ..settings import Settings
from .database import Database
from .parameters import Parameters


@dataclass(frozen=True)
class Session:
    metastore: Metastore
    identities: Identities
    settings: Settings
    database: Database
    caller: Identity
    catalog: str
    schema: str
    parameters: Parameters
    now: int
    keeps_rows: bool = False  # Of a table that it writes to, for its history.
    written: dict[Table, str | None] = field(default_factory=dict)

    def qualify(self, kind: type, parts: list[str]) -> list[str]:
        """Completes a name from the statement's default catalog and schema."""
        length = {Catalog: 1, Schema: 2}.get(kind, 3)
        if len(parts) > length:
            message = f"'{'.'.join(parts)}' has too many name parts."
            raise SqlError("IDENTIFIER_TOO_MANY_NAME_PARTS", message, "42601")
        return [self.catalog, self.schema][: length - len(parts)] + parts

    def find[T](self, kind: type[T], parts: list[str], *privileges: str) -> T:
        found = self.metastore.find(kind, self.qualify(kind, parts), self.caller)
        for privilege in privileges:
            require(self.caller, privilege, found)
        return found

    def writable(self, parts: list[str]) -> Table:
        if [part.lower() for part in parts[-2:-1]] == [INFORMATION_SCHEMA]:
            raise denied("The information schema is read-only.")
        table = self.find(Table, parts, "MODIFY", "SELECT")
        self.written[table] = self.database.copy_of(table) if self.keeps_rows else None
        return table

    def touch(self, changed: Securable) -> None:
        changed.touch(self.now, self.caller.name)
