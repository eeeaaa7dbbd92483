"""The words in which a failure is reported."""

from dataclasses import dataclass
from enum import StrEnum


class Cause(StrEnum):
    SKILL_FAILED = "skill_failed"  # the precondition held and the postcondition did not
    PLAN_WRONG = "plan_wrong"  # every contract held and the goal does not
    WORLD_MODEL_WRONG = "world_model_wrong"  # a fact stopped being true
    UNANTICIPATED = "unanticipated"  # an interruption, a rig that died, or too small a budget


class Detail(StrEnum):
    SLIP = "slip"
    FALSE_REPORT = "false_report"
    TIMEOUT = "timeout"

    GROUNDING = "grounding"
    OPERATOR_EFFECT = "operator_effect"
    REFUSED = "refused"
    GOAL_UNMET = "goal_unmet"

    DRIFT = "drift"
    SIDE_EFFECT = "side_effect"
    STALE_MEMORY = "stale_memory"
    RECONNECT = "reconnect"

    @property
    def cause(self) -> Cause:
        return next(cause for cause, details in DETAILS.items() if self in details)


DETAILS = {
    Cause.SKILL_FAILED: (Detail.SLIP, Detail.FALSE_REPORT, Detail.TIMEOUT),
    Cause.PLAN_WRONG: (Detail.GROUNDING, Detail.OPERATOR_EFFECT, Detail.REFUSED, Detail.GOAL_UNMET),
    Cause.WORLD_MODEL_WRONG: (
        Detail.DRIFT,
        Detail.SIDE_EFFECT,
        Detail.STALE_MEMORY,
        Detail.RECONNECT,
    ),
}


@dataclass(frozen=True, slots=True)
class Diagnosis:
    detail: Detail
    evidence: str
    subjects: tuple[str, ...] = ()  # the objects concerned
    predicted: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    text: str = ""  # the skill's own words
    sure: bool = True

    @property
    def cause(self) -> Cause:
        return self.detail.cause
