import json
import shlex
import sys
from pathlib import Path

import pytest

from deskplan.api.solving import solve
from deskplan.hardware.mcp.client import McpRig
from deskplan.hardware.rig import Call, Status

EXAMPLES = Path(__file__).parents[3] / "examples"
BARE = [sys.executable, str(Path(__file__).with_name("bare_server.py"))]
BINS = EXAMPLES / "rig" / "layout.yaml"


def account(result):
    return result.outcome, result.calls, result.robot_seconds, result.failures


def test_a_noisy_run_is_the_same_in_process_and_over_mcp(tmp_path):
    layout = EXAMPLES / "layout.yaml"
    options = f"--seed 3 --grasp-p 0.6 --miss-p 0.1 --drift-p 0.1 --out {tmp_path}"
    local = solve(layout, seed=3, grasp_p=0.6, miss_p=0.1, drift_p=0.1)
    remote = solve(layout, mcp=f"deskplan serve {shlex.quote(str(layout))} {options}")
    assert local.failures
    assert account(remote) == account(local)
    assert json.loads((tmp_path / "verdict.json").read_text())["passed"] == local.verdict.passed


def test_a_foreign_minimal_server_gets_no_call_that_the_agent_did_not_make(tmp_path):
    result = solve(BINS, mcp=shlex.join([*BARE, "text-only", str(tmp_path / "log")]))
    assert result.outcome == "done"
    assert (tmp_path / "log").read_text().count("tools/call") == result.calls


def test_the_agent_plans_round_a_refusal(served):
    server = served(extra="safety: {forbidden: mug}")
    result = solve(BINS, mcp=server.command)
    assert result.outcome == "incomplete"
    assert "mug is forbidden" in result.unmet[0]
    motions = [tool for tool, _ in server.calls() if tool != "look"]
    assert motions == ["pick", "place", "home"]


@pytest.mark.parametrize("vice", ["dies", "truncated", "endless", "misnamed"])
def test_a_bad_server_ends_the_command_with_an_outcome_in_json(deskplan, vice):
    done = deskplan("solve", BINS, "--mcp", shlex.join([*BARE, vice]), "--json")
    assert done.returncode == 3
    assert json.loads(done.stdout)["outcome"] == "stopped"


def test_a_server_that_never_answers_a_pick_ends_as_a_failed_skill():
    result = solve(BINS, mcp=shlex.join([*BARE, "silent"]), skill_timeout=0.3, settle_seconds=0)
    assert (result.outcome, result.cause) == ("incomplete", "skill_failed")
    assert {failure.detail for failure in result.failures} == {"timeout"}


def test_serve_puts_the_gate_in_front_of_a_foreign_server(tmp_path):
    foreign = shlex.join([*BARE, "never-fails", str(tmp_path / "log")])
    with McpRig(shlex.join(["deskplan", "serve", str(BINS), "--mcp", foreign])) as rig:
        replies = [rig.call(Call("pick", {"item_id": name})) for name in ("ghost", "obj0", "obj1")]
    assert [reply.status for reply in replies] == [Status.REFUSED, Status.OK, Status.REFUSED]
    assert (tmp_path / "log").read_text().count('"name": "pick"') == 1
