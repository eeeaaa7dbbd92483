"""Acting on a diagnosis: take the next rung of that failure's ladder."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from deskplan.domain.facts import Step
from deskplan.executor.attribution import Attempt, attribute, attribute_change, attribute_number
from deskplan.executor.bindings import ToolBindings
from deskplan.executor.channel import Halt, Question
from deskplan.executor.diagnosis import Cause, Detail, Diagnosis
from deskplan.executor.events import Failure, Monitor
from deskplan.executor.flights import Flight
from deskplan.executor.interlock import Interlock
from deskplan.executor.ladder import RUNGS, Ladder, Rung
from deskplan.executor.monitors import Monitors
from deskplan.executor.plans import PlanManager
from deskplan.hardware.refusal import rule_of
from deskplan.hardware.rig import Status
from deskplan.perception.adapter import Inquiry
from deskplan.perception.gauges import Discrepancy
from deskplan.perception.observation import NOTHING, StateVariable
from deskplan.perception.surprise import Surprise

CALLS_AGAIN = RUNGS[: RUNGS.index(Rung.ASK)]  # the rungs that may repeat a step unasked
RIVAL = "{} may already have taken effect, and cannot be undone."
NO_YES = "A second try needs a person's yes."
MOST_UNANSWERED = 2  # for one step: each costs a whole timeout, with an arm that may be moving


class Recovery:
    def __init__(
        self, monitors: Monitors, plans: PlanManager, bindings: ToolBindings, interlock: Interlock
    ) -> None:
        self._interlock = interlock
        self.failures: list[Failure] = []
        self.in_a_row = 0
        self.last_step: Step | None = None
        self._monitors, self._plans, self._bindings = monitors, plans, bindings
        self._adapter, self._belief, self._channel = (
            monitors.adapter,
            monitors.belief,
            monitors.channel,
        )
        self._step_ladders: dict[Step, Ladder] = defaultdict(self._new_ladder)
        self._scene_ladders: dict[Hashable, Ladder] = defaultdict(self._new_ladder)
        self._stand_ins: dict[Step, Step] = {}
        self._tries: Counter[Step] = Counter()
        self._unanswered: Counter[Step] = Counter()
        self._asked: set[StateVariable] = set()
        self._vetted = 0  # the number of a plan

    def stand_in_for(self, step: Step) -> Step:
        """The step to call: its substitute while the ladder is on that rung, or else itself."""
        substitute = self._stand_ins.get(step)
        return substitute if substitute and self._plans.can_stand_in(step, substitute) else step

    def step_worked(self, step: Step) -> None:
        self.in_a_row = 0
        self._step_ladders.pop(step, None)
        self._stand_ins.pop(step, None)
        self._scene_ladders.clear()

    def step_failed(self, step: Step, attempt: Attempt) -> None:
        """`step` is as planned; the attempt may have been its substitute's."""
        diagnosis = attribute(attempt, self._adapter.describe)
        self._unanswered[step] += attempt.reply.status is Status.UNANSWERED
        substitute = self._next_substitute(step)
        unusable = set() if substitute else {Rung.SUBSTITUTE}
        if attempt.reply.status is Status.UNANSWERED:
            unusable.add(Rung.RETRY)
        dangerous = attempt.ruling.again.is_in_doubt_for(self._adapter.skills[attempt.step.action])
        if dangerous or self._unanswered[step] >= MOST_UNANSWERED:
            unusable.update(CALLS_AGAIN)
        if diagnosis.cause is Cause.WORLD_MODEL_WRONG:
            self._plans.sensing.world_changed()
        # What one skill turns down, another may do. A rule would hold against that one too.
        is_own_refusal = diagnosis.detail is Detail.REFUSED and not rule_of(attempt.reply)
        first = Rung.SUBSTITUTE if is_own_refusal and attempt.step == step else None
        ladder = self._step_ladders[step]
        rung = self._take_rung(ladder, diagnosis, "postcondition", unusable, first=first)

        self._stand_ins.pop(step, None)
        if rung is Rung.SUBSTITUTE and substitute:
            self._stand_ins[step] = substitute
            self._tries[substitute] += 1
        elif diagnosis.detail is Detail.REFUSED:
            # If the reply gave its reason as a fact, another step may lift the refusal.
            if not (attempt.sensed and not attempt.could_run and rung is Rung.REPLAN):
                self._plans.give_up(step, diagnosis)
        elif rung is Rung.REPLAN:
            self._plans.avoid(step)
        elif rung is Rung.STOP or (rung is Rung.ASK and not self._told_to_go_on(diagnosis)):
            why = f"{diagnosis.evidence} It cannot be undone. {NO_YES}"
            self._abandon(
                step, attempt, replace(diagnosis, evidence=why) if dangerous else diagnosis
            )
        elif rung is Rung.ASK:
            self._interlock.release(attempt.step)

    def may_call(self, planned: Step, step: Step) -> bool:
        """A step that could do a second time what cannot be undone needs a person's yes."""
        if (rival := self._interlock.rival(step, self._plans.situation)) is None:
            return True
        if (
            self._channel.ask(Question(f"{RIVAL.format(rival)} Run {step}?", ("yes", "no")))
            == "yes"
        ):
            self._interlock.release(rival)
        else:
            self._bar(planned, rival)
        return False

    def rule_out_repeats(self) -> bool:
        """Those of a new plan that nobody is there to allow, before any trip is made for them."""
        plans, interlock = self._plans, self._interlock
        if self._channel.has_person or not interlock.claims or self._vetted == plans.decisions:
            return False
        self._vetted = plans.decisions
        for step in plans.steps:
            if rival := interlock.rival(step, plans.situation, for_good=True):
                self._bar(step, rival)
        return not plans.is_current

    def _bar(self, step: Step, rival: Step) -> None:
        detail = Detail.TIMEOUT if rival in self._interlock.unresolved else Detail.DRIFT
        self._plans.give_up(step, Diagnosis(detail, f"{RIVAL.format(rival)} {NO_YES}", step.args))

    def worked_regardless(self, attempt: Attempt) -> None:
        """The reply was not a success, but the looks show the effects. Worth a record."""
        diagnosis = attribute(attempt._replace(surprises=()), self._adapter.describe)
        self._take_rung(self._new_ladder(), diagnosis, "postcondition", {Rung.RETRY})

    def scene_changed(
        self, surprises: Iterable[Surprise], monitor: Monitor, change: Detail | None = None
    ) -> None:
        """The first sight of something is a discovery. After a crash, every sight is a first."""
        look = self._belief.latest
        if look.is_assumed:
            surprises = self._monitors.view.sift(surprises, self.last_step)
        remembered = change is Detail.RECONNECT
        failures = [
            surprise
            for surprise in surprises
            if not surprise.first_sight or (remembered and (surprise.expected or not look.is_local))
        ]
        for diagnosis in attribute_change(failures, self._adapter.describe, change):
            self.belief_failed(diagnosis, monitor)
        self.numbers_changed(self._monitors.measure(), monitor, change)

    def numbers_changed(
        self, found: Iterable[Discrepancy], monitor: Monitor, change: Detail | None = None
    ) -> None:
        for each in found:
            diagnosis = attribute_number(each)
            if change is Detail.RECONNECT:
                self.belief_failed(replace(diagnosis, detail=change), monitor)
            elif not (each.first_sight or each.excused):
                self._monitors.numeric_model.learn(each, self._adapter.domain)
                self._plans.recalibrate()
                self.belief_failed(diagnosis, monitor)

    def overtaken(self, flight: Flight, diagnosis: Diagnosis) -> None:
        """A step could not go on, through no failure that has been logged."""
        self.last_step, ladder = flight.step, self._step_ladders[flight.planned]
        if self._take_rung(ladder, diagnosis, "scene", {Rung.SUBSTITUTE, Rung.ASK}) is Rung.STOP:
            self._plans.give_up(flight.planned, diagnosis)

    def belief_failed(self, diagnosis: Diagnosis, monitor: Monitor) -> None:
        ladder = self._scene_ladders[diagnosis.predicted, diagnosis.seen]
        rung = self._take_rung(ladder, diagnosis, monitor, {Rung.SUBSTITUTE})
        self._plans.reconsider()
        self._plans.sensing.world_changed()
        if rung is Rung.STOP or (rung is Rung.ASK and not self._told_to_go_on(diagnosis)):
            raise Halt("incomplete", f"This keeps happening. {diagnosis.evidence}", diagnosis.cause)

    def settle_by_asking(self, variable: StateVariable) -> bool:
        """Put what the looks cannot settle to a person, once."""
        belief = self._belief
        if variable not in self._asked:
            self._asked.add(variable)
            self._put(self._adapter.inquiry(variable, belief), variable)
        return belief.is_vouched(variable)

    def clarify_goal(self) -> None:
        """Put each ambiguity of the goal to a person, once. With no answer there is no guess."""
        while inquiry := self._adapter.question(self._belief):
            variable = next(variable for values in inquiry.answers.values() for variable in values)
            if variable in self._asked:
                return
            self._asked.add(variable)
            self._put(inquiry, variable)

    def _put(self, inquiry: Inquiry, about: StateVariable) -> None:
        text, answers = inquiry
        if (answer := self._channel.ask(Question(text, tuple(answers), about))) is not None:
            self._belief.vouch(answers[answer])

    def leave_undone(self, step: Step, unsure: StateVariable) -> None:
        diagnosis = self.doubt(unsure)
        self._take_rung(self._new_ladder(), diagnosis, "scene", RUNGS, look=False)
        self._plans.give_up(step, diagnosis)

    def doubt(self, variable: StateVariable) -> Diagnosis:
        seen = tuple(
            self._adapter.describe(variable, v)
            for v in self._belief.candidates(variable) or [NOTHING]
        )
        claim = " or that ".join(seen)
        evidence = f"The looks do not make it sure that {claim}, and nobody could say."
        return Diagnosis(Detail.GROUNDING, evidence, variable[1:], (), seen)

    def _take_rung(
        self,
        ladder: Ladder,
        diagnosis: Diagnosis,
        monitor: Monitor,
        unusable: Iterable[Rung],
        look: bool = True,
        first: Rung | None = None,
    ) -> Rung:
        nobody = () if self._channel.has_person else (Rung.ASK,)
        rung = ladder.descend(diagnosis.cause, {*unusable, *nobody}, first)
        failure = Failure(
            str(self.last_step) if self.last_step else None,
            diagnosis.cause,
            diagnosis.detail,
            rung,
            diagnosis.evidence,
            monitor,
            diagnosis.subjects,
            diagnosis.predicted,
            diagnosis.seen,
            self._channel.calls,
            diagnosis.text,
            diagnosis.sure,
        )
        self.failures.append(failure)
        self._channel.emit(failure)
        self.in_a_row += 1
        if self.in_a_row >= (cap := self._channel.settings.failure_cap(self._channel.task_size)):
            raise Halt("incomplete", f"The budget of {cap} failures in a row is spent.")
        if look and rung is not Rung.RETRY and not self._monitors.is_up_to_date:
            self._monitors.look()
        return rung

    def _next_substitute(self, step: Step) -> Step | None:
        names = self._adapter.skills[step.action].contract.substitutes
        offered = (Step(name, step.args) for name in names if name in self._bindings.tools)
        return min(offered, key=self._tries.__getitem__, default=None)

    def _told_to_go_on(self, diagnosis: Diagnosis) -> bool:
        text = f"{self.last_step or 'The run'} is stuck. {diagnosis.evidence} Can you put it right?"
        if self._channel.ask(Question(text, ("try again", "give up"))) != "try again":
            return False
        self._monitors.look()  # they may have moved things
        return True

    def _abandon(self, step: Step, attempt: Attempt, diagnosis: Diagnosis) -> None:
        self._plans.give_up(step, diagnosis)
        if attempt.reply.status is not Status.FAILED:
            return
        # It keeps failing on a precondition that an earlier step was only presumed to have met.
        # Holding on to that (a full gripper, say) would block every other step too.
        reported = self._adapter.read_report(
            attempt.step, attempt.reply.data, self._belief
        ).readings
        needs = {self._adapter.variable_of(n.fact) for n in self._plans.situation.needs(step)}
        presumed = (a for a in attempt.predicted if a in needs and not self._belief.is_tested(a))
        self._belief.presume(
            {variable: NOTHING for variable in presumed if variable not in reported}
        )

    def _new_ladder(self) -> Ladder:
        return Ladder(self._channel.settings)
