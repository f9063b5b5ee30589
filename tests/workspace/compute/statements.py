"""Takes statements from submission to their end.

There are no worker threads: `advance` runs whatever can run, whenever something changed. So once
a test has released a hold, finished starting a warehouse or moved the clock, the effect is there.
"""

import threading
import time

from ..clock import Clock
from ..errors import SqlError
from ..settings import Settings
from ..sql.engine import Engine
from ..trap import Trap, matches
from .chunks import split
from .statement import Statement


class StatementTrap(Trap):
    """Keeps statements RUNNING, or with a `failure` (code, message) fails them instead."""

    def __init__(self, lock, on_release, pattern, times, skip, cancellable, failure):
        super().__init__(lock, times, skip)
        self.cancellable = cancellable
        self.failure = failure
        self._pattern = pattern
        self._on_release = on_release

    def catches(self, statement: Statement) -> bool:
        return matches(self._pattern, statement.text) and self._catch(statement)

    def release(self) -> None:
        """Returns once the held statements have run."""
        super().release()
        self._on_release()


class Statements:
    def __init__(
        self,
        lock: threading.Condition,
        clock: Clock,
        settings: Settings,
        engine: Engine,
        crashes: list[Exception],
    ):
        self.by_id: dict[str, Statement] = {}  # In order of submission.
        self._unfinished: dict[Statement, list[StatementTrap]] = {}
        self._traps: list[StatementTrap] = []
        self._lock = lock
        self._clock = clock
        self._settings = settings
        self._engine = engine
        self._crashes = crashes

    def trap(self, pattern, times, skip, cancellable=True, failure=None) -> StatementTrap:
        trap = StatementTrap(self._lock, self.advance, pattern, times, skip, cancellable, failure)
        self._traps.append(trap)
        return trap

    def submit(self, statement: Statement) -> None:
        """Leaves it PENDING until the next `advance`."""
        statement.submitted_at = self._clock.millis()
        statement.warehouse.wake()
        self.by_id[statement.id] = statement
        self._unfinished[statement] = [trap for trap in self._traps if trap.catches(statement)]

    def advance(self) -> None:
        with self._lock:
            for statement, traps in list(self._unfinished.items()):
                if statement.warehouse.state != "RUNNING":
                    continue
                statement.state = "RUNNING"
                if any(not trap.failure and not trap.released for trap in traps):
                    continue
                if failure := next((trap.failure for trap in traps if trap.failure), None):
                    self._fail(statement, *failure)
                else:
                    self._run(statement)

    def wait(self, statement: Statement, seconds: float) -> None:
        """Until it ends, or the time has passed in reality or on the workspace's clock."""
        seconds = min(seconds, self._settings.longest_wait)
        real_end, clock_end = time.monotonic() + seconds, self._clock.millis() + seconds * 1000
        self.advance()
        while not statement.finished:
            if time.monotonic() >= real_end or self._clock.millis() >= clock_end:
                return
            self._lock.wait(0.02)
            self.advance()

    def cancel(self, statement: Statement) -> None:
        if not statement.finished and all(trap.cancellable for trap in self._unfinished[statement]):
            self._end(statement, "CANCELED")

    def close(self) -> None:
        for statement in list(self._unfinished):
            self._end(statement, "CANCELED")

    def _run(self, statement: Statement) -> None:
        try:
            statement.result = self._engine.run(
                statement.text,
                statement.caller,
                statement.catalog,
                statement.schema,
                statement.parameters,
                statement.id,
            )
            statement.chunks, statement.truncated = split(statement, self._settings)
        except SqlError as error:
            statement.sql_state = error.sql_state
            self._fail(statement, "BAD_REQUEST", str(error))
            return
        except Exception as bug:
            self._crashes.append(bug)
            self._fail(statement, "INTERNAL_ERROR", f"Test workspace bug: {bug!r}")
            return
        size, limit = (
            sum(len(chunk.data) for chunk in statement.chunks),
            self._settings.inline_limit,
        )
        if statement.disposition == "INLINE" and size > limit:
            message = (
                "Inline byte limit exceeded. Statements executed with disposition=INLINE can have "
                f"a result size of at most {limit} bytes. Use disposition=EXTERNAL_LINKS."
            )
            self._fail(statement, "BAD_REQUEST", message)
        else:
            self._end(statement, "SUCCEEDED")

    def _fail(self, statement: Statement, code: str, message: str) -> None:
        statement.error_code, statement.error = code, message
        self._end(statement, "FAILED")

    def _end(self, statement: Statement, state: str) -> None:
        statement.state, statement.ended_at = state, self._clock.millis()
        del self._unfinished[statement]
        self._lock.notify_all()
