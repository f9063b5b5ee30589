"""External metadata objects."""

from ..catalog.lineage import Lineage, check_properties
from ..catalog.objects import ExternalMetadata
from ..catalog.privileges import holds, require
from ..clock import to_iso
from ..errors import invalid
from ..state import State
from ..web.messages import Request, member, members
from ..web.router import Routes, no_endpoint
from .paging import sized_page

_SYSTEM_TYPES = {
    *("AMAZON_REDSHIFT", "AZURE_SYNAPSE", "CONFLUENT", "DATABRICKS", "GOOGLE_BIGQUERY", "KAFKA"),
    *("LOOKER", "MICROSOFT_FABRIC", "MICROSOFT_SQL_SERVER", "MONGODB", "MYSQL", "ORACLE", "OTHER"),
    *("POSTGRESQL", "POWER_BI", "SALESFORCE", "SAP", "SERVICENOW", "SNOWFLAKE", "STREAM_NATIVE"),
    *("TABLEAU", "TERADATA", "WORKDAY"),
}
_LONGEST = {"entity_type": 255, "description": 5000, "url": 2048}
_FIELDS = ["system_type", "columns", "properties", *_LONGEST]

routes = Routes("/api/2.0/lineage-tracking/external-metadata")


@routes.on("POST")
def create(state: State, request: Request):
    lineage, body, caller = lineage_of(state, request), request.json(), request.caller
    require(caller, "CREATE EXTERNAL METADATA", state.metastore.root)
    new = ExternalMetadata(
        name=member(body, "name", str, required=True),
        owner=_read(state, body, "owner") if body.get("owner") else caller.name,
        created_by=caller.name,
        **{field: _read(state, body, field) for field in _FIELDS},
    )
    return _info(state, lineage.add_object(new))


@routes.on("GET")
def list_objects(state: State, request: Request):
    objects = lineage_of(state, request).objects
    visible = {
        name: each for name, each in objects.items() if holds(request.caller, "BROWSE", each)
    }
    found, token = sized_page(state, request, visible)
    return {"external_metadata": [_info(state, each) for each in found], "next_page_token": token}


@routes.on("GET", "/{name}")
def get(state: State, request: Request, name: str):
    return _info(state, _find(state, request, name, "BROWSE"))


@routes.on("PATCH", "/{name}")
def update(state: State, request: Request, name: str):
    fields, body = update_mask(request, [*_FIELDS, "owner"]), request.json()
    if "owner" in fields and len(fields) > 1:
        raise invalid("The owner cannot be updated together with other fields.")
    target = _find(state, request, name, "MANAGE" if "owner" in fields else "MODIFY")
    if (member(body, "name", str) or name).lower() != target.name:
        raise invalid("The name cannot be changed.")
    for field, value in {field: _read(state, body, field) for field in fields}.items():
        setattr(target, field, value)
    target.touch(state.clock.millis(), request.caller.name)
    return _info(state, target)


@routes.on("DELETE", "/{name}")
def delete(state: State, request: Request, name: str):
    state.lineage.remove_object(_find(state, request, name, "MANAGE").name)
    return {}


def lineage_of(state: State, request: Request) -> Lineage:
    if not state.settings.lineage_enabled:
        raise no_endpoint(request)
    return state.lineage


def update_mask(request: Request, allowed: list[str]) -> list[str]:
    fields = request.required("update_mask").split(",")
    if unknown := [field for field in fields if field not in allowed]:
        raise invalid(f"Invalid field '{unknown[0]}' in update_mask.")
    return fields


def _find(state: State, request: Request, name: str, privilege: str) -> ExternalMetadata:
    lineage_of(state, request)
    found = state.metastore.find_external(name)
    require(request.caller, privilege, found)
    return found


def _read(state: State, body: dict, field: str):
    """One field's checked value. An absent field is an empty one."""
    if field == "properties":
        return check_properties(member(body, field, dict) or {})
    if field == "columns":
        columns = members(body, field, str)
        if len(set(columns)) < len(columns):
            raise invalid("Column names must be unique.")
        state.lineage.check_column_names(columns)
        return columns
    value = member(body, field, str, required=field not in ("description", "url"))
    if field == "system_type" and value not in _SYSTEM_TYPES:
        raise invalid(f"Invalid system_type {value}.")
    if field == "owner" and not state.identities.exists(value):
        raise invalid(f"Could not find principal with name {value}.")
    if field in _LONGEST and len(value or "") > _LONGEST[field]:
        raise invalid(f"The {field} exceeds {_LONGEST[field]} characters.")
    return value


def _info(state: State, each: ExternalMetadata) -> dict:
    plain = ["id", "name", "owner", "created_by", "updated_by", *_FIELDS]
    return {field: getattr(each, field) or None for field in plain} | {
        "metastore_id": state.metastore.root.id,
        "create_time": to_iso(each.created_at),
        "update_time": to_iso(each.updated_at),
    }
