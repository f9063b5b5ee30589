"""The securable objects. Tests may read their fields, and set them to edit behind a client."""

import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ..errors import SqlError, invalid
from .types import Column, Policy


@dataclass(eq=False, kw_only=True)
class Securable:
    kind: ClassVar[str] = "Metastore"

    name: str
    owner: str
    parent: "Securable | None" = field(default=None, repr=False)
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    comment: str | None = None
    properties: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    grants: dict[str, set[str]] = field(default_factory=dict)  # By principal.
    created_at: int = 0
    created_by: str = ""
    updated_at: int = 0
    updated_by: str = ""
    dropped: bool = False

    def chain(self) -> Iterator["Securable"]:
        """This object, then its schema and catalog."""
        yield self
        if self.parent:
            yield from self.parent.chain()

    @property
    def full_name(self) -> str:
        return f"{self.parent.full_name}.{self.name}" if self.parent else self.name

    def touch(self, millis: int, by: str) -> None:
        self.updated_at, self.updated_by = millis, by


@dataclass(frozen=True)
class PrimaryKey:
    name: str
    columns: list[str]


@dataclass(frozen=True)
class ForeignKey:
    name: str
    columns: list[str]
    parent: "Table"
    parent_columns: list[str]

    def parent_position(self, index: int) -> int | None:
        """Of the column that the one at `index` refers to, in the parent's primary key, from 1."""
        unique = self.parent.primary_key.columns if self.parent.primary_key else []
        column = self.parent_columns[index]
        return unique.index(column) + 1 if column in unique else None


@dataclass(eq=False, kw_only=True)
class Table(Securable):
    kind = "Table"

    columns: list[Column]
    primary_key: PrimaryKey | None = None
    table_type: str = "MANAGED"
    format: str | None = "DELTA"
    foreign_keys: list[ForeignKey] = field(default_factory=list, repr=False)
    view_definition: str | None = None
    row_filter: Policy | None = None
    loaded_files: set[str] = field(default_factory=set)  # What COPY INTO skips.
    commits: list = field(default_factory=list, repr=False)
    iceberg: Any = field(default=None, repr=False)  # A managed Iceberg table's current Version.

    def find_column(self, name: str) -> Column | None:
        return next((each for each in self.columns if each.name.lower() == name.lower()), None)

    def column(self, name: str) -> Column:
        if column := self.find_column(name):
            return column
        message = f"A column with name `{name}` cannot be resolved in {self.full_name}."
        raise SqlError("UNRESOLVED_COLUMN.WITH_SUGGESTION", message, "42703")

    @property
    def keys(self) -> list[PrimaryKey | ForeignKey]:
        return [self.primary_key, *self.foreign_keys] if self.primary_key else self.foreign_keys

    @property
    def location(self) -> str | None:
        if self.view_definition is not None:
            return None
        if root := self.parent.managed_root:
            return f"{root.rstrip('/')}/__unitystorage/schemas/{self.parent.id}/tables/{self.id}"
        return f"s3://test-workspace/__unitystorage/tables/{self.id}"


@dataclass(frozen=True)
class File:
    data: bytes = field(repr=False)
    modified_at: int


@dataclass(eq=False, kw_only=True)
class Volume(Securable):
    kind = "Volume"

    # Both hold whole paths, from /Volumes on, without a final slash.
    files: dict[str, File] = field(default_factory=dict)
    directories: set[str] = field(default_factory=set)

    @property
    def root(self) -> str:
        return "/Volumes/" + self.full_name.replace(".", "/")

    @property
    def location(self) -> str:
        return f"s3://test-workspace/__unitystorage/volumes/{self.id}"


@dataclass(eq=False, kw_only=True)
class Function(Securable):
    kind = "Function"

    parameters: list[Column] = field(default_factory=list)
    returns: str = "STRING"
    definition: str = "NULL"
    language: str | None = None  # None for SQL.


@dataclass(eq=False, kw_only=True)
class Model(Securable):
    kind = "Model"


@dataclass(eq=False, kw_only=True)
class Schema(Securable):
    kind = "Schema"

    tables: dict[str, Table] = field(default_factory=dict, repr=False)
    volumes: dict[str, Volume] = field(default_factory=dict, repr=False)
    functions: dict[str, Function] = field(default_factory=dict, repr=False)
    models: dict[str, Model] = field(default_factory=dict, repr=False)
    storage_root: str | None = None

    @property
    def managed_root(self) -> str | None:
        """None on default storage, even where that shows as a storage root."""
        root = self.storage_root or self.parent.storage_root
        return None if root and root.startswith("s3://dbstorage-") else root


@dataclass(eq=False, kw_only=True)
class Catalog(Securable):
    kind = "Catalog"

    catalog_type: str = "MANAGED_CATALOG"
    schemas: dict[str, Schema] = field(default_factory=dict, repr=False)
    storage_root: str | None = None


@dataclass(eq=False, kw_only=True)
class ExternalLocation(Securable):
    kind = "External Location"

    url: str
    files: dict[str, File] = field(default_factory=dict)  # By URL.


@dataclass(eq=False, kw_only=True)
class ExternalMetadata(Securable):
    kind = "External Metadata"

    system_type: str = "OTHER"
    entity_type: str = ""
    description: str | None = None
    url: str | None = None
    columns: list[str] = field(default_factory=list)


def stored_name(name: str) -> str:
    """The name as Unity Catalog keeps it. Refuses one that it would not."""
    if not 0 < len(name) <= 255 or re.search(r"[. /\x00-\x1f\x7f]", name):
        raise invalid(
            f'"{name}" is not a valid name. A name has 1 to 255 characters and cannot contain '
            "spaces, periods, forward slashes, or control characters."
        )
    return name.lower()
