"""A SQL warehouse."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

from ..clock import Clock
from ..errors import denied
from ..identities import Identity

PERMISSIONS = {"CAN_USE", "CAN_MONITOR", "CAN_MANAGE"}


@dataclass(eq=False)
class Warehouse:
    name: str
    clock: Clock = field(repr=False)
    on_ready: Callable[[], None] = field(repr=False)
    start_seconds: float | None = None  # On the workspace's clock. None: until `finish_starting`.
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    grants: dict[str, set[str]] = field(default_factory=dict)
    starts: int = 0  # How often a client woke it.
    _state: str = "RUNNING"
    _woken_at: int = 0

    @property
    def http_path(self) -> str:
        return f"/sql/1.0/warehouses/{self.id}"

    @property
    def state(self) -> str:
        timed = self._state == "STARTING" and self.start_seconds is not None
        if timed and self.clock.millis() >= self._woken_at + self.start_seconds * 1000:
            return "RUNNING"
        return self._state

    def stop(self) -> None:
        self._state = "STOPPED"

    def wake(self) -> None:
        if self._state == "STOPPED":
            self._state, self._woken_at = "STARTING", self.clock.millis()
            self.starts += 1

    def finish_starting(self) -> None:
        """Returns once the statements that waited for the warehouse have run."""
        self._state = "RUNNING"
        self.on_ready()

    def allows(self, who: Identity, any_of: set[str] = PERMISSIONS) -> bool:
        return who.admin or any(any_of & self.grants.get(name, set()) for name in who.principals)

    def require_use(self, who: Identity) -> None:
        if not self.allows(who):
            raise denied(f"You do not have permission to use the SQL Warehouse {self.id}.")
