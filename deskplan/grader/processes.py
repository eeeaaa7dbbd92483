"""Playing episodes in worker processes on this machine."""

import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from multiprocessing import resource_tracker

from loky import BrokenProcessPool, get_reusable_executor

from deskplan.errors import DeskplanError
from deskplan.grader.batches import Batch, Experiment, in_order, play_batch
from deskplan.grader.statistics import Episode

MOST_DEATHS = 3  # with no episode finished between them: then the episode is the killer
# There is a worker for each core, so numerical libraries must not start a thread for each too.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LP_NUM_THREADS"], "1")


def play_in_processes(
    experiment: Experiment, seeds: range, count: int
) -> Generator[Episode, None, None]:
    """If a worker dies, new ones carry on from the first episode that is missing."""
    deaths = 0
    while seeds:
        workers = _Processes(count)
        try:
            for episode in in_order(workers, experiment, seeds):
                seeds, deaths = seeds[1:], 0
                yield episode
        except BrokenProcessPool:
            if (deaths := deaths + 1) == MOST_DEATHS:
                raise DeskplanError(
                    f"A worker died {deaths} times near seed {seeds[0]}. It may be short of "
                    "memory: try fewer --workers."
                ) from None
        except BaseException:
            workers.kill()
            raise


class _Processes:
    """loky starts fresh interpreters, since OpenGL does not survive a fork. It keeps them from one
    experiment to the next, and does not run the user's script again in each."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._executor = get_reusable_executor(
            count, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD
        )

    def submit(self, experiment: Experiment, seeds: range) -> Future[Batch]:
        with _sigint_held_back():
            return self._executor.submit(play_batch, experiment, seeds)  # type: ignore[no-any-return]

    def wait_for(self, batch: Future[Batch]) -> Batch:
        return batch.result()

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)


@contextmanager
def _sigint_held_back() -> Iterator[None]:
    """Ctrl-C reaches the whole process group, and only the parent should answer it. A worker that
    starts in here inherits the mask, which covers the time that it spends importing."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # loky would do this later, and it lifts the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _serve(parent: int) -> None:
    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
