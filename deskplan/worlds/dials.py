"""How unreliable a simulator is. The agent is never told."""

from dataclasses import dataclass, field, fields
from typing import Any

from deskplan.errors import InputError


def _dial(default: float, world: str, description: str) -> Any:
    return field(default=default, metadata={"world": world, "help": description})


@dataclass(frozen=True)
class Dials:
    grasp_p: float = _dial(0.85, "desk or house", "Chance that a pick holds.")
    drift_p: float = _dial(0, "desk", "Chance, after each call, that an object appears (once).")
    miss_p: float = _dial(0, "desk", "Chance that a look omits an object; else, mislabels it.")
    bias_p: float = _dial(0, "desk", "As --miss-p, but each of three views repeats its error.")
    blind_p: float = _dial(0, "desk", "Chance that one object is hidden from the first view.")
    lie_p: float = _dial(0, "desk", "Chance that a pick reports success and holds nothing.")
    wedge_p: float = _dial(0, "desk", "Chance that one object yields only to suction.")
    hang_p: float = _dial(0, "desk or house", "Chance that a skill runs until its timeout.")
    nudge_p: float = _dial(0, "desk", "Chance that a place shifts a bin by 2 cm.")
    sweep_p: float = _dial(0, "desk", "Chance that a carry knocks another object to the floor.")
    shut_p: float = _dial(0, "house", "Chance, after each call, that a door with a detour shuts.")
    move_p: float = _dial(0, "house", "Chance that an object is moved once it has been seen.")
    slip_p: float = _dial(0, "pddl", "Chance that an action fails and changes nothing.")
    disturb_p: float = _dial(0, "pddl", "Chance, after each action, that someone else acts too.")
    image_noise: float = _dial(0, "physics", "Pixel noise, in grey levels (standard deviation).")
    calibration_error: float = _dial(0, "physics", "Error in each camera's position, in metres.")
    servo_error: float = _dial(0, "physics", "Error in each joint's motion, in degrees.")

    def __post_init__(self) -> None:
        for dial in fields(self):
            most = 1 if dial.name.endswith("_p") else 255
            if not 0 <= getattr(self, dial.name) <= most:
                raise InputError(f"{option_name(dial.name)} must be between 0 and {most}.")

    def check_apply_to(self, world: str | None) -> None:
        """A dial that would silently do nothing is a mistake."""
        for dial in fields(self):
            owner = dial.metadata["world"]
            if getattr(self, dial.name) != dial.default and world not in owner.split(" or "):
                raise InputError(f"{option_name(dial.name)} applies only to the {owner} simulator.")


def option_name(dial: str) -> str:
    return "--" + dial.replace("_", "-")
