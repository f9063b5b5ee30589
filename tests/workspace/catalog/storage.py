"""Paths in cloud storage, which only an external location opens to SQL."""

from ..errors import SqlError, denied
from ..identities import Identity
from .metastore import Metastore
from .objects import ExternalLocation
from .privileges import require


def is_external(path: str) -> bool:
    return path.startswith(("s3://", "abfss://", "gs://"))


def locate(metastore: Metastore, path: str, who: Identity | None = None) -> ExternalLocation:
    for location in metastore.external_locations.values():
        if f"{path}/".startswith(location.url.rstrip("/") + "/"):
            if who:
                require(who, "READ FILES", location)
            return location
    raise denied("User does not have permission SELECT on any file.")


def by_name(metastore: Metastore, name: str) -> ExternalLocation:
    if location := metastore.external_locations.get(name.lower()):
        return location
    message = f"External Location '{name}' does not exist."
    raise SqlError("EXTERNAL_LOCATION_DOES_NOT_EXIST", message, "42704")


def directories(location: ExternalLocation) -> set[str]:
    """A bucket has no folders but those that its files' names imply."""
    paths = [path.split("/") for path in location.files]
    return {"/".join(parts[:end]) for parts in paths for end in range(3, len(parts))}
