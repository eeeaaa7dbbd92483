import asyncio
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from deskplan.api.planner_tools import PlannerTools
from deskplan.errors import BadCall
from deskplan.hardware.mcp.client import McpRig
from deskplan.hardware.rig import Call, Status

LAYOUT = Path(__file__).parents[2] / "examples" / "layout.yaml"
TASK = {
    "domain": """(define (domain lamp) (:predicates (plugged) (lit))
        (:action plug :parameters () :precondition () :effect (plugged))
        (:action switch :parameters () :precondition (plugged) :effect (lit)))""",
    "problem": "(define (problem dark) (:domain lamp) (:init) (:goal (lit)))",
}


def test_a_host_plans_and_validates_over_stdio():
    async def host():
        arguments = ["-m", "deskplan", "serve", "--planner"]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            planned = await client.call_tool("plan", TASK)
            judged = await client.call_tool("validate", TASK | {"plan": "(switch)"})
        return names, planned.structured_content, judged.structured_content

    names, planned, judged = asyncio.run(host())
    assert names == ["plan", "validate"]
    assert (planned["status"], planned["plan"]) == ("solved", ["(plug)", "(switch)"])
    assert (judged["valid"], judged["step"], judged["unmet"]) == (False, 1, ["(plugged)"])


def test_a_layouts_plan_passes_validation():
    task = {"layout": LAYOUT.read_text()}
    steps = PlannerTools().call(Call("plan", task)).data["plan"]
    assert PlannerTools().call(Call("validate", task | {"plan": "\n".join(steps)})).data["valid"]


def test_a_path_is_only_text(tmp_path):
    (tmp_path / "plan").write_text("(plug)\n(switch)")
    tools = PlannerTools()
    assert tools.call(Call("plan", {"layout": str(LAYOUT)})).status is Status.FAILED
    assert not tools.call(Call("validate", TASK | {"plan": str(tmp_path / "plan")})).data["valid"]


def test_broken_pddl_is_a_failure_that_says_where_and_half_a_task_is_a_bad_call():
    reply = PlannerTools().call(Call("plan", TASK | {"problem": "(define"}))
    assert reply.status is Status.FAILED
    assert reply.text.startswith("problem:1")
    with pytest.raises(BadCall, match="both 'domain' and 'problem'"):
        PlannerTools().call(Call("plan", {"domain": TASK["domain"]}))


def test_the_agent_is_offered_skills_only():
    with McpRig(f"deskplan serve '{LAYOUT}' --planner") as rig:
        assert "pick" in rig.tools()
        assert not {"plan", "validate"} & rig.tools().keys()
