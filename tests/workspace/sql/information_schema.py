"""The views of a catalog's information_schema. Those of `system` cover every catalog."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from operator import attrgetter
from typing import Any

import pyarrow as pa

from ..catalog import types
from ..catalog.objects import Catalog, Schema, Securable, Table
from ..catalog.privileges import APPLICABLE, holds, sees, shown_principals
from .pushdown import Filters
from .result import Result, strings
from .session import Session

_PREFIXES = ("table", "constraint", "volume", "specific", "routine")
_TABLE = strings("table_catalog table_schema table_name")
_CONSTRAINT = strings("constraint_catalog constraint_schema constraint_name")
_VOLUME = strings("volume_catalog volume_schema volume_name")
_SPECIFIC = strings("specific_catalog specific_schema specific_name")
_ROUTINE = _SPECIFIC | strings("routine_catalog routine_schema routine_name")
_AUDIT = {
    "created": types.TIMESTAMP,
    "created_by": types.STRING,
    "last_altered": types.TIMESTAMP,
    "last_altered_by": types.STRING,
}
_COLUMN_FACTS = {
    "column_name": (pa.string(), attrgetter("name")),
    "column_default": (pa.string(), lambda _: None),
    "is_nullable": (pa.string(), lambda column: "YES" if column.nullable else "NO"),
    "full_data_type": (pa.string(), attrgetter("type.text")),
    "data_type": (pa.string(), attrgetter("type.name")),
    "numeric_precision": (pa.int32(), attrgetter("type.precision")),
    "numeric_scale": (pa.int32(), attrgetter("type.scale")),
    "partition_index": (pa.int32(), attrgetter("partition_index")),
    "comment": (pa.string(), attrgetter("comment")),
}


@dataclass(frozen=True)
class Scan:
    """The objects that one read of a view covers."""

    session: Session
    catalog: Catalog
    filters: Filters

    def catalogs(self) -> list[Catalog]:
        every = self.session.metastore.catalogs.values()
        scope = every if self.catalog.name == "system" else [self.catalog]
        return self._visible(scope, "catalog_name", *(f"{each}_catalog" for each in _PREFIXES))

    def schemas(self) -> list[Schema]:
        scope = (schema for catalog in self.catalogs() for schema in catalog.schemas.values())
        return self._visible(scope, "schema_name", *(f"{each}_schema" for each in _PREFIXES))

    def tables(self, having: Callable[[Table], Any] | None = None) -> list[tuple[tuple, Table]]:
        """Each with the parts of its name."""
        return [
            ((schema.parent.name, schema.name, table.name), table)
            for schema in self.schemas()
            for table in self._visible(filter(having, schema.tables.values()), "table_name")
        ]

    def volumes(self) -> list[tuple[tuple, Securable]]:
        return self._named(attrgetter("volumes"), "volume_name")

    def functions(self) -> list[tuple[tuple, Securable]]:
        return self._named(attrgetter("functions"), "specific_name", "routine_name")

    def _named(self, held_by: Callable[[Schema], dict], *name_columns: str) -> list:
        return [
            ((schema.parent.name, schema.name, each.name), each)
            for schema in self.schemas()
            for each in self._visible(held_by(schema).values(), *name_columns)
        ]

    def _visible(self, scope, *name_columns: str) -> list:
        who = self.session.caller
        named = self.filters.apply(scope, attrgetter("name"), *name_columns)
        return named if who.admin else [each for each in named if sees(who, each, browse=True)]


def _rows(columns: dict, rows) -> pa.Table:
    return Result.of(columns, rows).table


def _audit(each: Securable) -> list:
    """Arrow takes a time as microseconds."""
    return [each.created_at * 1000, each.created_by, each.updated_at * 1000, each.updated_by]


def _catalogs(scan: Scan) -> pa.Table:
    rows = ([each.name, each.owner, each.comment, *_audit(each)] for each in scan.catalogs())
    return _rows(strings("catalog_name catalog_owner comment") | _AUDIT, rows)


def _schemata(scan: Scan) -> pa.Table:
    rows = (
        [schema.parent.name, schema.name, schema.owner, schema.comment, *_audit(schema)]
        for schema in scan.schemas()
    )
    return _rows(strings("catalog_name schema_name schema_owner comment") | _AUDIT, rows)


def _tables(scan: Scan) -> pa.Table:
    columns = _TABLE | strings("table_type is_insertable_into commit_action table_owner comment")
    columns |= _AUDIT | strings("data_source_format storage_sub_directory storage_path")
    rows = (
        [*name, table.table_type, "YES", "PRESERVE", table.owner, table.comment, *_audit(table)]
        + [table.format, None, table.location]
        for name, table in scan.tables()
    )
    return _rows(columns, rows)


def _views(scan: Scan) -> pa.Table:
    """Only its owner reads a view's text here."""
    who = scan.session.caller
    rows = (
        [*name, table.view_definition if holds(who, "MANAGE", table) else None]
        for name, table in scan.tables(lambda table: table.view_definition is not None)
    )
    return _rows(_TABLE | strings("view_definition"), rows)


