"""What request faults and statement holds share."""

import re
import threading


def matches(pattern: str | None, text: str | None) -> bool:
    """Patterns are regular expressions, found anywhere and in any case. None matches anything."""
    return pattern is None or (text is not None and bool(re.search(pattern, text, re.I | re.S)))


class Trap:
    """Lets `skip` matches pass, then catches `times` of them (None: all) until released."""

    def __init__(self, lock: threading.Condition, times: int | None, skip: int):
        self.caught: list = []
        self.released = False
        self._lock = lock
        self._times = times
        self._skip = skip

    @property
    def hits(self) -> int:
        return len(self.caught)

    def wait(self, count: int = 1, timeout: float = 30):
        """Blocks until `count` were caught, and returns the last of those."""
        with self._lock:
            if not self._lock.wait_for(lambda: self.hits >= count, timeout):
                raise TimeoutError(f"caught {self.hits} of {count}")
            return self.caught[count - 1]

    def release(self) -> None:
        """Catches no more, and lets go of whatever is held."""
        with self._lock:
            self.released = True
            self._lock.notify_all()

    def __enter__(self):
        return self

    def __exit__(self, *_) -> None:
        self.release()

    def _catch(self, match) -> bool:
        if self.released or self.hits == self._times:
            return False
        if self._skip:
            self._skip -= 1
            return False
        self.caught.append(match)
        self._lock.notify_all()
        return True
