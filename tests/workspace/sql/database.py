"""The DuckDB database that holds every table's rows. It can reach no file and no network."""

import contextlib
import functools
import itertools
import re
from collections.abc import Iterator

import duckdb
import pyarrow as pa

from ..catalog import types
from ..catalog.objects import Table
from ..catalog.types import Column, quote
from ..errors import SqlError, not_simulated
from .functions import MACROS
from .result import Result

_ERRORS = [
    (r"Malformed JSON", "MALFORMED_RECORD_IN_PARSING", "22023"),
    (r"^Conversion Error.*out of range", "CAST_OVERFLOW", "22003"),
    (r"^Conversion Error", "CAST_INVALID_INPUT", "22018"),
    (r"^Out of Range Error", "ARITHMETIC_OVERFLOW", "22003"),
    (r"Ambiguous reference", "AMBIGUOUS_REFERENCE", "42704"),
    (
        r"Referenced (column|table)|have a column named",
        "UNRESOLVED_COLUMN.WITH_SUGGESTION",
        "42703",
    ),
    (r"Function with name", "UNRESOLVED_ROUTINE", "42883"),
    (r"GROUP BY clause", "MISSING_AGGREGATION", "42803"),
    (r"^Parser Error", "PARSE_SYNTAX_ERROR", "42601"),
    (r"^Binder Error", "DATATYPE_MISMATCH", "42K09"),
    (r"", "QUERY_EXECUTION_ERROR", "22000"),
]


class Database:
    def __init__(self):
        self._numbers = itertools.count()
        self._scratch: list[tuple[str, str]] = []
        self._time_zone = "UTC"

    @functools.cached_property
    def _connection(self) -> duckdb.DuckDBPyConnection:
        config = {"threads": 1, "enable_external_access": False}
        config |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        connection = duckdb.connect(config=config)
        connection.execute("SET TimeZone = 'UTC'")
        for name, definition in MACROS.items():
            connection.execute(f"CREATE MACRO {name}{definition}")
        return connection

    def close(self) -> None:
        if "_connection" in vars(self):
            self._connection.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything below runs inside one of these."""
        self._connection.begin()
        try:
            yield
            self._connection.commit()
        except Exception as error:
            self._connection.rollback()
            if isinstance(error, duckdb.Error):
                raise _translated(error) from error
            raise
        finally:
            while self._scratch:
                kind, name = self._scratch.pop()
                if kind == "lent":
                    self._connection.unregister(name)
                else:
                    self._connection.execute(f"DROP TABLE IF EXISTS {name}")

    def execute(self, sql: str) -> list[tuple]:
        return self._connection.execute(sql).fetchall()

    def use_time_zone(self, name: str) -> None:
        if name != self._time_zone:
            self.execute(f"SET TimeZone = '{name}'")
            self._time_zone = name

    def name_of(self, table: Table) -> str:
        """Storage is made on first use, so that a catalog of many tables is cheap."""
        if table.iceberg:
            raise not_simulated("SQL on the rows of an Iceberg table")
        if table.view_definition is not None:
            raise not_simulated("SQL on the rows of a view")
        columns = ", ".join(column.duckdb() for column in table.columns)
        self.execute(f"CREATE TABLE IF NOT EXISTS {_storage(table)} ({columns})")
        return _storage(table)

    def add_columns(self, table: Table, columns: list[Column]) -> None:
        """Changes the storage only."""
        for column in columns:
            self.execute(f"ALTER TABLE {self.name_of(table)} ADD COLUMN {column.duckdb()}")

    def reshape(self, table: Table, columns: list[Column]) -> None:
        """Changes the storage only. Columns and a struct's fields keep their values by name."""
        old = self.name_of(table)
        values = ", ".join(
            f"CAST({quote(each.name) if table.find_column(each.name) else 'NULL'} "
            f"AS {each.type.duckdb}) AS {quote(each.name)}"
            for each in columns
        )
        self.execute(f"CREATE OR REPLACE TABLE {old} AS SELECT {values} FROM {old}")

    def append(self, table: Table, rows: list) -> None:
        markers = ", ".join("?" * len(table.columns))
        self._connection.executemany(f"INSERT INTO {self.name_of(table)} VALUES ({markers})", rows)

    def copy_of(self, table: Table) -> str:
        name = f"version_{next(self._numbers)}"
        self.execute(f"CREATE TABLE {name} AS SELECT * FROM {self.name_of(table)}")
        return name

    def drop(self, table: Table) -> None:
        self.execute(f"DROP TABLE IF EXISTS {_storage(table)}")

    def lend(self, data: pa.Table) -> str:
        """A name for the data, until the transaction ends."""
        name = f"lent_{next(self._numbers)}"
        self._connection.register(name, data)
        self._scratch.append(("lent", name))
        return name

    def stage(self, query: str) -> tuple[str, list[Column]]:
        """Runs the query once, into a table that lasts until the transaction ends."""
        name = f"staged_{next(self._numbers)}"
        self._scratch.append(("staged", name))
        self.execute(f"CREATE TEMPORARY TABLE {name} AS {query}")
        return name, self.describe(f"SELECT * FROM {name}")

    def describe(self, query: str) -> list[Column]:
        return _columns(self._connection.sql(query))

    def query(self, query: str) -> Result:
        relation = self._connection.sql(query)
        columns, table = _columns(relation), relation.to_arrow_table()
        for index, column in enumerate(columns):
            if column.type == types.LONG:  # DuckDB's sums are wider.
                table = table.set_column(index, column.name, table[index].cast(pa.int64()))
        return Result(columns, table)


def _storage(table: Table) -> str:
    return "table_" + table.id.replace("-", "")


def _columns(relation) -> list[Column]:
    try:
        kinds = [types.from_duckdb(kind) for kind in relation.types]
    except KeyError as error:
        raise not_simulated(f"values of type {error}") from None
    return [Column(name, kind) for name, kind in zip(relation.columns, kinds, strict=True)]


def _translated(error: duckdb.Error) -> SqlError:
    text = str(error).split("\n\nLINE")[0]
    _, error_class, sql_state = next(rule for rule in _ERRORS if re.search(rule[0], text))
    return SqlError(error_class, text.partition(": ")[2], sql_state)
