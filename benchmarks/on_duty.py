"""A day on duty: disturbances put right, memory, the journal, resuming, and how fast `stop` is.

Usage: python -m benchmarks.on_duty [DISTURBANCES [SEED [CASE…]]]

Each case is a process of its own. The grader judges the simulator whenever the run comes to rest.
"""

import gc
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import deskplan
from deskplan.api.solving import prepare
from deskplan.executor.events import Settled

BLOCKS = """
(define (domain blocks) (:predicates (on ?a ?b) (table ?a) (clear ?a) (held ?a) (free))
  (:action lift :parameters (?a) :precondition (and (free) (clear ?a) (table ?a))
    :effect (and (held ?a) (not (free)) (not (clear ?a)) (not (table ?a))))
  (:action drop :parameters (?a) :precondition (held ?a)
    :effect (and (free) (clear ?a) (table ?a) (not (held ?a))))
  (:action stack :parameters (?a ?b) :precondition (and (held ?a) (clear ?b))
    :effect (and (free) (clear ?a) (on ?a ?b) (not (held ?a)) (not (clear ?b))))
  (:action unstack :parameters (?a ?b) :precondition (and (free) (clear ?a) (on ?a ?b))
    :effect (and (held ?a) (clear ?b) (not (free)) (not (clear ?a)) (not (on ?a ?b)))))
"""
TOWERS = """
(define (problem towers) (:domain blocks) (:objects a b c d e f)
  (:init (free) (on a b) (on b c) (table c) (clear a) (on d e) (on e f) (table f) (clear d))
  (:goal (and (on a b) (on b c) (on d e) (on e f))))
"""
DESK = """
bins: {tray: {takes: [pen]}, shelf: {takes: [book]%s}}
objects: {pen_1: {kind: pen}, book_1: {kind: book}, blade: {kind: knife}}
safety: {forbidden: [knife]}
"""
PDDL = {"domain.pddl": BLOCKS, "problem.pddl": TOWERS}
PLAIN, LIDDED = {"desk.yaml": DESK % ""}, {"desk.yaml": DESK % ", lid: closed, capacity: 4"}
DAYS = {
    "pddl": (PDDL, {"disturb_p": 0.2}),
    "desk": (PLAIN, {"drift_p": 0.3}),
    "desk-bins-seen": (LIDDED, {"drift_p": 0.3}),
}
QUIET = {
    "quiet-pddl": (PDDL, {}),
    "quiet-pddl-noisy": (PDDL, {"flip_p": 0.02}),
    "quiet-desk": (PLAIN, {}),
    "quiet-desk-noisy": (PLAIN, {"miss_p": 0.1}),
}
SWITCH = "(define (domain d) (:predicates (on)) (:action push :effect (on)))"
SERVER = """
import sys, time, anyio
from mcp.server import MCPServer
server = MCPServer("switch")
@server.tool()
def look() -> dict[str, list[list[str]]]:
    return {"facts": []}
@server.tool()
async def push() -> str:
    open(sys.argv[1], "w").close()
    try:
        await anyio.sleep(60)
    finally:
        with open(sys.argv[1], "w") as file:
            file.write(repr(time.monotonic()))
    return ""
server.run()
"""
STOPS = 30


def resident_mb():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def on_duty(folder, files, dials, seed):
    for name, text in files.items():
        (folder / name).write_text(text)
    task = [folder / name for name in files]
    return prepare(*task, keep=True, watch_seconds=0, seed=seed, out=folder / "run", **dials)


