"""What the metastore records for the system.access tables."""

import uuid
from dataclasses import dataclass, field

from .types import DATE, INT, STRING, TIMESTAMP, Column, DataType, mapping, struct


@dataclass(frozen=True)
class AuditEvent:
    time: int
    action: str
    parameters: dict[str, str]
    user: str
    status: int = 200
    id: str = field(default_factory=lambda: str(uuid.uuid4()))


@dataclass(frozen=True)
class Consumer:
    """What lineage calls an entity."""

    type: str  # JOB, PIPELINE, DASHBOARD_V3, NOTEBOOK and so on.
    id: str
    name: str
    owner: str
    shared: bool = True  # Whether all may view it.


@dataclass(frozen=True)
class LineageEvent:
    """A read has no target, and a plain write no source. Each end is (full name, type)."""

    time: int
    metastore_id: str
    source: tuple[str, str] | None
    target: tuple[str, str] | None
    columns: tuple[tuple[str, str | None], ...] = ()
    consumer: Consumer | None = None
    user: str | None = None


def _texts(names: str) -> dict[str, DataType]:
    return dict.fromkeys(names.split(), STRING)


def _struct(fields: dict[str, DataType]) -> DataType:
    return struct([Column(name, kind) for name, kind in fields.items()])


_WHEN = {"event_time": TIMESTAMP, "event_date": DATE}
_END = "table_full_name table_catalog table_schema table_name path type"
_LINEAGE = _WHEN | _texts("metastore_id entity_type entity_id created_by")
_LINEAGE |= {f"{end}_{name}": STRING for end in ("source", "target") for name in _END.split()}

# The tables of system.access, and their columns.
ACCESS_TABLES = {
    "audit": _WHEN
    | _texts("event_id service_name action_name audit_level")
    | {
        "user_identity": _struct(_texts("email subject_name")),
        "request_params": mapping(STRING, STRING),
        "response": _struct({"status_code": INT} | _texts("error_message result")),
    },
    "table_lineage": _LINEAGE,
    "column_lineage": _LINEAGE | _texts("source_column_name target_column_name"),
}
