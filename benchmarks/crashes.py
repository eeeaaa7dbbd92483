"""Kill the client at random points, with the server left running, and resume.

Usage: python -m benchmarks.crashes [KILLS [FIRST_SEED]]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from deskplan.executor.events import Resumed
from deskplan.executor.journal import JOURNAL, read_journal
from deskplan.executor.memory import remember
from deskplan.worlds.desk.random_desk import random_desk

DESKPLAN = [sys.executable, "-m", "deskplan"]
PACE = 0.01  # real seconds for each simulated one: long enough to be killed mid-motion


def crash_and_resume(seed: int, folder: Path, during: str | None = None) -> dict[str, object]:
    """One kill, just after a random journal entry, or during the first call of a given tool."""
    chance, layout, run = random.Random(seed), folder / "layout.yaml", folder / "run"
    layout.write_text(random_desk(seed, stacks=seed % 2 == 0).model_dump_json())
    options = ["--http", "0", "--seed", str(seed), "--pace", str(PACE), "--out", str(folder)]
    with subprocess.Popen(
        [*DESKPLAN, "serve", layout, *options], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stderr
            url = server.stderr.readline().split()[-1]
            solve = [*DESKPLAN, "solve", layout, "--mcp", url, "--out", run, "--json"]
            with subprocess.Popen(solve, stdout=subprocess.DEVNULL) as client:
                marker, count = (
                    (f'"tool":"{during}"', 1) if during else ("\n", chance.randint(2, 55))
                )
                while client.poll() is None and _text(run / JOURNAL).count(marker) < count:
                    time.sleep(0.002)
                time.sleep(chance.uniform(0, 3 * PACE))
                client.kill()
            cut_short = next(iter(remember(read_journal(run)).unjudged.values()), None)
            resumed = subprocess.run([*DESKPLAN, "resume", run, "--json"], capture_output=True)
        finally:
            server.terminate()
    calls = map(json.loads, _text(folder / "calls.jsonl").splitlines())
    filed = [call["status"] for call in calls if call["tool"] == "place"]
    return {
        "killed during": cut_short.step.action if cut_short else "a look, or between calls",
        "outcome": json.loads(resumed.stdout).get("outcome"),
        "desk clear": json.loads(_text(folder / "verdict.json"))["passed"],
        # A second place of one object finds the gripper empty, so it shows up as a failure.
        "done twice": filed.count("ok") != 4 or "failed" in filed,
        "gap": any(isinstance(event, Resumed) and event.gap for event in read_journal(run)),
    }


def _text(path: Path) -> str:
    return path.read_text() if path.exists() else ""


def main(kills: int = 200, first_seed: int = 0) -> None:
    tally: Counter[str] = Counter()
    for seed in range(first_seed, first_seed + kills):
        with tempfile.TemporaryDirectory() as folder:
            result = crash_and_resume(seed, Path(folder))
        tally.update(f"{name}: {value}" for name, value in result.items())
        if result["outcome"] != "done" or result["done twice"] or not result["desk clear"]:
            print(f"seed {seed}: {result}", flush=True)
    for line, count in sorted(tally.items()):
        print(f"{count:4}  {line}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
