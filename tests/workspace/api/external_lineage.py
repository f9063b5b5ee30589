"""External lineage relationships."""

from ..catalog.lineage import End, Relationship, check_properties
from ..catalog.objects import Table
from ..catalog.privileges import require, require_sight
from ..catalog.volumes import locate
from ..clock import to_iso
from ..errors import invalid, not_found
from ..state import State
from ..web.messages import Request, member, members
from ..web.router import Routes
from .external_metadata import lineage_of, update_mask
from .paging import sized_page

# Each kind of end, and the field that names it.
_NAMED_BY = {"table": "name", "external_metadata": "name", "path": "url", "model_version": "name"}
_AS_SOURCE = {"table": "SELECT", "external_metadata": "MODIFY", "path": "READ VOLUME"}
_AS_TARGET = {"table": "MODIFY", "external_metadata": "MODIFY", "path": "WRITE VOLUME"}

routes = Routes("/api/2.0/lineage-tracking/external-lineage")


@routes.on("POST")
def create(state: State, request: Request):
    lineage, body = lineage_of(state, request), request.json()
    new = Relationship(*_ends(state, request, body), updated_at=state.clock.millis())
    new.columns, new.properties = _columns(state, body, new), _properties(body)
    lineage.add_relationship(new)
    return _info(new)


@routes.on("PATCH")
def update(state: State, request: Request):
    fields, body = update_mask(request, ["columns", "properties"]), request.json()
    found = _existing(state, request, body)
    columns = _columns(state, body, found) if "columns" in fields else found.columns
    properties = _properties(body) if "properties" in fields else found.properties
    found.columns, found.properties, found.updated_at = columns, properties, state.clock.millis()
    return _info(found)


@routes.on("DELETE")
def delete(state: State, request: Request):
    prefix = "external_lineage_relationship"
    body = {side: _from_query(request, f"{prefix}.{side}") for side in ("source", "target")}
    state.lineage.remove_relationship(_existing(state, request, body))
    return {}


@routes.on("GET")
def list_relationships(state: State, request: Request):
    lineage = lineage_of(state, request)
    sides = {"UPSTREAM": ("target", "source"), "DOWNSTREAM": ("source", "target")}
    if (direction := request.required("lineage_direction")) not in sides:
        raise invalid(f"Invalid lineage_direction {direction}.")
    near, far = sides[direction]
    end = _end(state, request, _from_query(request, "object_info"))
    if end.kind == "external_metadata":
        require(request.caller, "BROWSE", end.securable)
    else:
        require_sight(request.caller, end.securable, browse=True)
    touching = {each.id: each for each in lineage.relationships if getattr(each, near) == end}
    found, token = sized_page(state, request, touching)
    entries = [
        {"external_lineage_info": _info(each), **_far_end(getattr(each, far), each)}
        for each in found
    ]
    return {"external_lineage_relationships": entries, "next_page_token": token}


def _from_query(request: Request, prefix: str) -> dict:
    named = {kind: request.text(f"{prefix}.{kind}.{key}") for kind, key in _NAMED_BY.items()}
    return {kind: {_NAMED_BY[kind]: name} for kind, name in named.items() if name}


def _end(state: State, request: Request, body: dict) -> End:
    kinds = [kind for kind in _NAMED_BY if member(body, kind, dict) is not None]
    if len(kinds) != 1:
        raise invalid(f"An object must be exactly one of {', '.join(_NAMED_BY)}.")
    [kind] = kinds
    name = member(body[kind], _NAMED_BY[kind], str, required=True)
    if kind == "table":
        return End(kind, name.lower(), state.metastore.find(Table, name, request.caller))
    if kind == "external_metadata":
        return End(kind, name.lower(), state.metastore.find_external(name))
    if kind == "path":
        return End(kind, name, locate(state.metastore, name, request.caller)[0])
    raise not_found(f"Model '{name}' does not exist.")


def _ends(state: State, request: Request, body: dict) -> tuple[End, End]:
    source = _end(state, request, member(body, "source", dict, required=True))
    target = _end(state, request, member(body, "target", dict, required=True))
    if "external_metadata" not in (source.kind, target.kind):
        raise invalid("The source or the target must be an external metadata object.")
    require(request.caller, _AS_SOURCE[source.kind], source.securable)
    require(request.caller, _AS_TARGET[target.kind], target.securable)
    return source, target


def _existing(state: State, request: Request, body: dict) -> Relationship:
    found = lineage_of(state, request).between(*_ends(state, request, body))
    if not found or member(body, "id", str) not in (None, found.id):
        raise not_found("The external lineage relationship does not exist.")
    return found


def _properties(body: dict) -> dict[str, str]:
    return check_properties(member(body, "properties", dict) or {})


def _columns(state: State, body: dict, relationship: Relationship) -> list[tuple[str, str]]:
    pairs = [
        (member(pair, "source", str, required=True), member(pair, "target", str, required=True))
        for pair in members(body, "columns", dict)
    ]
    state.lineage.check_column_names([name for pair in pairs for name in pair])
    for pair in pairs:
        for name, end in zip(pair, (relationship.source, relationship.target), strict=True):
            undeclared = end.kind == "external_metadata" and name not in end.securable.columns
            if undeclared or (end.kind == "table" and not end.securable.find_column(name)):
                raise invalid(f"Column '{name}' is not among the columns of '{end.name}'.")
    return pairs


def _info(relationship: Relationship) -> dict:
    source, target = relationship.source, relationship.target
    return {
        "id": relationship.id,
        "source": {source.kind: {_NAMED_BY[source.kind]: source.name}},
        "target": {target.kind: {_NAMED_BY[target.kind]: target.name}},
        "columns": [{"source": left, "target": right} for left, right in relationship.columns],
        "properties": relationship.properties or None,
    }


def _far_end(end: End, relationship: Relationship) -> dict:
    info, far = {"event_time": to_iso(relationship.updated_at)}, end.securable
    if end.kind == "path":
        return {"file_info": info | {"path": end.name, "securable_name": far.full_name}}
    if end.kind == "table":
        info |= {"catalog_name": far.parent.parent.name, "schema_name": far.parent.name}
    else:
        info |= {"system_type": far.system_type, "entity_type": far.entity_type}
    return {f"{end.kind}_info": info | {"name": far.name}}