def day(folder, files, dials, total, seed):
    ready = on_duty(folder, files, dials, seed)
    run, marks = ready.run, []
    count = {"disturbances": 0, "rests": 0, "not done": 0, "wrongly done": 0}

    class Counted(list):
        def append(self, fault):
            count["disturbances"] += fault.kind in ("disturb", "drift")
            super().append(fault)

    def at_rest(event):
        if isinstance(event, Settled):
            passed = run.world.judge(run.simulator, run.executor.adapter).passed
            count["rests"] += 1
            if event.account.outcome != "done":
                count["not done"] += 1
                print(f"rest {count['rests']}: {'; '.join(event.account.unmet)}", flush=True)
            count["wrongly done"] += event.account.outcome == "done" and not passed
            if count["disturbances"] >= (len(marks) + 1) * total / 10:
                marks.append((resident_mb(), time.process_time()))
            if len(marks) == 10:
                run.controls.stop()

    run.simulator.faults = Counted()
    run.listeners.append(at_rest)
    result = ready.go()
    assert len(marks) == 10, result.reason
    size = (folder / "run" / "journal.jsonl").stat().st_size / 1e6
    began = time.perf_counter()
    command = [sys.executable, "-m", "deskplan", "resume", folder / "run"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert any(line.startswith("Resumed") for line in process.stdout)
        seconds = time.perf_counter() - began
        process.terminate()
        process.communicate()
    pace = [(marks[at][1] - marks[at - 1][1]) * 10_000 / total for at in (1, 9)]
    memory = ", ".join(f"{marks[at][0]:.1f}" for at in (0, 4, 9))
    return (
        f"{count}; MB at 10%, 50% and 100%: {memory}; CPU ms a disturbance, early and late: "
        f"{pace[0]:.1f}, {pace[1]:.1f}; journal {size:.0f} MB; resumed in {seconds:.2f} s"
    )


def quiet(folder, files, dials, looks, seed):
    ready = on_duty(folder, files, dials, seed)
    run, journal, marks, rests = ready.run, folder / "run" / "journal.jsonl", [], []
    call, left = run.simulator.rig.call, [looks]

    def counted(request):
        if rests:
            left[0] -= 1
            if left[0] in (looks - 1, 0):
                marks.append((journal.stat().st_size, resident_mb()))
            if not left[0]:
                run.controls.stop()
        return call(request)

    run.simulator.rig.call = counted
    run.listeners.append(lambda event: isinstance(event, Settled) and rests.append(1))
    result = ready.go()
    assert len(marks) == 2, result.reason
    (size, memory), (new_size, new_memory) = marks
    return (
        f"{looks} looks; {len(rests) - 1} false alarms; the journal grew by {new_size - size} "
        f"bytes, and memory by {new_memory - memory:.1f} MB"
    )


def stop_latency(folder, over_mcp):
    task, note, rig = deskplan.make_task(SWITCH, goal="(on)"), folder / "note", deskplan.Functions()

    @rig
    def look():
        return []

    @rig
    def push(cancel):
        note.touch()
        cancel.wait(60)
        note.write_text(repr(time.monotonic()))

    (folder / "server.py").write_text(SERVER)
    server = shlex.join([sys.executable, str(folder / "server.py"), str(note)])
    delays = []
    with deskplan.connect(task, mcp=server) if over_mcp else rig as robot:
        for number in range(STOPS):
            note.unlink(missing_ok=True)
            with deskplan.start(task, rig=robot) as run:
                while not note.exists():
                    time.sleep(0.005)
                time.sleep(0.05 + number * 0.0037)  # out of step with any poll
                began = time.monotonic()
                run.stop()
                while not note.read_text():
                    time.sleep(0.005)
            delays.append((float(note.read_text()) - began) * 1000)
    return f"worst {max(delays):.1f} ms, median {median(delays):.1f} ms, of {STOPS}"


def measure(case, total, seed):
    with TemporaryDirectory() as scratch:
        if case in DAYS:
            return day(Path(scratch), *DAYS[case], total, seed)
        if case in QUIET:
            return quiet(Path(scratch), *QUIET[case], total, seed)
        return stop_latency(Path(scratch), over_mcp=case == "stop-mcp")


def main(total="10000", seed="1", *cases):
    if len(cases) == 1:
        print(f"{cases[0]}: {measure(cases[0], int(total), int(seed))}", flush=True)
    else:
        for case in cases or [*DAYS, *QUIET, "stop-functions", "stop-mcp"]:
            subprocess.run([sys.executable, "-m", "benchmarks.on_duty", total, seed, case])


if __name__ == "__main__":
    main(*sys.argv[1:])
