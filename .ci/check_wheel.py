"""Install deskplan as a stranger would, outside the checkout, and use it.

By default: the wheel with no extras, and then the command that it gives for a missing one.
With --all: also from a git URL, and with each extra that needs no PyTorch.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
IPC = Path(os.environ.get("DESKPLAN_DATA", ROOT.parent / "shared/data"), "ipc")
HARD, HARD_TO_PROVE = (
    [IPC / name / "domain.pddl", IPC / name / "problem.pddl"]
    for name in ("parking-opt11-strips", "logistics00")
)
# For each extra, a command that needs it.
NEEDS = {
    "downward": ["plan", *HARD_TO_PROVE, "--optimal"],
    "all": ["plan", "layout.yaml", "--engine", "fast-downward"],
    "engines": ["plan", "layout.yaml", "--engine", "pyperplan"],
    "physics": ["solve", EXAMPLES / "arm" / "desk.yaml", "--rig", "physics"],
}


def run(*command: object, folder: Path, check: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done


def build(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT, folder=folder)
    (wheel,) = folder.glob("deskplan-*.whl")
    tracked = set(run("git", "ls-files", "deskplan", folder=ROOT).stdout.split())
    if missing := tracked - set(zipfile.ZipFile(wheel).namelist()):
        sys.exit(f"Not in the wheel: {sorted(missing)}")
    return wheel


def try_out(source: str, extra: str = "") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(sys.executable, "-m", "venv", "env", folder=folder)
        programs = folder / "env" / "bin"
        wanted = f"deskplan[{extra}] @ {source}" if extra else source
        run(programs / "pip", "install", wanted, folder=folder)
        deskplan = programs / "deskplan"
        run(deskplan, "--help", folder=folder)
        run(deskplan, "init", folder=folder)
        solved = run(deskplan, "solve", "layout.yaml", "--out", "run", "--json", folder=folder)
        assert json.loads(solved.stdout)["verdict"]["passed"]
        run(deskplan, "report", "run", folder=folder)
        run(deskplan, "solve", EXAMPLES / "house" / "house.yaml", folder=folder)
        if extra in NEEDS:
            run(deskplan, *NEEDS[extra], folder=folder)
        see = run(deskplan, "see", "a", "--empty", "b", "--kinds", "c", folder=folder, check=False)
        assert "needs the 'sight' extra" in see.stderr, see.stderr
        if not extra:
            run(deskplan, "plan", *HARD, folder=folder)
            advice = run(deskplan, *NEEDS["physics"], folder=folder, check=False).stderr
            run(*shlex.split(advice.partition("extra: ")[2]), folder=folder)
            run(deskplan, *NEEDS["physics"], folder=folder)
    print(f"ok: deskplan[{extra}] from {source.partition(':')[0]}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        wheel = build(Path(scratch)).as_uri()
        try_out(wheel)
        if "--all" in sys.argv:
            try_out(f"git+{ROOT.as_uri()}")
            for extra in (
                "downward",
                "engines",
                "aries",
                "llm",
                "arm",
                "physics",
                "cluster",
                "all",
            ):
                try_out(wheel, extra)
