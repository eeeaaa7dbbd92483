"""Naming the layer that broke, from evidence that the skill did not supply. Pure functions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from deskplan.domain.facts import State, Step, show
from deskplan.errors import listing
from deskplan.executor.diagnosis import Detail, Diagnosis
from deskplan.executor.numeric_effects import figure, reading
from deskplan.executor.outcomes import Ruling
from deskplan.hardware.rig import Reply, Status
from deskplan.perception.gauges import Discrepancy
from deskplan.perception.observation import StateVariable
from deskplan.perception.surprise import Surprise

Describe = Callable[[StateVariable, State], str]

HABIT = 3  # misses in a row after which the operator is blamed, and no longer the attempt
MOST_QUOTED = 4
RULED_OUT = 0.01  # a chance that looks missed something
_REPORTED = {
    Status.OK: "It reported success",
    Status.FAILED: "It reported failure",
    Status.TIMEOUT: "It was cut short",
    Status.UNANSWERED: "No reply came",
}


class Attempt(NamedTuple):
    """One call of a skill, and what the looks after it showed."""

    step: Step
    reply: Reply
    ruling: Ruling
    predicted: Mapping[StateVariable, State]
    found: Mapping[StateVariable, State]  # the same variables, as they are now believed to be
    surprises: Sequence[Surprise]
    could_run: bool  # its precondition holds in the corrected belief
    habitual_miss: str | None = None  # an effect that this operator has missed HABIT times running
    sensed: bool = False  # the reply was itself an observation
    fruitless: bool = False  # it was called in a hope, and nothing was learnt
    unseen: Set[StateVariable] = frozenset()  # the predicted variables that no look could show
    is_inferred: bool = False  # no look shows its effects, but an earlier call must have had them
    is_unsettled: bool = False  # the looks disagree on whether its effects are there
    looks_before: int = 0  # how many looks there had been when it was called
    mismatches: Sequence[Discrepancy] = ()
    numbers: Sequence[tuple[str, str | None]] = ()  # as predicted and as read, if no fact shows

    @property
    def missed(self) -> list[StateVariable]:
        return [
            variable for variable, value in self.predicted.items() if self.found[variable] != value
        ]

    @property
    def culprits(self) -> list[Surprise]:
        """The surprises that would explain a failure without blaming the skill."""
        elsewhere = [s for s in self.surprises if s.variable not in self.predicted]
        if self.sensed and self.reply.status is Status.FAILED and elsewhere:
            return elsewhere  # the skill shows what got in its way, even if there is a way round
        if not self.reply.ok and self.could_run:
            return []
        if self.reply.ok:
            # Something that it works on has changed, such as a target that has moved.
            others = (s for s in elsewhere if s.changeable)
            return [s for s in others if set(subjects_of([s])) & set(self.step.args)]
        # What a look had already shown before the call is not its doing, even if it was predicted.
        return [
            s
            for s in self.surprises
            if self.predicted.get(s.variable) != s.seen or s.first_dissent <= self.looks_before
        ]


def attribute(attempt: Attempt, describe: Describe) -> Diagnosis:
    """Why a step did not go as its contract says."""
    return replace(_attribute(attempt, describe), text=attempt.reply.text)


def _attribute(attempt: Attempt, describe: Describe) -> Diagnosis:
    step, reply, missed = attempt.step, attempt.reply, attempt.missed
    shown = [variable for variable in missed if variable not in attempt.unseen]
    predicted = tuple(
        describe(variable, attempt.predicted[variable]) for variable in shown or missed
    )
    seen = tuple(describe(variable, attempt.found[variable]) for variable in shown)
    predicted += tuple(expected for expected, _ in attempt.numbers)
    seen += tuple(read for _, read in attempt.numbers if read)
    contrast = _contrast(predicted, seen) if predicted else "yet its effects are there"

    def blame(detail: Detail, evidence: str) -> Diagnosis:
        return Diagnosis(detail, evidence, step.args, predicted, seen)

    if attempt.is_inferred:
        guess = "It cannot be repeated, so the call that went unanswered is taken to have worked."
        return replace(blame(Detail.TIMEOUT, guess), sure=False)
    if culprits := attempt.culprits:
        own = [s for s in culprits if s.variable in attempt.predicted]
        if own and all(s.seen and not s.unconfirmed_effect_of for s in own):
            return blame(Detail.SLIP, f"It failed part-way: {contrast}.")
        return attribute_change(culprits, describe, None if reply.ok else Detail.STALE_MEMORY)[0]
    if reply.status is Status.REFUSED:
        return blame(Detail.REFUSED, f"It was refused: {reply.text or 'no reason given'}")
    if attempt.habitual_miss:
        return blame(
            Detail.OPERATOR_EFFECT,
            f"{step.action} keeps reporting success without its effect {attempt.habitual_miss}. "
            f"Check that effect in the domain: {contrast}.",
        )
    if attempt.is_unsettled and attempt.ruling.detail:
        evidence = f"{_REPORTED[reply.status]}: the looks disagree on whether {_quote(predicted)}."
        return Diagnosis(attempt.ruling.detail, evidence, step.args, predicted, sure=False)
    # A step that only hopes to find something has no effects to set against its reply.
    shown_too = f": {contrast}" if predicted or attempt.ruling.worked else ""
    return blame(
        attempt.ruling.detail or Detail.FALSE_REPORT, f"{_REPORTED[reply.status]}{shown_too}."
    )


def attribute_number(found: Discrepancy) -> Diagnosis:
    """Steps that changed a number by another amount, or else a change that no step was to make."""
    predicted, seen = ((reading(found.fluent, value),) for value in (found.expected, found.seen))
    detail, lead_in = Detail.DRIFT, _LEAD_IN[Detail.DRIFT]
    if found.causes:
        detail = Detail.OPERATOR_EFFECT
        lead_in = (
            f"{listing(map(str, [*found.causes][-MOST_QUOTED:]))} changed {show(found.fluent)} by "
            f"{figure(found.change)}, and not by {figure(found.predicted_change)}. "
            "Check that effect in the domain"
        )
    evidence = f"{lead_in}: {_contrast(predicted, seen)}."
    return Diagnosis(detail, evidence, found.fluent[1:], predicted, seen)


def attribute_change(
    surprises: Iterable[Surprise], describe: Describe, change: Detail | None = None
) -> list[Diagnosis]:
    """Why beliefs were overturned: one diagnosis for each detail.

    `change` names a real change in the world, where the circumstances decide what to call it.
    """
    by_detail: dict[Detail, list[Surprise]] = defaultdict(list)
    for surprise in surprises:
        by_detail[_detail_of(surprise, change)].append(surprise)
    if Detail.DRIFT in by_detail:  # one thing that moves both leaves a place and arrives in another
        by_detail[Detail.DRIFT] += by_detail.pop(Detail.SIDE_EFFECT, ())
    return [_diagnose(detail, group, describe) for detail, group in by_detail.items()]


def _detail_of(surprise: Surprise, change: Detail | None) -> Detail:
    if change is Detail.RECONNECT and surprise.changeable:
        return change
    if surprise.overlooked > 0.5 or not surprise.changeable:
        return Detail.GROUNDING
    if surprise.unconfirmed_effect_of:
        return Detail.FALSE_REPORT
    disturbed = surprise.expected and surprise.after_motion
    return change or (Detail.SIDE_EFFECT if disturbed else Detail.DRIFT)


_LEAD_IN = {
    Detail.GROUNDING: "The plan rested on a bad look",
    Detail.FALSE_REPORT: "An earlier step reported success",
    Detail.TIMEOUT: "A step went on after its timeout",
    Detail.DRIFT: "The world changed by itself",
    Detail.SIDE_EFFECT: "Something changed that the last step should have left alone",
    Detail.STALE_MEMORY: "What was remembered is out of date",
    Detail.RECONNECT: "The world changed while the run was down",
}


def _diagnose(detail: Detail, group: Sequence[Surprise], describe: Describe) -> Diagnosis:
    predicted = tuple(describe(s.variable, s.expected) for s in group)
    seen = tuple(describe(s.variable, s.seen) for s in group)
    upset = [statement for statement, s in zip(predicted, group, strict=True) if s.expected]
    evidence = f"{_LEAD_IN[detail]}: {_contrast(upset, seen)}."
    sure = not any(RULED_OUT < surprise.overlooked < 1 for surprise in group)
    if not sure:
        evidence += " The cause is unsure: looks may have missed it, or it may have just arrived."
    return Diagnosis(detail, evidence, subjects_of(group), predicted, seen, sure=sure)


def subjects_of(surprises: Iterable[Surprise]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for surprise in surprises for name in surprise.variable[1:]))


def _quote(statements: Sequence[str]) -> str:
    more = len(statements) - MOST_QUOTED
    return ", ".join(statements[:MOST_QUOTED]) + (f" and {more} more" if more > 0 else "")


def _contrast(predicted: Sequence[str], seen: Sequence[str]) -> str:
    if not seen:
        return f"no look can show whether {_quote(predicted)}"
    found = f"found that {_quote(seen)}"
    return f"expected that {_quote(predicted)}; {found}" if predicted else found
