"""Two arms on a real clock, with an MCP server in another process.

Usage: python -m benchmarks.arms latency [RUNS]
       python -m benchmarks.arms kills [KILLS [SEED]]
"""

import json
import multiprocessing
import socket
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

import deskplan
from benchmarks import booth
from deskplan.executor.events import Believed, Calling, Event, Replied
from deskplan.executor.journal import JOURNAL, read_journal
from deskplan.executor.memory import remember
from deskplan.studies.arms.catalogue import own

WORLD = own("booth").world
STEPS = 9


class Motion(NamedTuple):
    step: tuple[str, ...]
    began: float  # by the monotonic clock, which all processes share
    ended: float


@contextmanager
def child(work: Callable[[], object]) -> Iterator[multiprocessing.process.BaseProcess]:
    """Forked, so that it need not import anything again. It ends by SIGKILL."""
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


@contextmanager
def served(folder: Path, seed: int) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = spare.getsockname()
    with child(lambda: booth.serve(address[1], folder / "motions", seed)) as server:
        while server.is_alive():
            with suppress(OSError), socket.create_connection(address):
                break
            time.sleep(0.01)
        yield f"http://127.0.0.1:{address[1]}/mcp"


def motions(folder: Path) -> list[Motion]:
    lines = map(json.loads, (folder / "motions").read_text().splitlines())
    return [Motion(tuple(step), began, ended) for step, began, ended in lines]


def delays(seed: int, folder: Path) -> Iterator[tuple[str, float]]:
    """A step depends on its arm's step before, and painting on the fan too."""
    steps: dict[str, tuple[str, ...]] = {}
    called: dict[tuple[str, ...], float] = {}
    confirmed: dict[tuple[str, ...], float] = {}  # when the look replied
    looks: list[float] = []

    def listen(event: Event) -> None:  # after the journal, so its sync is counted
        match event:
            case Calling() if event.step:
                steps[event.id], called[event.step] = event.step, time.monotonic()
            case Replied() if event.id not in steps:
                looks.append(time.monotonic())
            case Believed() if event.concludes:
                confirmed[steps[event.concludes]] = looks[-1]

    with served(folder, seed) as url:
        options = {"time_unit": booth.TIME_UNIT, "out": folder / "run", "listener": listen}
        result = deskplan.solve(WORLD, mcp=url, **options)
    assert (result.outcome, result.failures) == ("done", ()), result
    done = motions(folder)
    for step, began, _ in done:
        needs = {step[1:2], *[()] * (step[0] == "paint")}
        if earlier := [m for m in done if m.step[1:2] in needs and m.began < began]:
            look = max(confirmed[motion.step] for motion in earlier)
            yield "confirming look's reply to the call", called[step] - look
            yield "confirming look's reply to the skill's start", began - look
            yield (
                "last dependency's end to the skill's start",
                began - max(m.ended for m in earlier),
            )


def kill_and_resume(seed: int, folder: Path) -> dict[str, object] | None:
    """None if the kill, at a random time after a random step's call, met under two in flight."""
    chance, run = Random(seed), folder / "run"
    with served(folder, seed) as url:
        calls = chance.randint(2, STEPS)
        with child(
            lambda: deskplan.solve(WORLD, mcp=url, time_unit=booth.TIME_UNIT, out=run)
        ) as client:
            while client.is_alive() and _steps_called(run) < calls:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 3 * booth.TIME_UNIT))
        if len(unjudged := remember(read_journal(run)).unjudged) < 2:
            return None
        result = deskplan.resume(run)
        time.sleep(14 * booth.TIME_UNIT)  # for any motion that is still going to reach the log
    done = motions(folder)
    times = Counter(motion.step for motion in done)
    return {
        "in flight": len(unjudged),
        "outcome": result.outcome,
        "all painted": sum(step[0] == "paint" for step in times) == len(booth.AREAS),
        "done twice": max(times.values()) > 1,
        "busy arm": any(
            a.step[1:2] == b.step[1:2] and a.began < b.began < a.ended for a in done for b in done
        ),
    }


def _steps_called(run: Path) -> int:
    return (run / JOURNAL).read_text().count('"step":[') if (run / JOURNAL).exists() else 0


def latency(runs: int = 60) -> None:
    samples: dict[str, list[float]] = {}
    for seed in range(runs):
        with TemporaryDirectory() as folder:
            for name, seconds in delays(seed, Path(folder)):
                samples.setdefault(name, []).append(1000 * seconds)
    for name, ms in samples.items():
        figures = (
            f"median {median(ms):.1f}, 95th {quantiles(ms, n=20)[-1]:.1f}, worst {max(ms):.1f}"
        )
        print(f"{name}: {figures} ms; {sum(each > 20 for each in ms)} of {len(ms)} over 20 ms")


def kills(count: int = 100, seed: int = 1000) -> None:
    tally = Counter[str]()
    while tally["kills"] < count:
        with TemporaryDirectory() as folder:
            result = kill_and_resume(seed := seed + 1, Path(folder))
        tally["kills" if result else "set aside"] += 1
        if result:
            tally.update(f"{name}: {value}" for name, value in result.items())
            if result["outcome"] != "done" or result["done twice"] or result["busy arm"]:
                print(f"seed {seed}: {result}", flush=True)
    for line, number in sorted(tally.items()):
        print(f"{number:4}  {line}")


if __name__ == "__main__":
    if sys.argv[1:2] not in (["latency"], ["kills"]):
        sys.exit(__doc__)
    deskplan.solve(WORLD)  # so that the planner is loaded before the clock starts
    {"latency": latency, "kills": kills}[sys.argv[1]](*map(int, sys.argv[2:]))
