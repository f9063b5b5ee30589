"""What may be stored in a column."""

from ..catalog.objects import Table
from ..catalog.types import Column, DataType, quote
from ..errors import SqlError
from .database import Database

_FAMILIES = dict.fromkeys(["BYTE", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE", "DECIMAL"], "number")
_FAMILIES |= dict.fromkeys(["DATE", "TIMESTAMP", "TIMESTAMP_NTZ"], "time") | {"CHAR": "STRING"}


def check_type(database: Database, column: Column, value: str, source: str) -> None:
    """Refuses to store `value`, an expression over `source`, where only DuckDB would cast it."""
    kind = database.describe(f"SELECT {value} FROM {source}")[0].type
    if _assignable(kind, column.type):
        return
    # DuckDB calls a bare NULL an integer, so the type alone does not settle it.
    if database.execute(f"SELECT 1 FROM {source} WHERE ({value}) IS NOT NULL LIMIT 1"):
        message = f'Cannot cast "{kind.text}" to "{column.type.text}" for `{column.name}`.'
        raise SqlError("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", message, "42K09")


def check_rows(database: Database, table: Table) -> None:
    """Call after a write: the failure rolls it back. Primary keys are not enforced."""
    storage = database.name_of(table)
    for column in table.columns:
        probe = f"SELECT 1 FROM {storage} WHERE {{}} LIMIT 1".format
        name, limit = quote(column.name), column.type.length
        if not column.nullable and database.execute(probe(f"{name} IS NULL")):
            message = f"NOT NULL constraint violated for column: {column.name}."
            raise SqlError("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", message, "23502")
        if limit is not None and database.execute(probe(f"length(rtrim({name})) > {limit}")):
            message = f"A value of {column.name} exceeds char/varchar type length limitation."
            raise SqlError("DELTA_EXCEED_CHAR_VARCHAR_LIMIT", message, "22001")


def distinct_columns(table: Table, names: list[str]) -> list[Column]:
    columns = [table.column(name) for name in names]
    if len({column.name for column in columns}) < len(columns):
        raise SqlError("COLUMN_ALREADY_EXISTS", "A column is assigned twice.", "42711")
    return columns


def check_arity(columns: list, values: list) -> None:
    if len(columns) != len(values):
        problem = "TOO_MANY" if len(values) > len(columns) else "NOT_ENOUGH"
        message = f"Cannot write {len(values)} data columns to {len(columns)} table columns."
        raise SqlError(f"INSERT_COLUMN_ARITY_MISMATCH.{problem}_DATA_COLUMNS", message, "21S01")


def _assignable(source: DataType, target: DataType) -> bool:
    families = {_FAMILIES.get(kind.name, kind.name) for kind in (source, target)}
    simple = not (source.children or target.children or "VARIANT" in families)
    return len(families) == 1 or (simple and "STRING" in families)
