"""Running many episodes."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from loky import cpu_count

from deskplan.errors import InputError
from deskplan.extras import require
from deskplan.grader.batches import Experiment as Experiment
from deskplan.grader.batches import play_one
from deskplan.grader.processes import play_in_processes
from deskplan.grader.statistics import Episode, Summary
from deskplan.grader.store import EpisodeLog

MOST_EPISODES = 1_000_000
MOST_WORKERS = 512


@dataclass(frozen=True)
class Pool:
    """How many episodes each experiment gets, where they run, and where they are kept."""

    episodes: int = 500
    seed: int = 1
    workers: int | None = None  # None: one a core; 1: in this process
    progress: Callable[[str, int, int], None] | None = None  # label, done, total
    cluster: str | None = None  # a Dask scheduler's address
    folder: Path | None = None  # episodes found here are not played again

    def __post_init__(self) -> None:
        if not 1 <= self.episodes <= MOST_EPISODES:
            raise InputError(f"The number of episodes must be from 1 to {MOST_EPISODES:,}.")
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise InputError(f"The number of workers must be from 1 to {MOST_WORKERS}.")
        if self.cluster is not None:
            if self.workers is not None:
                raise InputError("A cluster has its own workers. Give --workers or --cluster.")
            require("cluster", "--cluster")

    @property
    def seeds(self) -> range:
        """The same for every experiment, so that arms are compared on the same desks."""
        return range(self.seed * MOST_EPISODES, self.seed * MOST_EPISODES + self.episodes)

    def run(self, experiment: Experiment, label: str = "") -> Summary:
        summary = Summary()
        with closing(self._episodes(experiment, label)) as episodes:
            for episode in episodes:
                summary.add(episode)
                if self.progress:
                    self.progress(label, summary.episodes, self.episodes)
        return summary

    def _episodes(self, experiment: Experiment, label: str) -> Generator[Episode, None, None]:
        seeds = self.seeds
        if self.folder is None:
            yield from self._play(experiment, seeds)
            return
        log = EpisodeLog(self.folder, label, repr((self.seed, experiment)))
        for episode in log.recorded(seeds):
            seeds = seeds[1:]
            yield episode
        if seeds:
            with closing(self._play(experiment, seeds)) as played:
                yield from log.extend(played)

    def _play(self, experiment: Experiment, seeds: range) -> Generator[Episode, None, None]:
        if self.cluster is not None:
            from deskplan.grader.cluster import play_on_cluster

            return play_on_cluster(experiment, seeds, self.cluster)
        workers = min(self.workers or cpu_count(), self.episodes)
        if workers > 1:
            return play_in_processes(experiment, seeds, workers)
        return (play_one(experiment, seed) for seed in seeds)
