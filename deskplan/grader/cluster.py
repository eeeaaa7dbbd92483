"""Playing episodes on a Dask cluster. Dask itself plays again what a lost worker had taken."""

import logging
import time
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from typing import Any

from distributed import Client, KilledWorker

from deskplan.errors import DeskplanError, InputError
from deskplan.grader.batches import Batch, Experiment, in_order, play_batch
from deskplan.grader.statistics import Episode

CONNECT_SECONDS = 10
NO_WORKERS_SECONDS = 60


def play_on_cluster(
    experiment: Experiment, seeds: range, address: str
) -> Generator[Episode, None, None]:
    if not address.strip():  # Dask would take it as a call to start a cluster of its own
        raise InputError("--cluster needs an address, such as tcp://HOST:PORT.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise InputError(f"--cluster {address} is not like tcp://HOST:PORT: {error}") from None
    except OSError:
        raise DeskplanError(f"No Dask scheduler answers at {address}.") from None
    with _unlogged(), client:
        try:
            yield from in_order(_Cluster(client, address), experiment, seeds)
        except KilledWorker:
            raise DeskplanError("Each worker that took one of the batches died.") from None
        except ImportError as error:
            raise DeskplanError(f"Install this deskplan on every worker: {error}.") from None
        except (CancelledError, OSError):
            raise DeskplanError(f"The scheduler at {address} was lost.") from None


@contextmanager
def _unlogged() -> Iterator[None]:
    """A lost scheduler is reported once, by us. Dask, Tornado and asyncio would log tracebacks."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.ERROR))
    try:
        yield
    finally:
        logging.disable(before)


class _Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)

    @property
    def count(self) -> int:
        """Asked anew each time, since workers come and go."""
        return max(1, len(self._client.nthreads()))

    def submit(self, experiment: Experiment, seeds: range) -> Future[Batch]:
        return self._executor.submit(play_batch, experiment, seeds)  # type: ignore[no-any-return]

    def wait_for(self, batch: Future[Batch]) -> Batch:
        last_staffed = time.monotonic()
        while not wait([batch], timeout=1).done:
            if self._client.nthreads():
                last_staffed = time.monotonic()
            elif time.monotonic() - last_staffed > NO_WORKERS_SECONDS:
                raise DeskplanError(
                    f"The cluster has had no workers for {NO_WORKERS_SECONDS} s. "
                    f"Start some: dask worker {self._address} --nthreads 1"
                )
        return batch.result()
