"""The REST endpoints: one module for each family, each with its own `routes`."""

from . import (
    auth,
    catalog,
    consumers,
    directory,
    external_lineage,
    external_metadata,
    files,
    history,
    permissions,
    results,
    statements,
    tags,
    warehouses,
)

ROUTES = [
    *statements.routes,
    *results.routes,
    *catalog.routes,
    *consumers.routes,
    *directory.routes,
    *files.routes,
    *permissions.routes,
    *tags.routes,
    *external_metadata.routes,
    *external_lineage.routes,
    *history.routes,
    *warehouses.routes,
    *auth.routes,
]
