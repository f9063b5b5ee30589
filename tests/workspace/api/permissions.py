"""An object's grants, alone or with the inherited ones. Ownership is not among them."""

from collections import defaultdict

from ..catalog.objects import Catalog, Function, Model, Schema, Securable, Table, Volume
from ..catalog.privileges import APPLICABLE, manages, require_manage
from ..errors import ApiError, invalid
from ..state import State
from ..web.messages import Request
from ..web.router import Routes
from .paging import catalog_page

_KINDS = {"catalog": Catalog, "schema": Schema, "table": Table, "volume": Volume}

routes = Routes("/api/2.1/unity-catalog")


@routes.on("GET", "/permissions/{securable_type}/{name}")
def direct(state: State, request: Request, securable_type: str, name: str):
    target = _find(state, request, securable_type.lower(), name)
    shown = _principals(state, request, target)
    assignments = {
        principal: {"principal": principal, "privileges": [p.replace(" ", "_") for p in held]}
        for principal, held in target.grants.items()
        if held and (shown is None or principal in shown)
    }
    found, token = catalog_page(state, request, assignments, 1000)
    return {"privilege_assignments": found, "next_page_token": token}


@routes.on("GET", "/effective-permissions/{securable_type}/{name}")
def effective(state: State, request: Request, securable_type: str, name: str):
    if 0 < (request.number("max_results") or 0) < 150:
        raise invalid("max_results must be 0, or at least 150.")
    target = _find(state, request, securable_type.lower(), name)
    shown = _principals(state, request, target)
    by_principal = defaultdict(list)
    for link in target.chain():
        origin = {"inherited_from_type": link.kind.upper(), "inherited_from_name": link.full_name}
        for principal, privileges in link.grants.items():
            for privilege in sorted(privileges & APPLICABLE[target.kind]):
                entry = {"privilege": privilege.replace(" ", "_")}
                by_principal[principal].append(entry if link is target else entry | origin)
    assignments = {
        principal: {"principal": principal, "privileges": privileges}
        for principal, privileges in by_principal.items()
        if shown is None or principal in shown
    }
    found, token = catalog_page(state, request, assignments, 1000)
    return {"privilege_assignments": found, "next_page_token": token}


def _find(state: State, request: Request, kind: str, name: str) -> Securable:
    if kind in _KINDS:
        return state.metastore.find(_KINDS[kind], name, request.caller)
    if kind == "function":  # A model counts as one.
        above, _, last = name.lower().rpartition(".")
        is_model = last in state.metastore.find(Schema, above, request.caller).models
        return state.metastore.find(Model if is_model else Function, name, request.caller)
    if kind == "external_metadata":
        return state.metastore.find_external(name)
    if kind != "metastore":
        raise invalid(f"Invalid securable type {kind}.")
    if name != state.metastore.root.id:
        raise ApiError(404, "METASTORE_DOES_NOT_EXIST", f"Metastore '{name}' does not exist.")
    return state.metastore.root


def _principals(state: State, request: Request, target: Securable) -> set[str] | None:
    """Whose grants to show; None for everyone's, which takes managing the object."""
    caller, asked = request.caller, request.text("principal")
    if not asked:
        return None if manages(caller, target) else caller.principals
    if asked not in caller.principals:
        require_manage(caller, target)
    if not state.identities.exists(asked):
        raise ApiError(404, "PRINCIPAL_DOES_NOT_EXIST", f"Could not find principal {asked}.")
    return state.identities.principals_of(asked)
