"""Plans and planning time against Kairos, the fastest peer, as ratios taken in one run.

    python -m benchmarks.planning_kairos DATA/ipc [steps] [towers] [ipc] [items] [--seed 17]

"Tuned" domains were looked at while the planner was developed. Times are wall, and CPU in brackets.
"""

import argparse
import sys
from contextlib import chdir
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

import kairos

import deskplan
from benchmarks import planning_tasks as tasks
from benchmarks.desks import Desk
from benchmarks.planning import DESKPLAN, call, process, row
from deskplan.domain.pddl.reader import parse_task

KAIROS = Path(sys.executable).with_name("kairos")
IMPROVING_SECONDS = 0.5
SIZES = (4, 6, 8, 12, 16, 24)


def improved_cost(texts):
    """Of Kairos's best plan, if any. On a busy machine it gets longer, to have its CPU time."""
    results, seconds = [], IMPROVING_SECONDS
    for _ in range(3):
        used = call(lambda s=seconds: results.append(kairos.solve(*texts, timeout=s))).cpu
        if results[-1].stop_reason.name != "TIMEOUT" or used > 0.9 * IMPROVING_SECONDS:
            break
        seconds *= IMPROVING_SECONDS / used
    return None if results[-1].plan is None else results[-1].plan.cost


def our_cost(texts):
    """And the time that it took."""
    task, answers = parse_task(*texts), []
    run = call(lambda: answers.append(deskplan.plan(task)))
    verdict = deskplan.validate(task, plan=answers[0].plan)
    assert verdict.valid
    return verdict.cost, run


def steps(first_seed):
    row("Tasks", "Domain", "Compared", "Mean ratio", "Worst", "Only we solve", "Our median CPU")
    seeds = first_seed, first_seed + 1
    for group, generators in ("Held out", tasks.HELD_OUT), ("Tuned", tasks.TUNED):
        for generate in generators:
            made = [generate(n, Random(100 * seed + n)).texts() for n in SIZES for seed in seeds]
            costs, runs = zip(*map(our_cost, made), strict=True)
            pairs = zip(costs, map(improved_cost, made), strict=True)
            ratios = [ours / theirs if ours else 1 for ours, theirs in pairs if theirs is not None]
            cells = len(ratios), f"{mean(ratios):.2f}×", f"{max(ratios):.2f}×"
            cpu = f"{median(run.cpu for run in runs):.2f} s"
            row(group, generate.__name__, *cells, len(made) - len(ratios), cpu)


def towers(first_seed):
    row("Towers", "Our steps", "Our most CPU", "Kairos's steps")
    seeds = range(first_seed, first_seed + 3)
    made = [tasks.blocks(40, Random(s), piles, 1).texts() for piles in (1, 3, 40) for s in seeds]
    costs, runs = zip(*map(our_cost, made), strict=True)
    theirs = [cost for cost in map(improved_cost, made) if cost]
    peer = f"{_span(theirs)}, on {len(theirs)}" if theirs else "no plan"
    row(len(made), _span(costs), f"{max(run.cpu for run in runs):.1f} s", peer)


def ipc(folder):
    """Reading and planning in a warm process."""
    files = [(each / "domain.pddl", each / "problem.pddl") for each in sorted(folder.iterdir())]
    competition = [tuple(path.read_text() for path in pair) for pair in files]
    made = [g(n, Random(700 + n)).texts() for g in tasks.HELD_OUT for n in SIZES[:4]]
    deskplan.plan(parse_task(*tasks.gripper(4, Random(0)).texts()))
    row("Tasks", "Count", "deskplan", "Kairos", "Ratio", "With effort 0")
    for group, pairs in (("IPC, tuned", competition), ("Held out", made)):
        pairs = [(d, p) for d, p in pairs if kairos.check_domain(d).valid]
        theirs = _total(lambda d, p: kairos.solve(d, p, anytime=False), pairs)
        ours = _total(lambda d, p: deskplan.plan(parse_task(d, p)), pairs)
        quick = _total(lambda d, p: deskplan.plan(parse_task(d, p), effort=0), pairs)
        row(group, len(pairs), ours, theirs, _ratio(ours, theirs), quick)


def items():
    """Whole processes. Kairos stops at its first plan."""
    row("Tasks", "Items", "deskplan", "Kairos", "As fast", "Steps", "Shortest", "Kairos's steps")
    for size in (10, 1000, 2000):
        desk = Desk.random(size, seed=1)
        jars = [Path("domain.pddl"), Path("problem.pddl")]
        for path, text in zip(jars, tasks.packing(size, Random(1)).texts(), strict=True):
            path.write_text(text)
        for group, files, shortest in (
            ("Desk, tuned", desk.write("office", Path()), desk.shortest("office")),
            ("Jars, held out", jars, 3 * size),
        ):
            ours = process(*DESKPLAN, "plan", *files, repeats=3)
            theirs = process(KAIROS, *files, "--no-anytime", "--timeout", "120", repeats=3)
            lengths = ours.lines, shortest, theirs.lines - 1  # it prints the cost too
            row(group, size, ours, theirs, _ratio(theirs, ours), *lengths)


def _total(solve, pairs):
    return call(lambda: [solve(*pair) for pair in pairs])


def _ratio(a, b):
    return f"{a.wall / b.wall:.2f}× ({a.cpu / b.cpu:.2f}×)"


def _span(costs):
    return f"{min(costs):.0f} to {max(costs):.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="of IPC problems")
    parser.add_argument("names", nargs="*", help="the tables to print; by default, all")
    parser.add_argument("--seed", type=int, default=17, help="of the tasks for steps and towers")
    options = parser.parse_args()
    tables = {
        "steps": lambda: steps(options.seed),
        "towers": lambda: towers(options.seed),
        "ipc": lambda: ipc(options.folder),
        "items": items,
    }
    if unknown := set(options.names) - set(tables):
        parser.error(f"{', '.join(unknown)}: the tables are {', '.join(tables)}")
    with TemporaryDirectory() as scratch, chdir(scratch):
        for name in options.names or tables:
            tables[name]()
            print()
