"""Cutting seeds into batches for whoever plays them, and handing the episodes back in order."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple, Protocol, TypeAlias

from deskplan.errors import DeskplanError
from deskplan.grader.statistics import Episode

Experiment: TypeAlias = Callable[[int], Episode]
"""Plays the episode of a seed. It can be pickled, and its `repr` says all that it depends on."""

BATCH_SECONDS = 0.2  # long enough to hide the cost of a message, short enough to lose little
BATCHES_A_WORKER = 4  # in flight, so that one slow episode does not idle the other workers

# Fast Downward's translator has global state, and a Dask worker may have several threads.
_ONE_AT_A_TIME = threading.Lock()


class Batch(NamedTuple):
    episodes: list[Episode]
    seconds: float


class Workers(Protocol):
    @property
    def count(self) -> int: ...

    def submit(self, experiment: Experiment, seeds: range) -> Future[Batch]: ...

    def wait_for(self, batch: Future[Batch]) -> Batch: ...


def play_one(experiment: Experiment, seed: int) -> Episode:
    try:
        return experiment(seed)
    except DeskplanError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise DeskplanError(
            f"The episode with seed {seed} crashed: {error!r} at {place.filename}:{place.lineno}"
        ) from error


def play_batch(experiment: Experiment, seeds: range) -> Batch:
    with _ONE_AT_A_TIME:
        began = time.perf_counter()
        return Batch([play_one(experiment, seed) for seed in seeds], time.perf_counter() - began)


def in_order(workers: Workers, experiment: Experiment, seeds: range) -> Iterator[Episode]:
    """Seed order makes sums and files the same for any number of workers. Only a few batches are
    in flight, so memory does not grow with the number of seeds."""
    flying: deque[Future[Batch]] = deque()
    size = 1
    while seeds or flying:
        room = BATCHES_A_WORKER * workers.count
        while seeds and len(flying) < room:
            # The last batches shrink, so that the workers finish together.
            taken = max(1, min(size, len(seeds) // room))
            flying.append(workers.submit(experiment, seeds[:taken]))
            seeds = seeds[taken:]
        batch = workers.wait_for(flying.popleft())
        size = int(BATCH_SECONDS * len(batch.episodes) / max(batch.seconds, 1e-3))
        yield from batch.episodes
