"""Episodes, and what many of them add up to."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import sqrt
from typing import Any, NamedTuple

Z_95 = 1.959964
MOST_SEEDS_LISTED = 10


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval for a proportion. Unlike the normal one, it is sound near 0 and 1."""
    if not trials:
        return 0.0, 1.0
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    reach = (
        Z_95 * sqrt(successes * (trials - successes) / trials + Z_95**2 / 4) / (trials + Z_95**2)
    )
    return round(max(0.0, centre - reach), 4), round(min(1.0, centre + reach), 4)


class Episode(NamedTuple):
    seed: int
    passed: bool  # the grader's word
    claimed: bool  # the agent's
    completion: float
    misfiled: int
    cause: str | None  # of a failure
    on_budget: bool  # it ended because tries, calls or time ran out
    calls: int
    actions: int  # calls that moved
    interventions: int
    robot_seconds: float
    thinking_seconds: float
    counts: Mapping[str, int] = {}  # whatever else a study tallies


class Summary:
    """Running totals, so that memory does not grow with the number of episodes."""

    def __init__(self, episodes: Iterable[Episode] = ()) -> None:
        self.episodes = 0
        self.causes: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.failed_seeds: list[int] = []
        self._totals: dict[str, float] = Counter()  # type: ignore[assignment]
        for episode in episodes:
            self.add(episode)

    @property
    def claims(self) -> int:
        """How many episodes the agent said were done."""
        return int(self._totals["claimed"])

    def add(self, episode: Episode) -> None:
        self.episodes += 1
        measures = episode._asdict() | {
            "false_done": episode.claimed and not episode.passed,
            "wrong_bin": episode.misfiled > 0,
        }
        for name, value in measures.items():
            if isinstance(value, int | float):
                self._totals[name] += value
        self.counts.update(episode.counts)
        if not episode.passed:
            self.causes[episode.cause or "unanticipated"] += 1
            if len(self.failed_seeds) < MOST_SEEDS_LISTED:
                self.failed_seeds.append(episode.seed)

    def as_json(self) -> dict[str, Any]:
        totals = self._totals

        def mean(name: str) -> float:
            return round(totals[name] / max(1, self.episodes), 4)

        busy = totals["robot_seconds"] + totals["thinking_seconds"]
        return {
            "episodes": self.episodes,
            "successes": totals["passed"],
            "interval": list(wilson(int(totals["passed"]), self.episodes)),
            "step_completion": mean("completion"),
            "false_done": totals["false_done"],
            "wrong_bin": totals["wrong_bin"],
            "ended_on_budget": totals["on_budget"],
            "interventions": mean("interventions"),
            "calls": mean("calls"),
            "actions": mean("actions"),
            "robot_seconds": mean("robot_seconds"),
            "idle_fraction": round(totals["thinking_seconds"] / busy, 6) if busy else 0.0,
            "causes": dict(self.causes.most_common()),
            "failed_seeds": self.failed_seeds,
        }
