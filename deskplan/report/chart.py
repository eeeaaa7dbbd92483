"""The time chart of a run with time, numbers or several arms. Places are in per cent."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import floor, log10
from typing import NamedTuple

from deskplan.report.frames import Frame
from deskplan.report.replay import Replay

MOST_PLOTS = 8
SLICES = 200  # of the run. A plot keeps the highest, the lowest and the last value of each


class Bar(NamedTuple):
    frame: Frame
    left: float
    width: float
    row: int  # steps that overlap within a lane lie one above the other


class Lane(NamedTuple):
    name: str
    bars: list[Bar]
    rows: int


class Plot(NamedTuple):
    name: str
    path: str  # SVG, in a box of 100 by 100
    low: float
    high: float


class Chart:
    def __init__(self, replay: Replay) -> None:
        self._seconds = replay.seconds or 1
        frames: dict[str, list[Frame]] = {name: [] for name in replay.lanes.names}
        for frame in replay.frames:
            if frame.lane is not None:
                frames[frame.lane].append(frame)
        self.lanes = [self._lane(name, each) for name, each in frames.items() if each]
        changing = {n: each for n, each in replay.numbers.items() if len({v for _, v in each}) > 1}
        self.plots = [self._plot(*each) for each in sorted(changing.items())[:MOST_PLOTS]]
        self.unplotted = len(changing) - len(self.plots)

    def place(self, seconds: float) -> float:
        return round(100 * seconds / self._seconds, 2)

    def ticks(self) -> Iterator[float]:
        decade = 10.0 ** floor(log10(self._seconds / 10))
        step = next(n * decade for n in (1, 2, 5, 10) if self._seconds <= 10 * n * decade + 1e-9)
        return (n * step for n in range(int(0.97 * self._seconds / step) + 1))

    def _lane(self, name: str, frames: Sequence[Frame]) -> Lane:
        bars, ends = [], dict[int, float]()
        for frame in frames:
            call = frame.calls[0]
            row = next((row for row, end in ends.items() if end <= call.began), len(ends))
            ends[row] = self._seconds if call.ended is None else call.ended
            bars.append(Bar(frame, self.place(call.began), self.place(ends[row] - call.began), row))
        return Lane(name, bars, len(ends))

    def _plot(self, name: str, series: Sequence[tuple[float, float]]) -> Plot:
        low, high = min(value for _, value in series), max(value for _, value in series)
        moves: list[str] = []
        for part, points in groupby(series, lambda point: int(SLICES * point[0] / self._seconds)):
            heights = [round(100 * (high - value) / (high - low or 1)) for _, value in points]
            kept = (key for key, _ in groupby([min(heights), max(heights), heights[-1]]))
            start = (
                f"H{100 * part / SLICES:g}" if moves else f"M{100 * part / SLICES:g} {heights[0]}"
            )
            moves.append(start + "".join(f"V{height}" for height in kept))
        return Plot(name, "".join(moves) + "H100", low, high)
