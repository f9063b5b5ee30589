"""CREATE CATALOG, SCHEMA, VOLUME and TABLE."""

from ..catalog import delta
from ..catalog.objects import Catalog, PrimaryKey, Schema, Securable, Table, Volume
from ..catalog.privileges import require, require_use
from ..errors import SqlError, not_simulated, syntax_error
from . import syntax
from .columns import parse_column
from .cursor import Cursor
from .session import Session


def catalog(session: Session, cursor: Cursor) -> None:
    _create_plain(session, cursor, Catalog)


def schema(session: Session, cursor: Cursor) -> None:
    _create_plain(session, cursor, Schema)


def volume(session: Session, cursor: Cursor) -> None:
    _create_plain(session, cursor, Volume)


def table(session: Session, cursor: Cursor) -> None:
    if_not_exists = bool(cursor.accept("IF NOT EXISTS"))
    parts = session.qualify(Table, cursor.name())
    new = Table(name=parts[-1], owner=session.caller.name, columns=[])
    if cursor.at("("):
        cursor.parenthesized(lambda: _element(cursor, new))
    if cursor.accept("USING") and (source := cursor.identifier().upper()) != "DELTA":
        raise not_simulated(f"USING {source}")
    clauses = ["COMMENT", "TBLPROPERTIES"]
    while clause := cursor.accept(*clauses):
        clauses.remove(clause)
        if clause == "COMMENT":
            new.comment = cursor.string()
        else:
            new.properties = cursor.properties()
    other = cursor.accept("AS", "LIKE", "PARTITIONED BY", "CLUSTER BY", "LOCATION")
    if not other:
        cursor.end()
    syntax.parse(cursor.tokens)  # A second opinion, from a grammar that is not ours.
    if other or not new.columns:
        raise not_simulated(f"CREATE TABLE with {other or 'no columns'}")
    if _place(session, new, parts, if_not_exists):
        delta.prepare_new(new)
        session.metastore.add(new)


def _element(cursor: Cursor, new: Table) -> None:
    key_name = cursor.identifier() if cursor.accept("CONSTRAINT") else None
    if key_name is None and not cursor.at("PRIMARY KEY"):
        new.columns.append(parse_column(cursor))
        if not cursor.accept("PRIMARY KEY"):
            return
        columns = [new.columns[-1].name]
    else:
        if not new.columns:
            raise syntax_error("CONSTRAINT")
        cursor.expect("PRIMARY KEY")
        columns = cursor.parenthesized(cursor.identifier)
    cursor.accept("NOT ENFORCED")
    cursor.accept("RELY", "NORELY")
    if new.primary_key:
        raise SqlError("MULTIPLE_PRIMARY_KEYS", "Multiple primary keys are defined.", "42K0E")
    new.primary_key = PrimaryKey(key_name or f"{new.name.lower()}_pk", columns)


def _create_plain(session: Session, cursor: Cursor, kind: type) -> None:
    if_not_exists = bool(cursor.accept("IF NOT EXISTS"))
    parts = session.qualify(kind, cursor.name())
    comment = cursor.string() if cursor.accept("COMMENT") else None
    cursor.end()
    new = kind(name=parts[-1], owner=session.caller.name, comment=comment)
    if _place(session, new, parts, if_not_exists):
        session.metastore.add(new)


def _place(session: Session, new: Securable, parts: list[str], if_not_exists: bool) -> bool:
    """Finds the parent and checks the caller's rights. False where there is nothing to do."""
    if len(parts) > 1:
        new.parent = session.find(Catalog if len(parts) == 2 else Schema, parts[:-1])
        require_use(session.caller, new.parent)
    siblings = session.metastore.children(new.parent, type(new))
    needed = not (if_not_exists and new.name.lower() in siblings)
    if needed or session.settings.if_not_exists_needs_privilege:
        require(session.caller, f"CREATE {new.kind.upper()}", new.parent or session.metastore.root)
    return needed
