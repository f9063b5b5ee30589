"""What a test may change about the workspace, at any time."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Settings:
    latency: float = 0  # Real seconds added to every request.
    token_seconds: int = 3600
    # The host serves an account: calls must name their workspace, and tokens are the account's.
    custom_url: bool = False

    page_size: int | None = None  # Lowers every listing's own page size.
    empty_pages: bool = False  # Puts an empty page before each page of a catalog listing.
    unpaged_limit: int = 1000  # Longer table listings must ask for pages.

    longest_wait: float = 50  # Lowers wait_timeout, so that tests need not sit through it.
    chunk_rows: int = 10_000
    inline_limit: int = 25 * 2**20
    link_seconds: int = 900
    link_headers: bool = True  # Downloads need the link's http_headers.
    history_delay: float = 0  # Seconds before a statement shows in the query history.

    time_zone: str = "UTC"  # Of every SQL session.
    system_rows_limit: int | None = None  # A system table that gives more rows refuses the query.
    access_delay: float = 0  # Seconds before an event shows in system.access.
    tag_api_enabled: bool = True  # False: as in open-source Unity Catalog.
    missing_views: set[str] = field(default_factory=set)  # Of information_schema.
    # row_filters and column_masks have the column names in Databricks' reference, and not those
    # that its own dbt adapter selects.
    documented_policy_columns: bool = False

    # CREATE ... IF NOT EXISTS needs its privilege even where the object exists.
    if_not_exists_needs_privilege: bool = True
    external_access_enabled: bool = False

    lineage_enabled: bool = True  # False: a workspace without the lineage API.
    lineage_objects_limit: int = 10_000
    lineage_relationships_limit: int = 100_000
    lineage_columns_limit: int = 100_000  # Characters. Databricks does not publish its figure.
