"""One submitted statement."""

import uuid
from dataclasses import dataclass, field

from ..identities import Identity
from ..sql.result import Result
from .warehouse import Warehouse

HOUR = 3_600_000


@dataclass(eq=False, kw_only=True)
class Statement:
    text: str
    caller: Identity = field(repr=False)
    warehouse: Warehouse = field(repr=False)
    catalog: str | None = None
    schema: str | None = None
    parameters: dict[str, tuple[str | None, str]] = field(default_factory=dict)  # value, type
    tags: dict[str, str | None] = field(default_factory=dict)
    disposition: str = "INLINE"
    format: str = "JSON_ARRAY"
    row_limit: int | None = None
    byte_limit: int | None = None

    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    state: str = "PENDING"
    submitted_at: int = 0
    ended_at: int | None = None
    error: str | None = None
    error_code: str | None = None
    sql_state: str | None = None
    result: Result | None = field(default=None, repr=False)
    chunks: list = field(default_factory=list, repr=False)
    truncated: bool = False

    @property
    def finished(self) -> bool:
        return self.ended_at is not None

    def state_at(self, millis: int) -> str:
        """A result is kept for an hour."""
        closed = self.state == "SUCCEEDED" and millis >= self.ended_at + HOUR
        return "CLOSED" if closed else self.state

    def forgotten_at(self, millis: int) -> bool:
        """Only the query history knows of it from then on."""
        return self.finished and millis >= self.ended_at + 12 * HOUR
