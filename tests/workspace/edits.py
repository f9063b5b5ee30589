"""The part of the Python API that changes objects behind a client's back.

No edit moves `last_altered`, since nobody knows for sure which do on Databricks. `touch` does.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from .arrange import Arrange
from .catalog.events import Consumer, LineageEvent
from .catalog.objects import Model, Securable, Table, stored_name
from .errors import ApiError, already_exists


def _action(verb: str, target: Securable) -> str:
    """As the audit log names it."""
    if (verb, type(target)) == ("update", Table):
        return "updateTables"
    return verb + ("RegisteredModel" if isinstance(target, Model) else target.kind)


class Edits(Arrange):
    def editing(self) -> AbstractContextManager:
        """No request is served meanwhile, so none sees an edit half made."""
        return self._locked()

    def touch(self, target: Securable | str) -> None:
        with self._locked() as state:
            changed = self._resolve(target)
            changed.touch(max(state.clock.millis(), changed.updated_at + 1), state.admin.name)

    def rename(self, target: Securable | str, full_name: str) -> None:
        """What a schema holds may move to another schema."""
        with self._locked() as state:
            moved = self._resolve(target)
            above, _, name = full_name.rpartition(".")
            parent = self._resolve(above) if above else None
            siblings = state.metastore.children(parent, type(moved))
            if stored_name(name) in siblings:
                raise already_exists(f"{moved.kind} '{full_name}' already exists.")
            self.record_audit(_action("update", moved), moved.full_name)
            del state.metastore.children(moved.parent, type(moved))[moved.name]
            moved.parent, moved.name = parent, stored_name(name)
            siblings[moved.name] = moved

    def drop(self, target: Securable | str, *, audited: bool = True) -> Securable:
        """With all that it holds, for which no events are recorded."""
        with self._locked() as state:
            old = self._resolve(target)
            for table in [each for each in state.metastore.tables() if old in each.chain()]:
                state.metastore.remove(table)
            if not old.dropped:
                state.metastore.remove(old)
            if audited:
                self.record_audit(_action("delete", old), old.full_name)
            return old

    def undrop(self, table: Table) -> None:
        """It returns with its id and times, and without its keys."""
        with self._locked():
            if table.name in table.parent.tables:
                raise already_exists(f"Table '{table.full_name}' already exists.")
            table.dropped, table.primary_key, table.foreign_keys = False, None, []
            table.parent.tables[table.name] = table

    def record_audit(
        self, action: str, name: str, *, status: int = 200, metastore_id: str | None = None
    ) -> None:
        with self._locked() as state:
            state.metastore.audit(action, name, state.admin.name, status, metastore_id)

    def record_lineage(
        self,
        source: str | None,
        target: str | None,
        columns: Iterable[tuple[str, str | None]] = (),
        *,
        consumer: Consumer | None = None,
        user: str | None = None,
        metastore_id: str | None = None,
    ) -> None:
        """Between tables that need not exist. `columns` are pairs of source and target."""
        with self._locked() as state:
            ends = [name and (name, self._lineage_type(name)) for name in (source, target)]
            metastore = state.metastore
            where = metastore_id or metastore.root.id
            metastore.lineage_events.append(
                LineageEvent(state.clock.millis(), where, *ends, tuple(columns), consumer, user)
            )

    def _lineage_type(self, name: str) -> str:
        try:
            kind = self._state.metastore.find(Table, name).table_type
        except ApiError:
            return "TABLE"
        return kind if kind.endswith(("VIEW", "STREAMING_TABLE")) else "TABLE"
