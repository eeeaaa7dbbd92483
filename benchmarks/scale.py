"""Studies at scale, measured through the command line. The figures are in docs/results/scale.md.

python benchmarks/scale.py speed | cluster | memory
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def running(module: str, *words: object, **options: Any) -> Iterator[psutil.Popen]:
    command = [sys.executable, "-m", module, *map(str, words)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


running_eval = partial(running, "deskplan", "eval", "--json")


def evaluated(*options: object) -> dict[str, Any]:
    with running_eval(*options) as process:
        return result_of(process)


def result_of(process: psutil.Popen) -> dict[str, Any]:
    """All but the one figure that rests on measured time."""
    result = json.loads(process.communicate(timeout=600)[0])
    del result["idle_fraction"]
    return result


def seeds_in(folder: Path) -> list[int]:
    texts = (path.read_text() for path in folder.glob("episodes/*.jsonl"))
    return [json.loads(line)["seed"] for text in texts for line in text.split("\n")[:-1]]


def wait_until(condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.02)


@contextmanager
def local_cluster(folder: Path, workers: int) -> Iterator[tuple[str, list[psutil.Popen]]]:
    """The address of a Dask scheduler on loopback, and its process followed by its workers'."""
    from distributed import Client

    card = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*words: str) -> psutil.Popen:
            return stack.enter_context(
                running("dask", *words, *LOOPBACK, stderr=subprocess.DEVNULL)
            )

        processes = [start("scheduler", "--port", "0", "--scheduler-file", str(card))]
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        alone = ("--nthreads", "1", "--no-nanny", "--local-directory", str(folder))
        processes += [start("worker", address, *alone) for _ in range(workers)]
        with Client(address, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == workers)
        yield address, processes


def speed(folder: Path) -> None:
    """500 standard episodes, start-up included."""
    for workers in (1, 2):
        began, cpu = time.perf_counter(), _children_cpu()
        evaluated("-n", 500, "--workers", workers, "--out", folder / str(workers))
        wall, cpu = time.perf_counter() - began, _children_cpu() - cpu
        print(f"{workers} workers: {wall:.1f} s, {cpu:.1f} s of CPU")


def cluster(folder: Path, episodes: int = 1000) -> None:
    """Two Dask workers, of which one is killed halfway, against a single process."""
    options = ("-n", episodes, "--drift-p", 0.15, "--miss-p", 0.1)
    with (
        local_cluster(folder, workers=2) as (address, processes),
        running_eval(*options, "--cluster", address, "--out", folder / "study") as study,
    ):
        wait_until(lambda: len(seeds_in(folder / "study")) >= episodes // 2)
        processes[-1].kill()
        print(f"killed a worker after {len(seeds_in(folder / 'study'))} episodes")
        result = result_of(study)
    seeds = seeds_in(folder / "study")
    print(
        f"{len(seeds)} episodes on disk, {len(set(seeds))} distinct, {result['successes']} passed"
    )
    print("the same as one process:", result == evaluated(*options, "--workers", 1))


def memory(folder: Path) -> None:
    """Resident memory during one long eval, as its file passes each mark."""
    marks, lines, peak = [10_000, 25_000, 50_000, 75_000], 0, {}
    options = ("-n", 100_000, "--loop", "plan-once", "--workers", 2, "--out", folder)
    with running_eval(*options) as study:
        wait_until(lambda: seeds_in(folder))
        (path,) = folder.glob("episodes/*.jsonl")
        with path.open("rb") as log:
            while study.poll() is None:
                lines += log.read().count(b"\n")
                with suppress(psutil.NoSuchProcess):
                    for process in [study, *study.children()]:
                        peak[process.pid] = max(peak.get(process.pid, 0), process.memory_info().rss)
                if marks and lines >= marks[0]:
                    print(f"{marks.pop(0):>7,} episodes: {_megabytes(peak, study.pid)}", flush=True)
                time.sleep(0.25)
        print(f"{result_of(study)['episodes']:>7,} episodes: {_megabytes(peak, study.pid)}")
    print(f"{path.stat().st_size / 2**20:.0f} MB on disk")


def _megabytes(peak: dict[int, int], parent: int) -> str:
    own, others = peak[parent] / 2**20, (sum(peak.values()) - peak[parent]) / 2**20
    return f"peak of {own:.1f} MB in the command, {others:.1f} MB in its {len(peak) - 1} children"


def _children_cpu() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (speed, cluster, memory)}
    for name in sys.argv[1:] or ["speed", "cluster"]:
        with TemporaryDirectory() as scratch:
            measures[name](Path(scratch))