def _columns(scan: Scan) -> pa.Table:
    """Built a column at a time, and only those asked for: there may be millions of rows."""
    tables = scan.tables()
    every = [column for _, table in tables for column in table.columns]
    sizes = pa.array([0, *accumulate(len(table.columns) for _, table in tables)], pa.int32())
    owners = pa.ListArray.from_arrays(sizes, pa.nulls(len(every))).value_parent_indices()
    rows = _rows(_TABLE, (name for name, _ in tables)).take(owners)
    positions = [at for _, table in tables for at in range(len(table.columns))]
    rows = rows.append_column("ordinal_position", pa.array(positions, pa.int32()))
    for name, (kind, value_of) in _COLUMN_FACTS.items():
        if scan.filters.may_read(name):
            rows = rows.append_column(name, pa.array(list(map(value_of, every)), kind))
    return rows


def _catalog_tags(scan: Scan) -> pa.Table:
    rows = ([each.name, *tag] for each in scan.catalogs() for tag in each.tags.items())
    return _rows(strings("catalog_name tag_name tag_value"), rows)


def _schema_tags(scan: Scan) -> pa.Table:
    rows = (
        [each.parent.name, each.name, *tag] for each in scan.schemas() for tag in each.tags.items()
    )
    return _rows(strings("catalog_name schema_name tag_name tag_value"), rows)


def _table_tags(scan: Scan) -> pa.Table:
    rows = ([*name, *tag] for name, table in scan.tables() for tag in table.tags.items())
    return _rows(strings("catalog_name schema_name table_name tag_name tag_value"), rows)


def _column_tags(scan: Scan) -> pa.Table:
    rows = (
        [*name, column.name, *tag]
        for name, table in scan.tables()
        for column in table.columns
        if column.tags
        for tag in column.tags.items()
    )
    return _rows(
        strings("catalog_name schema_name table_name column_name tag_name tag_value"), rows
    )


def _table_constraints(scan: Scan) -> pa.Table:
    rows = (
        [*name[:2], key.name, *name, "PRIMARY KEY" if key is table.primary_key else "FOREIGN KEY"]
        for name, table in scan.tables(attrgetter("keys"))
        for key in table.keys
    )
    return _rows(_CONSTRAINT | _TABLE | strings("constraint_type"), rows)


def _key_column_usage(scan: Scan) -> pa.Table:
    rows = (
        [*name[:2], key.name, *name, column, at + 1]
        + [None if key is table.primary_key else key.parent_position(at)]
        for name, table in scan.tables(attrgetter("keys"))
        for key in table.keys
        for at, column in enumerate(key.columns)
    )
    positions = dict.fromkeys(["ordinal_position", "position_in_unique_constraint"], types.INT)
    return _rows(_CONSTRAINT | _TABLE | strings("column_name") | positions, rows)


def _referential_constraints(scan: Scan) -> pa.Table:
    rows = (
        [*name[:2], key.name, key.parent.parent.parent.name, key.parent.parent.name]
        + [key.parent.primary_key and key.parent.primary_key.name]
        for name, table in scan.tables(attrgetter("foreign_keys"))
        for key in table.foreign_keys
    )
    parent = strings("unique_constraint_catalog unique_constraint_schema unique_constraint_name")
    return _rows(_CONSTRAINT | parent, rows)


def _volumes(scan: Scan) -> pa.Table:
    rows = (
        [*name, "MANAGED", each.owner, each.comment, each.location, *_audit(each)]
        for name, each in scan.volumes()
    )
    facts = strings("volume_type volume_owner comment storage_location")
    return _rows(_VOLUME | facts | _AUDIT, rows)


