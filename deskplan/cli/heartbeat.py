"""A line now and then while a terminal would be silent, as during a slow skill or a long search."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock, Thread
from time import monotonic, sleep

from typer import echo, style

FIRST_BEAT, LONGEST_PAUSE = 5.0, 60.0  # seconds


class Heartbeat:
    """Says on stderr what is being waited for, at doubling intervals. A pipe is told nothing."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._thread: Thread | None = None
        self._activity: str | None = None
        self._since = self._due = 0.0

    def report(self, activity: str | None) -> None:
        """Begin timing this activity, such as "planning". None is rest."""
        with self._lock:
            self._activity, self._since, self._due = activity, monotonic(), FIRST_BEAT
        if activity and not self._thread and sys.stderr.isatty():
            self._thread = Thread(target=self._beat, daemon=True)
            self._thread.start()

    @contextmanager
    def during(self, activity: str | None) -> Iterator[None]:
        earlier = self._activity
        self.report(activity)
        try:
            yield
        finally:
            self.report(earlier)

    def _beat(self) -> None:
        with suppress(OSError):
            while True:
                sleep(FIRST_BEAT / 10)
                with self._lock:
                    waited = monotonic() - self._since
                    if self._activity and waited >= self._due:
                        self._due = waited + min(self._due, LONGEST_PAUSE)
                        line = f"  · still {self._activity}, {waited:.0f} s"
                        echo(style(line, dim=True), err=True)


HEARTBEAT = Heartbeat()  # there is one terminal, and a question must be able to silence it
