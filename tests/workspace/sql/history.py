"""A Delta table's versions: DESCRIBE HISTORY and RESTORE."""

from dataclasses import dataclass

from ..catalog import types
from ..catalog.objects import Table
from ..errors import SqlError
from .cursor import Cursor
from .lexer import Token
from .result import Result, strings
from .session import Session

# Operations, by the first of these words that a statement has.
_WRITES = {"INSERT": "WRITE", "COPY": "COPY INTO"}
_WRITES |= {word: word for word in ("MERGE", "UPDATE", "DELETE", "TRUNCATE", "RESTORE")}
_ALTERATIONS = {"TBLPROPERTIES": "SET TBLPROPERTIES", "ADD": "ADD COLUMNS", "DROP": "DROP COLUMNS"}
_ALTERATIONS |= {"RENAME": "RENAME COLUMN", "COLUMN": "CHANGE COLUMN"}


@dataclass(frozen=True)
class Commit:
    """Version 0 is the table's creation, and is not among them."""

    operation: str
    statement_id: str | None
    rows_before: str | None  # The name of a copy, where the commit may have changed rows.


def writes_rows(tokens: list[Token]) -> bool:
    return tokens[0].keyword in {*_WRITES, "WITH"}


def record(session: Session, tokens: list[Token], statement_id: str | None) -> None:
    names = _WRITES if writes_rows(tokens) else _ALTERATIONS
    known = (names[token.keyword] for token in tokens if token.keyword in names)
    operation = next(known, "SET TBLPROPERTIES")
    for table, rows_before in session.written.items():
        table.commits.append(Commit(operation, statement_id, rows_before))


def describe(session: Session, cursor: Cursor) -> Result:
    parts = cursor.name()
    limit = cursor.integer() if cursor.accept("LIMIT") else None
    cursor.end()
    commits = [Commit("CREATE TABLE", None, None), *session.find(Table, parts, "SELECT").commits]
    rows = [(n, each.operation, each.statement_id) for n, each in enumerate(commits)]
    columns = {"version": types.LONG} | strings("operation queryHistoryStatementId")
    return Result.of(columns, rows[::-1][:limit])


def restore(session: Session, cursor: Cursor) -> Result:
    """Brings back the rows. The columns and properties stay as they are."""
    parts = cursor.name()
    cursor.expect("TO VERSION AS OF")
    version = cursor.integer()
    cursor.end()
    table = session.writable(parts)
    if version > len(table.commits):
        raise SqlError("DELTA_CANNOT_RESTORE_TABLE_VERSION", f"There is no version {version}.")
    if rows := next(
        (each.rows_before for each in table.commits[version:] if each.rows_before), None
    ):
        name = session.database.name_of(table)
        session.database.execute(f"DELETE FROM {name}")
        session.database.execute(f"INSERT INTO {name} BY NAME SELECT * FROM {rows}")
    return Result.counts(num_restored_files=1)
