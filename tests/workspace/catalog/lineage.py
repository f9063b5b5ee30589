"""External metadata objects, the relationships between them, and the limits on both."""

import uuid
from dataclasses import dataclass, field

from ..errors import ApiError, already_exists, invalid
from ..identities import EVERYONE
from ..settings import Settings
from .metastore import Metastore
from .objects import ExternalMetadata, Securable, stored_name


@dataclass(frozen=True)
class End:
    kind: str  # table, external_metadata or path
    name: str
    securable: Securable = field(repr=False)  # So that a recreated table is another end.


@dataclass(eq=False)
class Relationship:
    source: End
    target: End
    columns: list[tuple[str, str]] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    updated_at: int = 0
    id: str = field(default_factory=lambda: str(uuid.uuid4()))


class Lineage:
    def __init__(self, metastore: Metastore, settings: Settings):
        self.objects = metastore.external
        self._relationships: list[Relationship] = []
        self._metastore = metastore
        self._settings = settings

    @property
    def relationships(self) -> list[Relationship]:
        """Those whose ends both still exist."""
        return [
            each
            for each in self._relationships
            if not (each.source.securable.dropped or each.target.securable.dropped)
        ]

    def add_object(self, new: ExternalMetadata) -> ExternalMetadata:
        new.name = stored_name(new.name)
        if new.name in self.objects:
            raise already_exists(f"External Metadata '{new.name}' already exists.")
        _check_quota(len(self.objects), self._settings.lineage_objects_limit, "external metadata")
        new.created_at = self._metastore.clock.millis()
        new.created_by = new.created_by or new.owner
        new.touch(new.created_at, new.created_by)
        new.grants[EVERYONE] = {"BROWSE"}
        self.objects[new.name] = new
        return new

    def remove_object(self, name: str) -> None:
        self.objects.pop(name.lower()).dropped = True

    def between(self, source: End, target: End) -> Relationship | None:
        ends = (source, target)
        return next(
            (each for each in self.relationships if (each.source, each.target) == ends), None
        )

    def add_relationship(self, new: Relationship) -> None:
        if self.between(new.source, new.target):
            message = "The external lineage relationship already exists."
            raise ApiError(409, "RESOURCE_ALREADY_EXISTS", message)
        limit = self._settings.lineage_relationships_limit
        _check_quota(len(self.relationships), limit, "external lineage")
        self._relationships.append(new)

    def remove_relationship(self, old: Relationship) -> None:
        self._relationships.remove(old)

    def check_column_names(self, names: list[str]) -> None:
        if sum(map(len, names)) > (limit := self._settings.lineage_columns_limit):
            raise invalid(f"The column names exceed {limit} characters in total.")


def check_properties(properties: dict) -> dict[str, str]:
    if not all(isinstance(value, str) for value in properties.values()):
        raise ApiError(400, "MALFORMED_REQUEST", "Property values must be strings.")
    if not all(key and value for key, value in properties.items()):
        raise invalid("Property keys and values cannot be empty.")
    if sum(len(key) + len(value) for key, value in properties.items()) > 5000:
        raise invalid("The properties exceed 5000 characters in total.")
    return properties


def _check_quota(count: int, limit: int, what: str) -> None:
    if count >= limit:
        raise ApiError(400, "QUOTA_EXCEEDED", f"The metastore's limit for {what} is {limit}.")
