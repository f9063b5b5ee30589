"""SCIM's lists of groups, users and service principals. Only an admin sees a group's members."""

import zlib

from ..identities import Identity
from ..state import State
from ..web.messages import Request
from ..web.router import Routes

routes = Routes("/api/2.0/preview/scim/v2")


@routes.on("GET", "/Groups")
def list_groups(state: State, request: Request):
    groups = []
    for name in sorted({group for each in state.people for group in each.groups}):
        group = {"id": str(zlib.crc32(name.encode())), "displayName": name}
        if request.caller.admin:
            group["members"] = [_member(each) for each in state.people if name in each.groups]
        groups.append(group)
    return _page(state, request, groups)


@routes.on("GET", "/Users")
def list_users(state: State, request: Request):
    users = (each for each in state.people if not each.client_id)
    return _page(state, request, [{"id": str(each.id), "userName": each.name} for each in users])


@routes.on("GET", "/ServicePrincipals")
def list_service_principals(state: State, request: Request):
    found = (each for each in state.people if each.client_id)
    return _page(state, request, [{"id": str(s.id), "applicationId": s.name} for s in found])


def _member(identity: Identity) -> dict:
    kind = "ServicePrincipals" if identity.client_id else "Users"
    number = str(identity.id)
    return {"value": number, "display": identity.display_name, "$ref": f"{kind}/{number}"}


def _page(state: State, request: Request, items: list[dict]) -> dict:
    start = request.number("startIndex") or 1
    size = min(request.number("count") or 100, state.settings.page_size or 10_000)
    page = items[start - 1 :][:size]
    return {
        "totalResults": len(items),
        "startIndex": start,
        "itemsPerPage": len(page),
        "Resources": page,
    }
