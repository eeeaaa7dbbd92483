"""Every bound on a run."""

from dataclasses import dataclass, field, fields
from typing import Any

from deskplan.errors import InputError


def _setting(default: float | None, description: str) -> Any:
    return field(default=default, metadata={"help": description})


@dataclass(frozen=True)
class Settings:
    retries: int = _setting(3, "Plain retries for one failure.")
    relooks: int = _setting(2, "Then: retries that begin with another look.")
    substitutions: int = _setting(4, "Then: tries of a substitute skill.")
    replans: int = _setting(3, "Then: fresh plans.")
    questions: int = _setting(1, "Then: questions to a person. After that, it gives up the step.")
    max_failures: int | None = _setting(None, "Failures in a row. Default: 40 + plan length.")
    max_calls: int | None = _setting(None, "Calls, looks included. Default: 200 + 40 a step.")
    max_seconds: float | None = _setting(None, "Robot time. Default: 600 + 120 a step.")
    risk: float = _setting(0.005, "How likely a run may be to say done falsely.")
    skill_timeout: float | None = _setting(None, "Seconds. Overrides every skill's timeout.")
    settle_seconds: float | None = _setting(
        None, "How long to watch for a step's effects before doubting it. Default: 5 to 30."
    )
    time_unit: float = _setting(1.0, "Seconds in one unit of PDDL time.")
    serial: bool = _setting(False, "Allow only one call at a time.")
    keep: bool = _setting(False, "Stay on duty, and restore the goal whenever it stops holding.")
    watch_seconds: float = _setting(1.0, "With --keep: the time between looks while all is well.")
    plan_timeout: float = _setting(120.0, "Seconds for each call of the planner.")
    effort: float = _setting(1.0, "Search this many times as long for a better first plan.")

    def __post_init__(self) -> None:
        for setting in fields(self):
            if not 0 <= (getattr(self, setting.name) or 0) < 1e9:
                raise InputError(f"{setting.name} must be a number from 0 up.")
        if not 0 < self.risk < 0.5:
            raise InputError("risk must be above 0 and below 0.5.")
        if not self.time_unit:
            raise InputError("time_unit must be above 0.")
        if 0 in (self.skill_timeout, self.plan_timeout):
            raise InputError("A timeout must be above 0.")

    # The run's caps, for a task whose longest plan has had `steps` steps.

    def failure_cap(self, steps: int) -> int:
        return 40 + steps if self.max_failures is None else self.max_failures

    def call_cap(self, steps: int) -> int:
        return 200 + 40 * steps if self.max_calls is None else self.max_calls

    def time_cap(self, steps: int) -> float:
        return 600 + 120 * steps if self.max_seconds is None else self.max_seconds
