"""The workspace's time."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta


class Clock:
    """Runs with real time until a test moves or freezes it. Times are epoch milliseconds."""

    def __init__(self, on_change: Callable[[], None]):
        self._on_change = on_change
        self._offset = 0
        self._frozen_at: int | None = None

    def millis(self) -> int:
        return self._base() + self._offset

    def now(self) -> datetime:
        return to_datetime(self.millis())

    def set(self, moment: datetime) -> None:
        self._offset = round(moment.timestamp() * 1000) - self._base()
        self._on_change()

    def advance(self, seconds: float = 0, **units: float) -> None:
        """Takes timedelta's units, as in `advance(hours=2)`."""
        self._offset += timedelta(seconds=seconds, **units) // timedelta(milliseconds=1)
        self._on_change()

    def freeze(self) -> None:
        """From now on only `set` and `advance` move the clock."""
        self._frozen_at = self._base()

    def _base(self) -> int:
        return time.time_ns() // 1_000_000 if self._frozen_at is None else self._frozen_at


def to_datetime(millis: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=millis)


def to_iso(millis: int) -> str:
    return to_datetime(millis).isoformat(timespec="milliseconds").replace("+00:00", "Z")
