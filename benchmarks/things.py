"""Desks of scanned objects that bear no marker, cleared from images alone.

    python -m benchmarks.things YCB_FOLDER developed|held-out|strangers [--taught] [-n 100]

It prints a line for each desk, and then the totals as JSON.
"""

import argparse
import json
import resource
import time
from collections import Counter
from math import dist
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import deskplan
from deskplan.worlds.desk.layout import Layout
from deskplan.worlds.desk.world import DeskWorld

DEVELOPED = {
    "a_lego_duplo": "lego brick",
    "dice": "dice",
    "golf_ball": "golf ball",
    "large_marker": "marker pen",
    "phillips_screwdriver": "screwdriver",
    "strawberry": "strawberry",
}
HELD_OUT = {
    "b_lego_duplo": "lego brick",
    "b_colored_wood_blocks": "wooden block",
    "b_marbles": "marble",
    "padlock": "padlock",
    "spoon": "spoon",
}
KIND_OF = DEVELOPED | HELD_OUT | {"c_toy_airplane": "toy bolt", "mug": "mug"}
LONG = {"marker pen", "screwdriver", "spoon"}
STRANGER = "stranger"
DIALS = ("image_noise", "calibration_error", "servo_error")
TEACHING_SEED = 10**6  # so that no pose that is taught is one that is tested


class Watched(DeskWorld):
    """Notes how far the stranger gets from where it lay, and how long each look takes."""

    shift = 0.0

    def simulate(self, name: str, seed: int, dials: Any) -> Any:
        desk = super().simulate(name, seed, dials)
        start, call, self.looks = desk.truth().items.get(STRANGER), desk.rig.call, []

        def timed(request: deskplan.Call) -> deskplan.Reply:
            began = time.perf_counter()
            reply = call(request)
            if request.tool == "look":
                self.looks.append(time.perf_counter() - began)
            if start and (now := desk.truth().items[STRANGER]):
                self.shift = max(self.shift, dist((start.x, start.y), (now.x, now.y)))
            return reply

        desk.rig.call = timed
        return desk


def layout(ycb: Path, scans: dict[str, str], kinds: list[str], taught: Path | None) -> Layout:
    """`scans` has the scan of each object. The bins take `kinds`."""
    small = [kind for kind in kinds if kind not in LONG]
    bins = {
        "tray": {"takes": [kind for kind in kinds if kind in LONG], "size": [0.25, 0.09]},
        "box": {"takes": small[::2], "size": [0.1, 0.1]},
        "tub": {"takes": small[1::2], "size": [0.1, 0.1]},
    }
    objects = {n: {"kind": KIND_OF[s], "model": ycb / f"{s}.xml"} for n, s in scans.items()}
    return Layout.model_validate({"bins": bins, "objects": objects, "sight": {"examples": taught}})


def draw(part: str, seed: int) -> tuple[dict[str, str], list[str]]:
    """Five scans, and the kinds that the bins take."""
    random = Random(seed)
    pool = {"developed": DEVELOPED, "held-out": HELD_OUT}.get(part, DEVELOPED | HELD_OUT)
    scans = {scan: scan for scan in random.sample(list(pool), 4 if part == "strangers" else 5)}
    kinds = list(dict.fromkeys(KIND_OF[each] for each in (scans if part == "strangers" else pool)))
    if part == "strangers":
        scans[STRANGER] = random.choice([s for s, kind in KIND_OF.items() if kind not in kinds])
    return scans, kinds


def teach(ycb: Path, part: str, folder: Path) -> None:
    pool = {"developed": DEVELOPED, "held-out": HELD_OUT}.get(part, DEVELOPED | HELD_OUT)
    kinds, file = list(dict.fromkeys(pool.values())), folder / "layout.yaml"
    file.write_text(layout(ycb, {scan: scan for scan in pool}, kinds, folder).model_dump_json())
    for kind in kinds:
        deskplan.teach(file, kind, rig="physics", seed=TEACHING_SEED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ycb", type=Path)
    parser.add_argument("part", choices=["developed", "held-out", "strangers"])
    parser.add_argument("--taught", action="store_true", help="show each kind five times first")
    parser.add_argument("-n", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000, help="of the first desk")
    for dial in DIALS:
        parser.add_argument(f"--{dial.replace('_', '-')}", type=float, default=0)
    options = parser.parse_args()
    dials = {dial: getattr(options, dial) for dial in DIALS}
    totals: Counter[str] = Counter()
    shifts, looks = [], []
    with TemporaryDirectory() as scratch:
        taught = Path(scratch) if options.taught else None
        if taught:
            teach(options.ycb, options.part, taught)
        for seed in range(options.seed, options.seed + options.n):
            scans, kinds = draw(options.part, seed)
            world = Watched(layout(options.ycb, scans, kinds, taught))
            run = deskplan.solve(world, rig="physics", seed=seed, **dials)
            cleared, unmet = run.verdict.passed, run.verdict.unmet
            totals.update(
                desks=1,
                cleared=cleared,
                done=run.outcome == "done",
                false_done=run.outcome == "done" and not cleared,
                misfiled=sum(" is in " in each and "gripper" not in each for each in unmet),
                strangers_filed=any(each.startswith(f"{STRANGER} is in") for each in unmet),
                robot_seconds=round(run.robot_seconds),
            )
            shifts.append(world.shift)
            looks += world.looks[1:]
            shift = (
                f"{scans[STRANGER]} moved {1000 * world.shift:.0f} mm" if STRANGER in scans else ""
            )
            print(seed, run.outcome, cleared, shift, *unmet, *run.unmet, sep=" | ", flush=True)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    figures = {"worst_shift": max(shifts), "median_look": median(looks), "worst_look": max(looks)}
    print(json.dumps({**totals, **{k: round(v, 4) for k, v in figures.items()}, "MB": megabytes}))


if __name__ == "__main__":
    main()
