import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.desks import BINS, PLAIN

EXAMPLE = Path(__file__).parents[2] / "examples" / "layout.yaml"
FOREIGN = Path(__file__).with_name("foreign_desk.py")
DESKPLAN = [sys.executable, "-m", "deskplan"]
NAMES = ["no", "2", "and", "clé USB", "a) (b; c", "?x", "[red]", "Pen", "pen"]


def test_init_writes_the_example_and_never_overwrites(deskplan, tmp_path):
    assert deskplan("init").returncode == 0
    assert (tmp_path / "layout.yaml").read_text() == EXAMPLE.read_text()
    (tmp_path / "layout.yaml").write_text("mine")
    assert deskplan("init").returncode == 2
    assert (tmp_path / "layout.yaml").read_text() == "mine"


def test_the_terminal_shows_the_plan_the_calls_the_mismatch_and_the_verdict(deskplan):
    done = deskplan("solve", EXAMPLE, "--grasp-p", "0.5", "--seed", "1")
    assert done.returncode == 0
    for words in ("Plan: 11 steps", "✓ (home)", "skill_failed: slip → retry", "Grader: passed"):
        assert words in done.stdout


def test_the_json_has_the_documented_keys_and_the_exit_status_follows_it(deskplan):
    done = deskplan("solve", EXAMPLE, "--json", "--grasp-p", "0")
    result = json.loads(done.stdout)
    assert (done.returncode, result["outcome"], result["cause"]) == (
        1,
        "incomplete",
        "skill_failed",
    )
    assert {"unmet", "calls", "robot_seconds", "thinking_seconds"} <= result.keys()
    assert {"step", "cause", "detail", "rung", "evidence"} <= result["failures"][0].keys()
    assert result["verdict"]["passed"] is False


def test_awkward_names_work_and_come_back_as_typed(deskplan, tmp_path):
    objects = {name: {"kind": "clé USB"} for name in NAMES}
    text = json.dumps({"bins": {"or": {"takes": ["clé USB"]}}, "objects": objects})
    (tmp_path / "layout.yaml").write_text(text)
    done = deskplan("solve", "layout.yaml")
    assert done.returncode == 0
    assert all(f"(pick {n})" in done.stdout or f'(pick "{n}")' in done.stdout for n in NAMES)


@pytest.mark.parametrize(
    "arguments",
    [["bad.yaml"], ["absent.yaml"], [EXAMPLE, "--grasp-p", "2"], [EXAMPLE, "--slip-p", "0.1"]],
)
def test_bad_input_exits_2_before_a_run_begins(deskplan, tmp_path, arguments):
    (tmp_path / "bad.yaml").write_text(PLAIN + "\ngoal: {put: {pen: trey}}")
    done = deskplan("solve", *arguments, "--json")
    assert done.returncode == 2 and json.loads(done.stdout)["error"] in done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_run_is_the_same_under_any_hash_seed_and_over_mcp(deskplan):
    dials = ["--seed", "7", "--miss-p", "0.2", "--drift-p", "0.15"]
    server = shlex.join([*DESKPLAN, "serve", str(EXAMPLE), *dials])
    results = []
    for hash_seed, rig in enumerate([dials, dials, ["--mcp", server]]):
        environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        result = json.loads(deskplan("solve", EXAMPLE, "--json", *rig, env=environment).stdout)
        results.append([result[key] for key in ("outcome", "calls", "robot_seconds", "failures")])
    assert results[0] == results[1] == results[2]
    assert results[0][0] == "done" and results[0][3]


def test_somebody_elses_minimal_server_needs_no_configuration(deskplan, tmp_path):
    (tmp_path / "bins.yaml").write_text(BINS)
    server = shlex.join([sys.executable, str(FOREIGN), "filed"])
    result = json.loads(deskplan("solve", "bins.yaml", "--mcp", server, "--json").stdout)
    assert (result["outcome"], result["verdict"], len(result["failures"])) == ("done", None, 1)
    assert (tmp_path / "filed").read_text() == "mug sink\npen tray\nbook shelf\n"


def test_a_server_that_never_starts_still_gives_the_json(deskplan):
    done = deskplan("solve", EXAMPLE, "--json", "--mcp", "false")
    assert (done.returncode, json.loads(done.stdout)["outcome"]) == (3, "stopped")


def test_ctrl_c_stops_the_run_and_is_never_a_success(tmp_path):
    server = shlex.join([*DESKPLAN, "serve", str(EXAMPLE), "--pace", "0.3"])
    command = [*DESKPLAN, "solve", str(EXAMPLE), "--mcp", server]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run:
        next(line for line in run.stdout if "✓" in line)
        run.send_signal(signal.SIGINT)
        assert "Stopped (unanticipated)" in run.stdout.read()
    assert run.returncode == 130


def test_the_default_path_imports_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "deskplan", "solve", str(EXAMPLE)]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert not imported & {"networkx", "mcp", "numpy", "jsonschema", "unified_planning", "openai"}
