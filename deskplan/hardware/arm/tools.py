"""The arm's skills as its callers see them."""

from collections.abc import Iterable, Mapping
from typing import Any

from deskplan.errors import BadCall, did_you_mean
from deskplan.hardware.policy import PolicySkill
from deskplan.hardware.rig import LOOK, Call, Tool, check_call

TEXT = {"type": "string"}


def describe(
    views: Iterable[str], bins: Iterable[str], learned: Mapping[str, PolicySkill]
) -> dict[str, Tool]:
    view, bin_ = TEXT | {"enum": list(views)}, TEXT | {"enum": list(bins)}
    tools = [
        Tool(LOOK, "List the objects on the desk.", _schema({}, view=view), moves=False),
        Tool("pick", "Lift an object.", _schema({"item_id": TEXT})),
        Tool("place", "Drop the held object into a bin.", _schema({"bin": bin_})),
        Tool("set_down", "Put the held object on a free part of the desk.", _schema({})),
        Tool("home", "Park the arm out of the cameras' way.", _schema({})),
        *(
            Tool(name, skill.description, _schema(dict.fromkeys(skill.parameters, TEXT)))
            for name, skill in learned.items()
        ),
    ]
    return {tool.name: tool for tool in tools}


def check_arguments(tools: Mapping[str, Tool], call: Call) -> None:
    check_call(tools, call)
    for name, value in call.arguments.items():
        choices = tools[call.tool].parameters[name].get("enum")
        if not isinstance(value, str):
            raise BadCall(f"{call.tool} needs text for {name!r}, not {value!r:.60}.")
        if choices is not None and value not in choices:
            raise BadCall(f"There is no {name} {value!r:.60}.{did_you_mean(value, choices)}")


def _schema(required: Mapping[str, Any], **optional: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {**required, **optional},
        "required": list(required),
        "additionalProperties": False,
    }
