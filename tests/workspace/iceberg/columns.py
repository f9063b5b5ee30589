"""An Iceberg schema as Unity Catalog lists it."""

from pyiceberg.schema import Schema
from pyiceberg.types import DecimalType, IcebergType, ListType, MapType, NestedField, StructType

from ..catalog import types
from ..catalog.objects import Table
from .wire import bad_request

_SAME_NAME = ["boolean", "int", "long", "float", "double", "string", "binary", "date"]
_PRIMITIVES = {name: types.BY_KEYWORD[name.upper()] for name in _SAME_NAME}
_PRIMITIVES |= {"timestamp": types.TIMESTAMP_NTZ, "timestamptz": types.TIMESTAMP}


def columns_of(schema: Schema, table: Table | None = None) -> list[types.Column]:
    """Keeps the tags and comments that `table` has. Refuses a type that Databricks lacks."""
    columns = [_column(field) for field in schema.fields]
    for column in columns:
        if old := table and table.find_column(column.name):
            column.tags, column.comment = old.tags, column.comment or old.comment
    return columns


def _column(field: NestedField) -> types.Column:
    return types.Column(field.name, _type(field.field_type), not field.required, field.doc)


def _type(kind: IcebergType) -> types.DataType:
    match kind:
        case DecimalType():
            return types.decimal(kind.precision, kind.scale)
        case ListType():
            return types.array(_type(kind.element_type))
        case MapType():
            return types.mapping(_type(kind.key_type), _type(kind.value_type))
        case StructType():
            if any(field.required for field in kind.fields):
                raise bad_request("Required fields inside a struct are not supported.")
            return types.struct([_column(field) for field in kind.fields])
    if str(kind) not in _PRIMITIVES:
        raise bad_request(f"The Iceberg type {kind} is not supported.")
    return _PRIMITIVES[str(kind)]