def _volume_tags(scan: Scan) -> pa.Table:
    rows = ([*name, *tag] for name, volume in scan.volumes() for tag in volume.tags.items())
    return _rows(strings("catalog_name schema_name volume_name tag_name tag_value"), rows)


def _routines(scan: Scan) -> pa.Table:
    rows = (
        [*name, *name, each.owner, "FUNCTION", each.returns, "EXTERNAL" if each.language else "SQL"]
        + [each.definition, each.language, each.comment, *_audit(each)]
        for name, each in scan.functions()
    )
    facts = "routine_owner routine_type full_data_type routine_body routine_definition"
    return _rows(_ROUTINE | strings(f"{facts} external_language comment") | _AUDIT, rows)


def _parameters(scan: Scan) -> pa.Table:
    rows = (
        [*name, at, "IN", each.name, each.type.text, each.comment]
        for name, function in scan.functions()
        for at, each in enumerate(function.parameters)
    )
    facts = strings("parameter_mode parameter_name full_data_type comment")
    return _rows(_SPECIFIC | {"ordinal_position": types.INT} | facts, rows)


def _grants(scan: Scan, target: Securable) -> Iterator[list]:
    """With the inherited ones."""
    for link in target.chain():
        if not link.grants:
            continue
        shown = shown_principals(scan.session.caller, target)
        origin = "NONE" if link is target else link.full_name
        for principal, privileges in link.grants.items():
            if shown is None or principal in shown:
                for privilege in privileges & APPLICABLE[target.kind]:
                    yield [link.owner, principal, privilege.replace(" ", "_"), "NO", origin]


def _privileges(names: dict, objects_of: Callable[[Scan], Any]) -> Callable[[Scan], pa.Table]:
    def view(scan: Scan) -> pa.Table:
        rows = ([*name, *grant] for name, each in objects_of(scan) for grant in _grants(scan, each))
        facts = strings("grantor grantee privilege_type is_grantable inherited_from")
        return _rows(names | facts, rows)

    return view


def _policies(scan: Scan, word: str, columns: str, found: list) -> pa.Table:
    """`found` has the first cells of each row, and its policy."""
    cells = strings("column_name") if word == "mask" else {}
    if scan.session.settings.documented_policy_columns:
        names = strings("catalog_name schema_name table_name") | cells
        names |= strings(f"{word}_catalog {word}_schema {word}_name {word}_col_usage")
        rows = ([*at, *each.function.split("."), ",".join(each.columns)] for at, each in found)
        return _rows(names, rows)
    rows = ([*at, each.function, ",".join(each.columns) or None] for at, each in found)
    return _rows(_TABLE | cells | strings(f"{word}_name {columns}"), rows)


def _row_filters(scan: Scan) -> pa.Table:
    found = [(name, table.row_filter) for name, table in scan.tables(attrgetter("row_filter"))]
    return _policies(scan, "filter", "target_columns", found)


def _column_masks(scan: Scan) -> pa.Table:
    found = [
        ((*name, column.name), column.mask)
        for name, table in scan.tables()
        for column in table.columns
        if column.mask
    ]
    return _policies(scan, "mask", "using_columns", found)


VIEWS = {
    "catalogs": _catalogs,
    "schemata": _schemata,
    "tables": _tables,
    "views": _views,
    "columns": _columns,
    "catalog_tags": _catalog_tags,
    "schema_tags": _schema_tags,
    "table_tags": _table_tags,
    "column_tags": _column_tags,
    "table_constraints": _table_constraints,
    "key_column_usage": _key_column_usage,
    "referential_constraints": _referential_constraints,
    "volumes": _volumes,
    "volume_tags": _volume_tags,
    "routines": _routines,
    "parameters": _parameters,
    "row_filters": _row_filters,
    "column_masks": _column_masks,
    "catalog_privileges": _privileges(
        strings("catalog_name"), lambda scan: [((each.name,), each) for each in scan.catalogs()]
    ),
    "schema_privileges": _privileges(
        strings("catalog_name schema_name"),
        lambda scan: [((each.parent.name, each.name), each) for each in scan.schemas()],
    ),
    "table_privileges": _privileges(_TABLE, Scan.tables),
    "volume_privileges": _privileges(_VOLUME, Scan.volumes),
    "routine_privileges": _privileges(
        _ROUTINE, lambda scan: [(name * 2, each) for name, each in scan.functions()]
    ),
}
