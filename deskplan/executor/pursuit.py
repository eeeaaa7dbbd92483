"""The pursuit of one goal, a turn at a time. Its plans, ladders and budgets end with it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse

from deskplan.domain.expression import inexact
from deskplan.domain.facts import Step
from deskplan.executor import account
from deskplan.executor.bindings import ToolBindings
from deskplan.executor.channel import CALLED_OFF, Halt
from deskplan.executor.controls import was_held
from deskplan.executor.diagnosis import Detail, Diagnosis
from deskplan.executor.dispatcher import Dispatcher
from deskplan.executor.events import Believed, Failure, Outcome
from deskplan.executor.flights import Flight
from deskplan.executor.goal import GoalCheck
from deskplan.executor.interlock import Interlock
from deskplan.executor.lookout import Lookout
from deskplan.executor.monitors import Monitors
from deskplan.executor.plans import PlanManager
from deskplan.executor.recovery import Recovery
from deskplan.executor.schedule import Schedule
from deskplan.operators.resources import Resources
from deskplan.perception.observation import Observation, StateVariable
from deskplan.planner.planner import Planner
from deskplan.redaction import redacted

LOST = "It needs {} throughout, and that stopped being so before its end."


class Pursuit:
    def __init__(
        self,
        monitors: Monitors,
        bindings: ToolBindings,
        planner: Planner,
        interlock: Interlock,
        schedule: type[Schedule],
    ) -> None:
        adapter, belief, channel = monitors.adapter, monitors.belief, monitors.channel
        self._monitors, self._adapter, self._belief, self._channel = (
            monitors,
            adapter,
            belief,
            channel,
        )
        self._overlaps = Resources(adapter.skills, channel.settings.serial).allow_overlap
        manager = PlanManager if adapter.is_classical and not self._overlaps else schedule
        self.plans = plans = manager(monitors, planner, bindings.tools.keys())
        self._dispatcher = dispatcher = Dispatcher(monitors, bindings, plans, interlock)
        self.lookout = Lookout(monitors, plans, dispatcher) if isinstance(plans, Schedule) else None
        self.recovery = Recovery(monitors, plans, bindings, interlock)
        self._goal = GoalCheck(monitors, plans, self.recovery)
        self._failures_heeded = 0
        self._is_held_up = (
            False  # by a motion that outlived its timeout, and has not been looked at
        )

    def take_a_turn(self) -> bool:
        """Call a skill, or learn something that changes the plan. False when neither is left."""
        plans, recovery = self.plans, self.recovery
        if self.lookout:
            self._attend(self.lookout)
        recovery.clarify_goal()
        plans.keep_valid()
        if recovery.rule_out_repeats():
            return True
        if plans.is_finished or (plans.steps and self._monitors.goal_is_due(plans.steps)):
            return not self._goal.stands()
        if (planned := plans.next_step()) is None:
            self.publish()
            if not (self.lookout and self.lookout.wait()):
                reason = f"{plans.steps[0]} is next, and what it waits for will not come."
                recovery.belief_failed(Diagnosis(Detail.GOAL_UNMET, reason), "scene")
                plans.learn()
        elif self._channel.rig.stragglers():
            self._is_held_up, timeout = True, self._adapter.skills[planned.action].contract.timeout
            self._channel.wait_for_stragglers(self._channel.settings.skill_timeout or timeout)
        elif self._is_held_up:
            self._is_held_up = False
            self.look_afresh(Detail.TIMEOUT)
        elif self._is_safe_to_go_on(planned):
            step = recovery.stand_in_for(planned)
            self.publish()
            if recovery.may_call(planned, step):
                flight = plans.flight_for(planned, step)
                self._dispatcher.start(flight, self._overlaps)
                plans.take_off(flight)
                if not self.lookout:
                    self.conclude(flight)
        return True

    def _attend(self, lookout: Lookout, change: Detail | None = None) -> list[Step]:
        """Judge the steps that have ended, and cancel those that can no longer go on."""
        plans, recovery, looks = self.plans, self.recovery, self._belief.looks
        come, landed = self._monitors.timetable.come, False
        done = []
        for flight, shown in lookout.attend():
            done += [flight.step] * self.conclude(flight, shown, change)
            landed = True
        if self._belief.looks > looks and not landed:
            surprises = self._monitors.scene(thorough=True)
            recovery.last_step = next((f.step for f, _ in lookout.broken()), recovery.last_step)
            recovery.scene_changed(surprises, "scene", change)
        overdue = landed or self._monitors.timetable.come > come
        for flight, lost in list(lookout.broken()):
            flight.cancelled = LOST.format(lost)
            self._channel.cancel(flight.call, flight.cancelled)
            plans.reconsider()
            self._explain_loss(flight, lost, Detail.TIMEOUT if overdue else Detail.DRIFT)
        self._failures_heeded = len(recovery.failures)
        return done

    def _explain_loss(self, flight: Flight, lost: str, detail: Detail) -> None:
        """A step that only suffers from another failure is not one more."""
        failing = any(each.reply and not each.reply.ok for each in self.plans.flights)
        if not failing and len(self.recovery.failures) == self._failures_heeded:
            self.recovery.overtaken(flight, Diagnosis(detail, LOST.format(lost), flight.step.args))

    def _is_safe_to_go_on(self, planned: Step) -> bool:
        """Make sure of all that the next irreversible step rests on, and of this step's needs."""
        plans, recovery, version = self.plans, self.recovery, self._belief.version
        commitment, evidence = plans.next_commitment(planned) or (None, [])
        if commitment:
            self._dispatcher.prepare(commitment)  # a bad argument must not wait for a full gripper
        if self._belief.latest.is_local:
            self._monitors.make_sure(self._about_to_pass_from_view())
        looks, unsure = self._belief.looks, self._monitors.make_sure(evidence)
        surprises = self._monitors.scene(thorough=commitment == planned)
        if self._belief.looks > looks and not (unsure or surprises):
            # A look that was taken for one thing may have shaken another.
            unsure, surprises = self._monitors.make_sure(evidence), self._monitors.scene()
        recovery.scene_changed(surprises, "scene")
        if self._belief.version != version or not plans.is_current:
            return False
        needs = (need.fact for need in plans.situation.needs(planned))
        unseen = list(filter(self._belief.is_unknown, needs))
        if self._belief.latest.is_local and commitment != planned:
            # The rest may yet come into view.
            unsure = list(filter(self._belief.is_in_view, unsure))
        elif self._belief.latest.is_local:
            unseen += filterfalse(self._belief.is_in_view, unsure)
        if not plans.detour and self._goal.go_and_see(unseen):
            return False
        for variable in filter(self._belief.is_unsure, unsure):
            if commitment and not recovery.settle_by_asking(variable):
                recovery.leave_undone(commitment, variable)
                return False
        if self.lookout:
            self.lookout.collect()
        return self._belief.version == version and plans.can_run(planned)

    def _about_to_pass_from_view(self) -> list[StateVariable]:
        """Any step may move the camera, and the evidence then stays as it is."""
        belief, limited = self._belief, self._adapter.visibility
        shown = {*belief.latest.readings, *belief.latest.in_range}
        searched = sorted(v for v in shown if limited and limited.limits(v))
        return list(filter(belief.is_in_view, [*sorted(self.plans.stakes), *searched]))

    def conclude(
        self, flight: Flight, shown: Observation | None = None, change: Detail | None = None
    ) -> bool:
        """Whether a call did what was predicted. If it did not, recover."""
        recovery, dispatcher, plans = self.recovery, self._dispatcher, self.plans
        planned, step, call_id = flight.planned, flight.step, flight.call.id
        if was_held(flight.heard):
            plans.land(flight)
            plans.put_back(flight)
            self._channel.unjudged.pop(call_id, None)
            self.publish(None if step in dispatcher.interlock.unresolved else call_id)
            return False
        if self._channel.was_called_off(flight.call):
            flight.cancelled = flight.cancelled or CALLED_OFF
        lost = not (flight.heard.ok or flight.cancelled) and plans.lacks(flight)
        effects, recovery.last_step = flight.effects(plans.situation), step
        stranded = plans.stranded_by(flight)
        plans.land(flight)
        attempt = dispatcher.examine(flight, effects, shown)
        took_effect = attempt.ruling.worked and not attempt.missed
        self._channel.unjudged.pop(call_id, None)
        if step in dispatcher.interlock.unresolved:
            self.publish(doubts=call_id)
        else:
            self.publish(call_id, took_effect)
        surprises = [s for s in attempt.surprises if s.variable not in attempt.predicted]
        if took_effect:
            flight.changed = effects.change.added | effects.change.deleted
            plans.advance(flight, dispatcher.version_predicted)
            if attempt.ruling.detail and change is not Detail.RECONNECT:
                recovery.worked_regardless(attempt)
            if stranded:
                recovery.overtaken(flight, stranded)
            else:
                recovery.step_worked(planned)
            if attempt.fruitless:
                plans.give_up(planned, Diagnosis(Detail.GROUNDING, "It showed nothing new."))
        else:
            plans.put_back(flight)
            if lost:
                self._explain_loss(flight, lost, Detail.TIMEOUT)
            elif not flight.cancelled:
                surprises = [s for s in surprises if s not in attempt.culprits]
                recovery.step_failed(planned, attempt)
        if attempt.sensed or self._adapter.skills[step.action].contract.reveals:
            plans.learn()
            change = change or Detail.STALE_MEMORY
        recovery.numbers_changed(attempt.mismatches, "postcondition")
        recovery.scene_changed(surprises, "scene", change)
        return took_effect

    def let_flights_end(self, change: Detail | None = None) -> list[Step]:
        """Start nothing more. Returns the steps that took effect."""
        done: list[Step] = []
        while self.plans.flights:
            if self.lookout:
                done += self._attend(self.lookout, change)
                if self.plans.flights:
                    self.lookout.wait()
            elif self.conclude(flight := self.plans.flights[0], None, change):
                done.append(flight.step)
        return done

    def look_afresh(self, change: Detail = Detail.DRIFT) -> None:
        """After a time in which nobody looked."""
        self._monitors.camera.frames.moved(self._channel.now())
        self._monitors.look()
        self.recovery.scene_changed(self._monitors.scene(thorough=True), "scene", change)
        self.plans.reconsider()

    def publish(
        self, concludes: str | None = None, took_effect: bool = False, doubts: str | None = None
    ) -> None:
        """Tell the listeners how the belief has changed."""
        belief = self._belief
        revisions, numbers = belief.take_revisions(), belief.gauges.take_revisions()
        objects = belief.take_newcomers()
        if self._channel.has_listener and (revisions or numbers or objects or concludes or doubts):
            values = tuple((v, tuple(sorted(value))) for v, value in revisions.items())
            floats = tuple((fluent, inexact(value)) for fluent, value in numbers.items())
            come = self._monitors.timetable.come
            self._channel.emit(
                Believed(values, objects, concludes, took_effect, doubts, floats, come)
            )

    def account(
        self, halt: Halt | None, earlier: Sequence[Failure], findings: Iterable[str], decisions: int
    ) -> Outcome:
        """How things stand. With no `halt`, it has done all that it can."""
        plans, channel, failures = self.plans, self._channel, self.recovery.failures
        conjectures = self._dispatcher.conjectures
        history = (*earlier, *failures)
        unmet = plans.situation.unmet(plans.task.goal)
        doubts = [] if halt else [self.recovery.doubt(v).evidence for v in self._goal.doubts]
        doubts += () if halt else conjectures.doubts()
        if not halt and (unmet or doubts):
            halt = account.fell_short(unmet, plans, history)
        support = tuple(account.support(self._adapter, self._belief, plans))
        unchecked = (
            *account.unchecked(support, channel.is_resumed and self._belief.latest.is_local),
            *conjectures.caveats(self._adapter, self._belief),
        )
        return Outcome(
            outcome=halt.ending if halt else "done",
            cause=(halt.cause or account.cause_of_overrun(failures)) if halt else None,
            reason=redacted(str(halt)) if halt else None,
            unmet=(*account.explain(unmet, plans, history), *doubts),
            unchecked=(*unchecked, *self._caveats(fell_short=bool(halt))),
            failures=history,
            calls=channel.calls,
            robot_seconds=round(channel.robot_seconds, 6),
            thinking_seconds=round(channel.thinking_seconds, 6),
            decisions=decisions + plans.decisions,
            interventions=channel.interventions,
            exit_status=halt.exit_status if halt else 0,
            findings=(*findings, *self._adapter.findings(self._belief)),
            support=support,
        )

    def _caveats(self, fell_short: bool) -> Iterator[str]:
        for call in self._channel.unjudged.values():
            yield f"what came of {call.request.step}: the run stopped before a look could tell"
        if fell_short and self._channel.settings.serial and self.plans.task.is_temporal:
            yield "whether steps that overlap could do more: --serial allows none"
        yield from account.unmeasured(self._belief, self.plans)
        yield from self._monitors.view.caveats(fell_short)
        yield from self._adapter.caveats(self._belief)
        yield from self._channel.rig.caveats()
