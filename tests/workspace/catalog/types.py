"""Column types, under the names that SQL, the REST API and DuckDB give them."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class DataType:
    name: str  # The REST API's type_name.
    text: str  # As DESCRIBE prints it.
    duckdb: str
    spark: Any = field(compare=False)  # As type_json holds it.
    precision: int | None = None
    scale: int | None = None
    length: int | None = None
    children: tuple[tuple[str, "DataType"], ...] = ()
    rendered: dict = field(default_factory=dict, compare=False, repr=False)  # The REST API's cache.


BOOLEAN = DataType("BOOLEAN", "boolean", "BOOLEAN", "boolean")
BYTE = DataType("BYTE", "tinyint", "TINYINT", "byte")
SHORT = DataType("SHORT", "smallint", "SMALLINT", "short")
INT = DataType("INT", "int", "INTEGER", "integer")
LONG = DataType("LONG", "bigint", "BIGINT", "long")
FLOAT = DataType("FLOAT", "float", "FLOAT", "float")
DOUBLE = DataType("DOUBLE", "double", "DOUBLE", "double")
STRING = DataType("STRING", "string", "VARCHAR", "string")
BINARY = DataType("BINARY", "binary", "BLOB", "binary")
DATE = DataType("DATE", "date", "DATE", "date")
TIMESTAMP = DataType("TIMESTAMP", "timestamp", "TIMESTAMP WITH TIME ZONE", "timestamp")
TIMESTAMP_NTZ = DataType("TIMESTAMP_NTZ", "timestamp_ntz", "TIMESTAMP", "timestamp_ntz")
VARIANT = DataType("VARIANT", "variant", "JSON", "variant")

_SIMPLE = (BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, STRING, BINARY, DATE, TIMESTAMP)
_SIMPLE += (TIMESTAMP_NTZ, VARIANT)
BY_KEYWORD = {word.upper(): each for each in _SIMPLE for word in (each.name, each.text)}
BY_KEYWORD |= {"INTEGER": INT, "REAL": FLOAT, "TIMESTAMP_LTZ": TIMESTAMP}
_BY_DUCKDB = {each.duckdb: each for each in _SIMPLE}
_BY_DUCKDB |= {"UTINYINT": SHORT, "USMALLINT": INT, "UINTEGER": LONG, "HUGEINT": LONG}
_BY_DUCKDB |= {"TIMESTAMP_MS": TIMESTAMP_NTZ, '"NULL"': STRING}


def quote(name: str) -> str:
    """A DuckDB identifier."""
    return '"' + name.replace('"', '""') + '"'


def decimal(precision: int, scale: int) -> DataType:
    text = f"decimal({precision},{scale})"
    return DataType("DECIMAL", text, text.upper(), text, precision, scale)


def bounded_string(keyword: str, length: int) -> DataType:
    name = "CHAR" if keyword == "CHAR" else "STRING"
    return DataType(name, f"{keyword.lower()}({length})", "VARCHAR", "string", length=length)


def collated(collation: str) -> DataType:
    """Compared as any other string here."""
    return DataType("STRING", f"string collate {collation}", "VARCHAR", "string")


def array(item: DataType) -> DataType:
    spark = {"type": "array", "elementType": item.spark, "containsNull": True}
    children = (("element", item),)
    return DataType("ARRAY", f"array<{item.text}>", f"{item.duckdb}[]", spark, children=children)


def mapping(key: DataType, value: DataType) -> DataType:
    spark = {"type": "map", "keyType": key.spark, "valueType": value.spark}
    spark["valueContainsNull"] = True
    text, duckdb = f"map<{key.text},{value.text}>", f"MAP({key.duckdb}, {value.duckdb})"
    return DataType("MAP", text, duckdb, spark, children=(("key", key), ("value", value)))


def struct(columns: list["Column"]) -> DataType:
    spark = {"type": "struct", "fields": [column.spark() for column in columns]}
    # As in Spark, the text quotes no name, and has room for 25 fields.
    shown = [f"{column.name}:{column.type.text}" for column in columns]
    text = ",".join(
        shown if len(shown) <= 25 else [*shown[:24], f"... {len(shown) - 24} more fields"]
    )
    duckdb = ", ".join(column.duckdb() for column in columns)
    children = tuple((column.name, column.type) for column in columns)
    return DataType("STRUCT", f"struct<{text}>", f"STRUCT({duckdb})", spark, children=children)


def from_duckdb(source) -> DataType:
    """Raises KeyError for a type that has no counterpart here."""
    match source.id:
        case "decimal":
            return decimal(*(value for _, value in source.children))
        case "ubigint":
            return decimal(20, 0)
        case "list":
            return array(from_duckdb(source.children[0][1]))
        case "map":
            return mapping(*(from_duckdb(child) for _, child in source.children))
        case "struct":
            return struct([Column(name, from_duckdb(child)) for name, child in source.children])
    return _BY_DUCKDB[str(source)]


@dataclass(frozen=True)
class Policy:
    """A row filter or a column mask: a function's full name, and the columns that it is given."""

    function: str
    columns: tuple[str, ...] = ()


@dataclass(slots=True)
class Column:
    name: str
    type: DataType
    nullable: bool = True
    comment: str | None = None
    tags: dict[str, str] = field(default_factory=dict)
    partition_index: int | None = None
    mask: "Policy | None" = None

    def duckdb(self) -> str:
        return f"{quote(self.name)} {self.type.duckdb}"

    def spark(self) -> dict:
        metadata = {} if self.comment is None else {"comment": self.comment}
        return {
            "name": self.name,
            "type": self.type.spark,
            "nullable": self.nullable,
            "metadata": metadata,
        }
