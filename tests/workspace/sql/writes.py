"""INSERT, UPDATE, DELETE and TRUNCATE."""

from sqlglot import exp

from ..catalog.objects import Table
from ..catalog.types import Column, quote
from ..errors import not_simulated, syntax_error
from .assignment import check_arity, check_rows, check_type, distinct_columns
from .cursor import Cursor
from .database import Database
from .result import Result
from .session import Session
from .sources import name_parts, point
from .translate import generate, prepare

_INSERT_PARTS = {"this", "expression", "overwrite", "by_name", "with_"}


def insert(session: Session, tree: exp.Insert) -> Result:
    if tree.args.get("where") or tree.find(exp.Partition):
        raise not_simulated("INSERT with PARTITION or REPLACE WHERE")
    refuse_other_parts(tree, _INSERT_PARTS)
    listed = isinstance(tree.this, exp.Schema)
    query = tree.expression
    if not isinstance(query, exp.Query | exp.Values):
        raise syntax_error(None)
    table = session.writable(name_parts(tree.this.this if listed else tree.this))
    if isinstance(query, exp.Values) or tree.args.get("with_"):
        query = exp.select("*").from_(query if isinstance(query, exp.Values) else query.subquery())
        query.set("with_", tree.args.get("with_"))
    staged, values = session.database.stage(generate(prepare(session, query)))

    named = (
        tree.this.expressions if listed else values if tree.args.get("by_name") else table.columns
    )
    columns = distinct_columns(table, [each.name for each in named])
    check_arity(columns, values)
    for column, value in zip(columns, values, strict=True):
        check_type(session.database, column, quote(value.name), staged)
    if tree.args.get("overwrite"):
        session.database.execute(f"DELETE FROM {session.database.name_of(table)}")
    count = append(session.database, table, columns, staged)
    return Result.counts(num_affected_rows=count, num_inserted_rows=count)


def append(database: Database, table: Table, columns: list[Column], staged: str) -> int:
    names = ", ".join(quote(column.name) for column in columns)
    sql = f"INSERT INTO {database.name_of(table)} ({names}) SELECT * FROM {staged}"
    [(count,)] = database.execute(sql)
    check_rows(database, table)
    return count


def update_or_delete(session: Session, tree: exp.Update | exp.Delete) -> Result:
    refuse_other_parts(tree, {"this", "expressions", "where", "with_"})
    table = claim_target(session, tree.this)
    for assignment in tree.expressions:
        if not isinstance(assignment, exp.EQ):
            raise syntax_error(assignment.sql("databricks"))
        assignment.this.set("table", None)
    [(count,)] = session.database.execute(generate(prepare(session, tree)))
    check_rows(session.database, table)
    return Result.counts(num_affected_rows=count)


def truncate(session: Session, cursor: Cursor) -> None:
    parts = cursor.name()
    cursor.end()
    session.database.execute(f"DELETE FROM {session.database.name_of(session.writable(parts))}")


def claim_target(session: Session, node: exp.Expression) -> Table:
    table = session.writable(name_parts(node))
    point(node, session.database.name_of(table))
    return table


def refuse_other_parts(tree: exp.Expression, allowed: set[str]) -> None:
    """sqlglot also parses other databases' clauses, such as RETURNING and ON CONFLICT."""
    for part, value in tree.args.items():
        if value and part not in allowed:
            raise syntax_error(part.strip("_").upper())
