"""Running many episodes."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import TypeAlias

from deskplan.grader.statistics import Episode, Summary

Experiment: TypeAlias = Callable[[int], Episode]
"""Plays the episode of a seed. It can be pickled, and its `repr` says all that it depends on."""

MOST_EPISODES = 1_000_000


@dataclass(frozen=True)
class Pool:
    """How many episodes each experiment gets, and where they run."""

    episodes: int = 500
    seed: int = 1
    workers: int | None = None
    progress: Callable[[str, int, int], None] | None = None  # label, done, total

    @property
    def seeds(self) -> range:
        """The same for every experiment, so that arms are compared on the same desks."""
        return range(self.seed * MOST_EPISODES, self.seed * MOST_EPISODES + self.episodes)

    def run(self, experiment: Experiment, label: str = "") -> Summary:
        summary = Summary()
        with ProcessPoolExecutor(self.workers or os.cpu_count()) as pool:
            for episode in pool.map(experiment, self.seeds, chunksize=10):
                summary.add(episode)
                if self.progress:
                    self.progress(label, summary.episodes, self.episodes)
        return summary
