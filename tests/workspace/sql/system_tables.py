"""Tables whose rows are computed from the metastore, as the caller may see it."""

from collections.abc import Iterator

import pyarrow as pa
from sqlglot import exp

from ..catalog.events import ACCESS_TABLES
from ..catalog.metastore import INFORMATION_SCHEMA
from ..catalog.objects import Schema, Table
from ..clock import to_datetime, to_iso
from ..errors import SqlError
from .information_schema import VIEWS, Scan
from .pushdown import Filters
from .result import Result
from .session import Session

_ONLY_IN_DATABRICKS = {"full_data_type", "last_altered", "storage_path", "table_owner", "tag_name"}


def read(session: Session, parts: list[str], node: exp.Table) -> pa.Table | None:
    """None where the name is not that of a system table."""
    catalog, schema, name = (part.lower() for part in parts)
    if (
        schema == INFORMATION_SCHEMA
        and name in VIEWS
        and name not in session.settings.missing_views
    ):
        found = session.find(Schema, [catalog, schema], "USE SCHEMA", "SELECT")
        rows = VIEWS[name](Scan(session, found.parent, Filters(node)))
        if found.parent.catalog_type == "FOREIGN_CATALOG":  # The remote system answers.
            rows = rows.drop_columns(list(_ONLY_IN_DATABRICKS.intersection(rows.column_names)))
    elif (catalog, schema) == ("system", "access") and name in ACCESS_TABLES:
        session.find(Table, parts, "SELECT")
        rows = Result.of(ACCESS_TABLES[name], _events(session, name, Filters(node))).table
    else:
        return None
    if (limit := session.settings.system_rows_limit) is not None and rows.num_rows > limit:
        message = (
            "System Table query returned too much data. Please repeat query with more selective "
            "predicates."
        )
        raise SqlError("QUERY_EXECUTION_ERROR", message, "22000")
    return rows


def _events(session: Session, name: str, filters: Filters) -> Iterator[list]:
    """An event's date is in UTC, whatever the session's time zone."""
    metastore = session.metastore
    arrived = session.now - session.settings.access_delay * 1000
    events = metastore.audit_events if name == "audit" else metastore.lineage_events
    for event in filters.apply(events, lambda each: to_iso(each.time)[:10], "event_date"):
        if event.time > arrived:
            continue
        time = to_datetime(event.time)
        row = [time, time.date()]
        if name == "audit":
            row += [event.id, "unityCatalog", event.action, "ACCOUNT_LEVEL", {"email": event.user}]
            yield [*row, list(event.parameters.items()), {"status_code": event.status}]
            continue
        entity = [event.consumer.type, event.consumer.id] if event.consumer else [None, None]
        row += [event.metastore_id, *entity, event.user, *_end(event.source), *_end(event.target)]
        if name == "table_lineage":
            yield row
        else:
            yield from ([*row, *pair] for pair in event.columns)


def _end(end: tuple[str, str] | None) -> list[str | None]:
    return [end[0], *end[0].split("."), None, end[1]] if end else [None] * 6
