"""When a look's frame was taken: whether it is news, and how long to wait for one that is."""

from collections import deque
from statistics import median
from typing import NamedTuple

JITTER = 0.015  # seconds by which two ages of one frame may disagree
FRAMES_TO_SETTLE = 125  # so that at the default settling time, a frame is a 25th of a second
LONGEST_FRAME = 1.0
LONGEST_POLL = 0.25
SETTLE_SECONDS = 5.0  # unless the user gives another
WARY_SECONDS = 15.0
LONGEST_WATCH = 30.0


class Delay(NamedTuple):
    """Seconds from a reply until its effects showed."""

    over: float  # a look this long after did not show them
    within: float
    in_all: float  # from the call's start


class _Frame(NamedTuple):
    data: object
    taken: float | None  # None: the rig does not say
    due: float  # when an equal reply may be taken for another frame
    differed: bool  # from the one before it, with nothing moving


class Frames:
    """A frame is news if it is from after the last motion, and is not one that was seen before.

    A look's `age` says when it was taken, or else the declared `lag` does. With neither, the lag
    is learnt from how long effects take to show.
    """

    def __init__(self, lag: float | None, settle_seconds: float | None, now: float) -> None:
        self._is_told = settle_seconds is not None
        self.settle_seconds = SETTLE_SECONDS if settle_seconds is None else settle_seconds
        self.still_since = self.advanced_at = now
        self.noisy = False  # so a repeated frame could repeat an error
        self.slowest: Delay | None = None
        self.least_lag = 0.0  # no effect has been known to show sooner, so looking sooner is idle
        self._lag, self._learnt_lag = lag, 0.0
        self._ages: deque[float] = deque(maxlen=8)
        self._delays: deque[Delay] = deque(maxlen=8)
        self._shortest_frame = min(self.settle_seconds / FRAMES_TO_SETTLE, LONGEST_FRAME)
        self._last: dict[str, _Frame] = {}  # by view
        self._took = 0.0  # by the last look, whose age includes it
        self._newest = -float("inf")
        self._next_poll, self._stale = now, 0

    @property
    def are_dated(self) -> bool:
        return bool(self._ages) or self._lag is not None

    @property
    def usual_lag(self) -> float:
        if self.are_dated:
            return min(self._ages, default=self._lag or 0.0)
        return self._learnt_lag

    def patience(self, wary: bool) -> float:
        """Seconds after a reply, for which an undated look may yet be from before it."""
        if self._is_told:
            return self.settle_seconds
        learnt = SETTLE_SECONDS + 2 * (self.slowest.over if self.slowest else 0.0)
        return min(max(learnt, WARY_SECONDS * wary), LONGEST_WATCH)

    def moved(self, now: float) -> None:
        self.still_since = self.advanced_at = now
        self._last.clear()

    def learn(self, delay: Delay) -> None:
        self._delays.append(delay)
        self._learnt_lag = median([each.within if each.over else 0.0 for each in self._delays])
        self.least_lag = min(each.over for each in self._delays)
        self.slowest = max(self.slowest or delay, delay)

    def pause(self, view: str, now: float) -> float:
        """Seconds until a look from that view is likely to be news."""
        due = max(self._next_poll, self.still_since + self.usual_lag * self.are_dated - self._took)
        if (last := self._last.get(view)) and not last.differed:
            due = max(due, last.due)
        return max(0.0, due - now)

    def admit(self, view: str, data: object, age: float | None, now: float, took: float) -> bool:
        """Whether a look that has just ended is news. `took` is its length, as the rig gave it."""
        last, taken = self._last.get(view), None if age is None else now - age
        repeats = last is not None and last.data == data and now < last.due
        self._took = took if age else 0.0
        if taken is None:
            news = not repeats and now >= self.still_since + (self._lag or 0) - 1e-9
            spacing = self._spacing() - took
        else:
            if taken > self._newest + JITTER:
                self._ages.append(now - taken)
                self._newest, self.advanced_at = taken, now
            earlier = last.taken if last and age else None
            margin = JITTER if last and last.data == data else 0.0
            news = taken >= self.still_since - 1e-9 and (
                earlier is None or taken > earlier + margin
            )
            spacing = 2 * JITTER - took if age else 0.0
        if news:
            differed = last is not None and last.data != data
            self._last[view] = _Frame(data, taken, now + spacing, differed)
            self._stale, self.advanced_at = 0, now
        else:
            self._stale += 1
            self._next_poll = now + min(JITTER * 1.5**self._stale, LONGEST_POLL)
            if last:
                self._last[view] = last._replace(differed=False)
        return news

    def _spacing(self) -> float:
        """The time between frames, for a rig that does not date them."""
        delays = list(self._delays)
        if len(delays) > 1 and max(d.in_all for d in delays[-2:]) < self._shortest_frame / 4:
            return 0.0  # it makes a frame for each look
        # A steady lag is a pipeline. One that varies is a wait for the next frame.
        spread = max(d.over for d in delays) - min(d.within for d in delays) if delays else 0.0
        period = min(max(self._lag or 0.0, spread), LONGEST_FRAME)
        return max(self._shortest_frame, period if self.noisy else period / 4)
