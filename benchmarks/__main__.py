"""Time each feature through each interface that offers it, on a small and a large input.

Usage: python -m benchmarks [SEED]

The seed picks the inputs, so a new one gives desks that nothing was tuned to. Command times are for
the whole process. Python and MCP times are for a warm process and an open connection.
"""

import shlex
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import deskplan
from benchmarks.desks import Desk
from benchmarks.planning import DESKPLAN, process

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
FOLDERS = (f"run{number}" for number in count())


def command(*words):
    return process(*DESKPLAN, *map(str, words)).wall


def timed(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


def serve(*words):
    return shlex.join([*DESKPLAN, "serve", *map(str, words)])


@contextmanager
def planner_tools():
    """`serve --planner`, called as an LLM host would call it."""
    server = StdioServerParameters(command=DESKPLAN[0], args=[*DESKPLAN[1:], "serve", "--planner"])
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as host,
    ):

        def call(tool, arguments):
            assert not portal.call(host.call_tool, tool, arguments).is_error

        call("plan", {"layout": (EXAMPLES / "layout.yaml").read_text()})  # warm up
        yield call


def planning(planner, style, size, seed):
    files = Desk.random(size, seed).write(style, Path())
    steps = "\n".join(map(str, deskplan.plan(*files).plan))
    Path("plan.txt").write_text(steps)
    names = ["layout"] if style == "layout" else ["domain", "problem"]
    texts = {name: file.read_text() for name, file in zip(names, files, strict=True)}
    label = f"{size:,} objects, {'a layout' if style == 'layout' else 'PDDL'}"
    yield (
        "plan",
        label,
        command("plan", *files),
        timed(deskplan.plan, *files),
        timed(planner, "plan", texts),
    )
    yield (
        "validate",
        label,
        command("validate", *files, "plan.txt"),
        timed(deskplan.validate, *files, plan="plan.txt"),
        timed(planner, "validate", texts | {"plan": steps}),
    )


def solving(label, *task):
    run, cut = next(FOLDERS), next(FOLDERS)
    by_command = command("solve", *task, "--out", run)
    with deskplan.connect(*task, mcp=serve(*task)) as rig:
        over_mcp = timed(deskplan.solve, *task, rig=rig)
    yield "solve", label, by_command, timed(deskplan.solve, *task), over_mcp
    yield "report", label, command("report", run), None, None
    for folder in (cut, f"{cut}b"):
        deskplan.solve(*task, out=folder, max_calls=5)
        journal = Path(folder, "journal.jsonl")
        journal.write_text(journal.read_text().replace('"max_calls":5', '"max_calls":null'))
    yield "resume", label, command("resume", cut), timed(deskplan.resume, f"{cut}b"), None


def rows(seed):
    deskplan.solve(EXAMPLES / "layout.yaml")  # warm up
    with planner_tools() as planner:
        for style in ("layout", "office"):
            for size in (5, 1000):
                yield from planning(planner, style, size, seed)
    for size in (5, 200):
        yield from solving(f"{size} objects", *Desk.random(size, seed).write("layout", Path()))
    yield from solving("50 objects, PDDL", *Desk.random(50, seed).write("office", Path()))
    yield from solving("a house", EXAMPLES / "house" / "house.yaml")
    physics = [EXAMPLES / "arm" / "desk.yaml"]
    by_command = command("solve", *physics, "--rig", "physics")
    with deskplan.connect(*physics, mcp=serve(*physics, "--rig", "physics")) as rig:
        over_mcp = timed(deskplan.solve, *physics, rig=rig)
    yield "solve", "physics", by_command, timed(deskplan.solve, *physics, rig="physics"), over_mcp
    for episodes in (20, 500):
        in_python = timed(deskplan.evaluate, episodes=episodes, seed=seed)
        yield "eval", f"{episodes} episodes", command("eval", "-n", episodes), in_python, None


def main(seed):
    print("| Feature | Input | Command | Python | MCP |\n|---|---|--:|--:|--:|")
    with TemporaryDirectory() as scratch, chdir(scratch):
        for feature, label, *times in rows(seed):
            cells = ("" if seconds is None else f"{seconds:.3f} s" for seconds in times)
            print(f"| {feature} | {label} | {' | '.join(cells)} |", flush=True)
    print(flush=True)
    # From a fresh parent, since a child's peak memory starts at its parent's.
    subprocess.run([sys.executable, "-m", "benchmarks.startup"], check=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
