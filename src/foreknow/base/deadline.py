"""A time limit that long loops and waits check."""

import time

from foreknow.base.errors import DeadlinePassed


class Deadline:
    """A point in time, `seconds` from now. With None, it never passes."""

    def __init__(self, seconds: float | None = None) -> None:
        self._end = None if seconds is None else time.monotonic() + seconds

    def remaining(self) -> float | None:
        return None if self._end is None else max(0.0, self._end - time.monotonic())

    def passed(self) -> bool:
        return self._end is not None and time.monotonic() >= self._end

    def check(self, doing: str) -> None:
        """Raises DeadlinePassed if time is up. `doing` completes the message "out of time while ..."."""
        if self.passed():
            raise DeadlinePassed(f"out of time while {doing}")

    def share(self, fraction: float) -> "Deadline":
        """An earlier deadline for one step, after this fraction of the time left, so that later steps have some."""
        remaining = self.remaining()
        return Deadline(None if remaining is None else remaining * fraction)

    def at_least(self, seconds: float) -> "Deadline":
        """A deadline at least `seconds` away, for a last step without which the work so far would be lost."""
        remaining = self.remaining()
        return Deadline(None if remaining is None else max(remaining, seconds))


NEVER = Deadline()
