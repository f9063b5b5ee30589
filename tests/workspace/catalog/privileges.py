"""Who may do what."""

from ..errors import ApiError, denied
from ..identities import Identity
from .objects import Securable

_COMMON = {"ALL PRIVILEGES", "APPLY TAG", "MANAGE"}
_TABLE = _COMMON | {"SELECT", "MODIFY"}
_VOLUME = _COMMON | {"READ VOLUME", "WRITE VOLUME"}
_SCHEMA = _TABLE | _VOLUME | {"USE SCHEMA", "CREATE TABLE", "CREATE VOLUME", "CREATE FUNCTION"}
_SCHEMA |= {"EXECUTE", "EXTERNAL USE SCHEMA"}
APPLICABLE = {
    "Metastore": {"CREATE CATALOG", "CREATE EXTERNAL LOCATION", "CREATE EXTERNAL METADATA"},
    "Catalog": _SCHEMA | {"USE CATALOG", "CREATE SCHEMA", "BROWSE"},
    "Schema": _SCHEMA,
    "Table": _TABLE,
    "Volume": _VOLUME,
    "Function": {"ALL PRIVILEGES", "EXECUTE", "MANAGE"},
    "Model": _COMMON | {"EXECUTE"},
    "External Metadata": {"ALL PRIVILEGES", "BROWSE", "MANAGE", "MODIFY"},
    "External Location": {"ALL PRIVILEGES", "BROWSE", "MANAGE", "READ FILES", "WRITE FILES"},
}
KNOWN = set().union(*APPLICABLE.values())
_TO_SEE = {"Catalog": "USE CATALOG", "Schema": "USE SCHEMA", "Table": "SELECT"}
_TO_SEE |= {"Volume": "READ VOLUME", "Function": "EXECUTE", "Model": "EXECUTE"}


def applicable(privilege: str, target: Securable) -> str:
    """The privilege in its SQL spelling. Refuses one that cannot be granted on the target."""
    privilege = privilege.upper().replace("_", " ")
    if privilege not in APPLICABLE[target.kind]:
        message = f"Privilege {privilege} is not applicable to this entity [{target.full_name}]."
        raise ApiError(400, "PRIVILEGE_NOT_APPLICABLE_TO_ENTITY", message)
    if (privilege, target.kind) == ("EXTERNAL USE SCHEMA", "Schema") and not target.managed_root:
        entity = f"{target.full_name}:SCHEMA/SCHEMA_DB_STORAGE"
        message = f"Privilege {privilege} is not applicable to this entity [{entity}]."
        raise ApiError(400, "PRIVILEGE_NOT_APPLICABLE_TO_ENTITY", message)
    return privilege


def holds(who: Identity, privilege: str, target: Securable) -> bool:
    """Grants are inherited downwards. Ownership is not."""
    if who.admin:
        return True
    principals = who.principals
    held = {
        each for link in target.chain() for name in principals for each in link.grants.get(name, ())
    }
    if privilege in held or privilege == "EXTERNAL USE SCHEMA":
        return privilege in held
    return target.owner in principals or ("ALL PRIVILEGES" in held and privilege != "MANAGE")


def manages(who: Identity, target: Securable) -> bool:
    """May grant on it, drop it and give it away."""
    return any(holds(who, "MANAGE", link) for link in target.chain())


def sees(who: Identity, target: Securable, browse: bool = False) -> bool:
    if who.admin:
        return True
    if browse and holds(who, "BROWSE", list(target.chain())[-1]):
        return True
    return all(
        holds(who, _TO_SEE[link.kind], link) or manages(who, link) for link in target.chain()
    )


def shown_principals(who: Identity, target: Securable) -> set[str] | None:
    """Whose grants on it information_schema shows; None for everyone's. MANAGE does not suffice."""
    principals = who.principals
    owns = who.admin or any(link.owner in principals for link in target.chain())
    return None if owns else principals


def require(who: Identity, privilege: str, target: Securable) -> None:
    if not holds(who, privilege, target):
        raise _missing(privilege, target)


def require_manage(who: Identity, target: Securable) -> None:
    if not manages(who, target):
        raise _missing("MANAGE", target)


def require_use(who: Identity, target: Securable) -> None:
    """The USE privileges from the catalog down to the target."""
    for link in reversed(list(target.chain())):
        if link.kind in ("Catalog", "Schema"):
            require(who, _TO_SEE[link.kind], link)


def require_sight(who: Identity, target: Securable, browse: bool = False) -> None:
    if not sees(who, target, browse):
        require_use(who, target)
        raise _missing(_TO_SEE[target.kind], target)


def _missing(privilege: str, target: Securable) -> ApiError:
    return denied(f"User does not have {privilege} on {target.kind} '{target.full_name}'.")
