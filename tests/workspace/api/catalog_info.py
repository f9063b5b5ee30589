"""Unity Catalog's objects as JSON."""

import json
from itertools import count

from ..catalog.objects import (
    Catalog,
    ForeignKey,
    Function,
    PrimaryKey,
    Schema,
    Securable,
    Table,
    Volume,
)
from ..catalog.privileges import sees
from ..catalog.types import Column, Policy
from ..state import State
from ..web.messages import Encoded, Request, json_text


def object_info(state: State, request: Request, each: Securable, listed: bool = False) -> dict:
    info = {
        "name": each.name,
        "full_name": each.full_name,
        "securable_type": each.kind.upper(),
        "comment": each.comment,
        "properties": None if request.flag("omit_properties") else each.properties or None,
        "metastore_id": state.metastore.root.id,
        "browse_only": not sees(request.caller, each),
        "created_at": each.created_at,
        "updated_at": each.updated_at,
    }
    if not request.flag("omit_username"):
        info |= {"owner": each.owner, "created_by": each.created_by, "updated_by": each.updated_by}
    info |= {f"{above.kind.lower()}_name": above.name for above in list(each.chain())[1:]}
    match each:
        case Catalog():
            info |= {"catalog_type": each.catalog_type, "isolation_mode": "OPEN"}
            info["storage_root"] = each.storage_root
        case Schema():
            info |= {"schema_id": each.id, "catalog_type": each.parent.catalog_type}
            info["storage_root"] = each.storage_root
        case Volume():
            info |= {"volume_id": each.id, "volume_type": "MANAGED"}
            info["storage_location"] = each.location
        case Function():
            info |= _function(each)
        case Table():
            info |= _table(request, each, listed)
    return info


def _function(function: Function) -> dict:
    parameters = [_column_fields(*each) for each in enumerate(function.parameters)]
    return {
        "function_id": function.id,
        "specific_name": function.name,
        "full_data_type": function.returns,
        "routine_body": "EXTERNAL" if function.language else "SQL",
        "routine_definition": function.definition,
        "external_language": function.language,
        "input_params": {"parameters": parameters} if parameters else None,
    }


def _policy(policy: Policy | None, columns: str) -> dict | None:
    return policy and {"function_name": policy.function, columns: list(policy.columns)}


def _table(request: Request, table: Table, listed: bool) -> dict:
    info = {
        "table_id": table.id,
        "table_type": table.table_type,
        "data_source_format": table.format,
        "storage_location": table.location,
        "view_definition": table.view_definition,
        "row_filter": _policy(table.row_filter, "input_column_names"),
    }
    if table.columns and not request.flag("omit_columns"):
        info["columns"] = Encoded(f"[{','.join(map(_column, count(), table.columns))}]")
    if not listed:
        info["table_constraints"] = [_constraint(key) for key in table.keys]
    return info


def _constraint(key: PrimaryKey | ForeignKey) -> dict:
    constraint = {"name": key.name, "child_columns": key.columns}
    if isinstance(key, PrimaryKey):
        return {"primary_key_constraint": constraint}
    constraint |= {"parent_table": key.parent.full_name, "parent_columns": key.parent_columns}
    return {"foreign_key_constraint": constraint}


def _column(position: int, column: Column) -> str:
    """Cached, so that listing a large catalog measures the client more than this server."""
    key = (position, column.name, column.nullable, column.comment, column.partition_index)
    key += (column.mask,)
    if not (text := column.type.rendered.get(key)):
        text = column.type.rendered[key] = json_text(_column_fields(position, column))
    return text


def _column_fields(position: int, column: Column) -> dict:
    return {
        "name": column.name,
        "position": position,
        "type_name": column.type.name,
        "type_text": column.type.text,
        "type_json": json.dumps(column.spark(), separators=(",", ":")),
        "type_precision": column.type.precision or 0,
        "type_scale": column.type.scale or 0,
        "nullable": column.nullable,
        "comment": column.comment,
        "partition_index": column.partition_index,
        "mask": _policy(column.mask, "using_column_names"),
    }
