"""Getting and listing Unity Catalog's objects."""

from ..catalog.metastore import DEFAULT_CATALOG
from ..catalog.objects import Catalog, Function, Model, Schema, Securable, Table, Volume
from ..catalog.privileges import APPLICABLE, holds, require_sight, sees
from ..errors import denied, invalid, not_found
from ..state import WORKSPACE_ID, State
from ..web.messages import Request
from ..web.router import Routes
from .catalog_info import object_info
from .paging import asks_for_pages, catalog_page

routes = Routes("/api/2.1/unity-catalog")


@routes.on("GET", "/current-metastore-assignment")
def assignment(state: State, request: Request):
    return {
        "metastore_id": state.metastore.root.id,
        "workspace_id": WORKSPACE_ID,
        "default_catalog_name": DEFAULT_CATALOG,
    }


@routes.on("GET", "/metastore_summary")
def summary(state: State, request: Request):
    root = state.metastore.root
    return {
        "metastore_id": root.id,
        "global_metastore_id": f"aws:us-east-1:{root.id}",
        "name": root.name,
        "owner": root.owner,
        "cloud": "aws",
        "region": "us-east-1",
        "external_access_enabled": state.settings.external_access_enabled,
    }


@routes.on("GET", "/catalogs")
def list_catalogs(state: State, request: Request):
    return _list(state, request, Catalog, None)


@routes.on("GET", "/schemas")
def list_schemas(state: State, request: Request):
    catalog = find_visible(state, request, Catalog, request.required("catalog_name"))
    return _list(state, request, Schema, catalog)


@routes.on("GET", "/tables")
def list_tables(state: State, request: Request):
    return _list(state, request, Table, _named_schema(state, request))


@routes.on("GET", "/volumes")
def list_volumes(state: State, request: Request):
    return _list(state, request, Volume, _named_schema(state, request))


@routes.on("GET", "/functions")
def list_functions(state: State, request: Request):
    return _list(state, request, Function, _named_schema(state, request))


@routes.on("GET", "/models")
def list_models(state: State, request: Request):
    """Of one schema, or of the whole metastore."""
    is_named = request.text("catalog_name") or request.text("schema_name")
    visible = {
        model.full_name: model
        for schema in ([_named_schema(state, request)] if is_named else state.metastore.schemas())
        for model in schema.models.values()
        if sees(request.caller, model, request.flag("include_browse"))
    }
    found, token = catalog_page(state, request, visible, 100)
    infos = [object_info(state, request, each, listed=True) for each in found]
    return {"registered_models": infos, "next_page_token": token}


@routes.on("GET", "/external-locations")
def list_external_locations(state: State, request: Request):
    visible = {
        name: {"name": name, "id": each.id, "url": each.url, "owner": each.owner}
        for name, each in state.metastore.external_locations.items()
        if any(holds(request.caller, privilege, each) for privilege in APPLICABLE[each.kind])
    }
    found, token = catalog_page(state, request, visible, 1000)
    return {"external_locations": found, "next_page_token": token}


@routes.on("GET", "/external-locations/{name}")
def get_external_location(state: State, request: Request, name: str):
    if not (found := state.metastore.external_locations.get(name.lower())):
        raise not_found(f"External Location '{name}' does not exist.")
    if not any(holds(request.caller, privilege, found) for privilege in APPLICABLE[found.kind]):
        raise denied(f"User does not have any privileges on External Location '{name}'.")
    return {"name": found.name, "id": found.id, "url": found.url, "owner": found.owner}


@routes.on("GET", "/catalogs/{name}")
def get_catalog(state: State, request: Request, name: str):
    return object_info(state, request, find_visible(state, request, Catalog, name))


@routes.on("GET", "/schemas/{name}")
def get_schema(state: State, request: Request, name: str):
    return object_info(state, request, find_visible(state, request, Schema, name))


@routes.on("GET", "/tables/{name}")
def get_table(state: State, request: Request, name: str):
    return object_info(state, request, find_visible(state, request, Table, name))


@routes.on("GET", "/volumes/{name}")
def get_volume(state: State, request: Request, name: str):
    return object_info(state, request, find_visible(state, request, Volume, name))


@routes.on("GET", "/functions/{name}")
def get_function(state: State, request: Request, name: str):
    return object_info(state, request, find_visible(state, request, Function, name))


@routes.on("GET", "/models/{name}")
def get_model(state: State, request: Request, name: str):
    return object_info(state, request, find_visible(state, request, Model, name))


def find_visible[T](state: State, request: Request, kind: type[T], name: str) -> T:
    browse = request.flag("include_browse")
    found = state.metastore.find(kind, name, None if browse else request.caller)
    require_sight(request.caller, found, browse)
    return found


def _named_schema(state: State, request: Request) -> Schema:
    name = f"{request.required('catalog_name')}.{request.required('schema_name')}"
    return find_visible(state, request, Schema, name)


def _list(state: State, request: Request, kind: type, parent: Securable | None) -> dict:
    browse = request.flag("include_browse")
    visible = {
        name: each
        for name, each in state.metastore.children(parent, kind).items()
        if sees(request.caller, each, browse)
    }
    if (
        kind is Table
        and len(visible) > state.settings.unpaged_limit
        and not asks_for_pages(request)
    ):
        raise invalid("Too many tables to list at once: set max_results. Error code #UC-PGRQD")
    found, token = catalog_page(state, request, visible, 50 if kind is Table else 1000)
    infos = [object_info(state, request, each, listed=True) for each in found]
    return {f"{kind.kind.lower()}s": infos, "next_page_token": token}
