"""A run: one rig, one belief and one journal, through as many goals as it is given.

It knows no domain. `Pursuit` has the turn that it repeats: plan, call, look, compare, recover.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from deskplan.errors import INTERRUPTED, DeskplanError
from deskplan.executor import account, resumption
from deskplan.executor.album import Album
from deskplan.executor.bindings import ToolBindings
from deskplan.executor.channel import Ask, Channel, Halt, Question, stopped_on_request
from deskplan.executor.controls import Controls
from deskplan.executor.diagnosis import Cause, Detail
from deskplan.executor.events import (
    Clocked,
    Failure,
    GoalSet,
    Listener,
    Outcome,
    Settled,
)
from deskplan.executor.interlock import Interlock
from deskplan.executor.memory import Memory
from deskplan.executor.monitors import Monitors
from deskplan.executor.plans import AnyPlan
from deskplan.executor.pursuit import Pursuit
from deskplan.executor.schedule import Schedule
from deskplan.executor.settings import Settings
from deskplan.hardware.rig import Rig
from deskplan.hardware.tools import contracts_of
from deskplan.perception.adapter import Declined, DomainAdapter, Understood
from deskplan.perception.belief import Belief
from deskplan.perception.frames import Frames
from deskplan.planner.planner import Planner

FAILURES_KEPT = 200  # from earlier pursuits; the journal has them all
CALLS_BETWEEN_CHECKPOINTS = 500
FREE_LOOKS = 100  # at an idle simulator, before it is watched in real time


class Instruction(NamedTuple):
    interpret: Callable[[DomainAdapter, Belief], Understood | Declined | None]
    confirm: bool  # whether a person must agree to the goal before anything moves


class Executor:
    """Making one checks the rig against the domain and calls nothing."""

    def __init__(
        self,
        adapter: DomainAdapter,
        rig: Rig,
        settings: Settings = Settings(),  # noqa: B008 (frozen)
        *,
        listener: Listener | None = None,
        ask: Ask | None = None,
        planner: Planner | None = None,
        monitors: type[Monitors] = Monitors,
        schedule: type[Schedule] = Schedule,
        controls: Controls | None = None,
    ) -> None:
        adapter.amend(contracts_of(rig.tools()))
        self.adapter, self._controls = adapter, controls or Controls()
        self._bindings = bindings = ToolBindings(adapter, rig.tools())
        self._channel = channel = Channel(rig, settings, listener, ask, self._controls)
        self._planner = planner or Planner(settings.plan_timeout, effort=settings.effort)
        self.belief = belief = Belief(adapter.can_change, bindings.views, settings.risk)
        belief.tell(adapter.told())
        belief.gauges.tolerances = adapter.look.tolerances(adapter.domain)
        self._monitors = monitors(adapter, belief, channel, bindings.views)
        self._interlock = Interlock(adapter.skills)
        self._schedule_type = schedule
        self._pursuit = Pursuit(self._monitors, bindings, self._planner, self._interlock, schedule)
        self._earlier_failures: list[Failure] = []
        self._earlier_decisions = self._checkpoint_calls = 0
        self.lacks_goal = False  # an instruction was given, and has not become a goal
        self._instruction: Instruction | None = None  # to apply to what turns up later

    def keep_pictures_in(self, album: Album) -> None:
        self._channel.album = album

    def count_intervention(self) -> None:
        """The gate has asked a person."""
        self._channel.interventions += 1

    @property
    def frames(self) -> Frames:
        """What it has learnt of the camera's timing."""
        return self._monitors.camera.frames

    def run(
        self,
        *,
        plan: AnyPlan | None = None,
        instruction: Instruction | None = None,
        memory: Memory | None = None,
    ) -> Outcome:
        """Work until the goal is met or nothing more can be done, and account for it."""
        try:
            if memory:
                self._resume(memory)
                self._instruction = instruction
            else:
                self._begin(plan, instruction)
            self._pursuit.publish()
            while self._work():
                pass
        except Halt as halt:
            return self._finish(halt)
        except KeyboardInterrupt as interruption:
            reason = str(interruption) or "Interrupted."
            return self._finish(Halt("stopped", reason, Cause.UNANTICIPATED, INTERRUPTED))
        except DeskplanError as error:
            status = 3 if self.belief.motions else error.exit_status
            return self._finish(Halt("stopped", str(error), Cause.UNANTICIPATED, status))
        except Exception as error:  # from a listener, say. The journal still gets its outcome.
            with suppress(Exception):
                self._finish(Halt("stopped", repr(error), Cause.UNANTICIPATED, 3))
            raise
        return self._finish(None)

    # How a run starts.

    def _begin(self, plan: AnyPlan | None, instruction: Instruction | None) -> None:
        if self._pursuit.lookout:
            self._channel.emit(Clocked(time.time()))
        if instruction:
            self.lacks_goal = True
            self._monitors.survey()
            self._follow(instruction)
        if plan is not None:
            self._monitors.survey()
            self._pursuit.plans.adopt(plan)
        elif self.adapter.looks_first or self._controls.awaits_goal:
            self._monitors.first_look()
        self._pursuit.recovery.scene_changed(self.belief.discoveries, "scene")

    def _follow(self, instruction: Instruction) -> bool:
        """Take the goal that an instruction now gives. False if it gives no new one."""
        with self._channel.waiting():
            understood = instruction.interpret(self.adapter, self.belief)
        if understood is None:
            return False
        if isinstance(understood, Declined):
            reason = " ".join(filter(None, understood))
            raise Halt("refused", reason, Cause.PLAN_WRONG)
        if instruction.confirm:
            question = Question(f"{understood.reading}\nGo ahead?", ("yes", "no"))
            if self._channel.ask(question) != "yes":
                reason = f"The goal was not confirmed (--yes skips that): {understood.reading}"
                raise Halt("refused", reason, Cause.PLAN_WRONG)
        goal = understood.adapter.saved_goal()
        self._channel.emit(GoalSet(understood.reading, goal, understood.wishes))
        self._take_goal(understood.adapter)
        if widen := understood.widen:
            self._instruction = instruction._replace(interpret=lambda _, belief: widen(belief))
        return True

    def _resume(self, memory: Memory) -> None:
        channel = self._channel
        channel.carry_on_from(
            memory.calls, memory.robot_seconds, resumption.elapsed_since(memory, channel)
        )
        if memory.goal:
            self._take_goal(self.adapter.with_saved_goal(memory.goal.goal))
        self._earlier_failures = memory.failures
        resumption.resume(memory, self._pursuit, self._monitors, self._interlock)

    # From one goal to the next.

    def _work(self) -> bool:
        """Until the goal is settled, and then until there is more to do. False if there is none."""
        controls, halt = self._controls, None
        on_duty = self._channel.is_on_duty
        try:
            self._obey()
            while self._pursuit.take_a_turn() or self._widen_goal():
                self._pursuit.publish()
                self._obey()
        except Halt as spent:
            if not on_duty or spent.ending != "incomplete":
                raise
            halt = spent
            self._channel.renew_budgets()
            self._pursuit.let_flights_end()
            if self._channel.unjudged:
                raise
        if not on_duty:
            return not controls.close()
        self._pursuit.publish()
        self._channel.emit(Settled(self._account(halt)))
        self._put_away_the_past()
        self._stand_by()
        return True

    def _widen_goal(self) -> bool:
        """A category in an instruction may cover a kind that has turned up since."""
        return self._instruction is not None and self._follow(self._instruction)

    def _obey(self) -> None:
        """A pause or a new goal waits for the steps in flight."""
        controls = self._controls
        if not controls.has_orders:
            return
        self._pursuit.let_flights_end()
        self._pursuit.publish()
        while True:
            if adapter := controls.take_orders():
                self._take_goal(adapter)
            if not (controls.is_paused or controls.awaits_goal):
                break
            if controls.take_cancel() and not controls.awaits_goal:
                self._channel.emit(Settled(self._account_of_cancel()))
            self._channel.wait_for_orders()
        self._pursuit.look_afresh()

    def _stand_by(self) -> None:
        """Until there is an order or, with `keep`, a change in the world."""
        channel, belief, monitors = self._channel, self.belief, self._monitors
        self._pursue_afresh()
        version, settings = belief.version, channel.settings
        for looks in count():
            if not settings.keep:
                channel.wait_for_orders()
            elif channel.rig.clock.is_real or self._controls.is_unhurried or looks > FREE_LOOKS:
                channel.wait_for_orders(settings.watch_seconds)
            if self._controls.has_orders:
                return
            with channel.off_the_record():
                channel.wait(settings.watch_seconds * (not channel.rig.clock.is_real), excused=True)
                monitors.timetable.catch_up()
                monitors.look()
                surprises, numbers = monitors.scene(), monitors.measure()
            channel.renew_budgets()
            if belief.version != version:
                self._pursuit.recovery.scene_changed(surprises, "scene", Detail.DRIFT)
                self._pursuit.recovery.numbers_changed(numbers, "scene")
                if gone := self.adapter.forgettable(belief):  # such as from a bin that was emptied
                    belief.forget(gone)
                    self._checkpoint()
                return

    def _take_goal(self, adapter: DomainAdapter) -> None:
        self.lacks_goal, self._instruction = False, None
        adapter.amend(contracts_of(self._channel.rig.tools()))
        self.adapter = self._monitors.adapter = self._monitors.camera.adapter = adapter
        self.belief.recast(adapter.recast)
        self._pursue_afresh()

    def _pursue_afresh(self) -> None:
        """What was given up may be tried again. What the interlock bars stays barred."""
        old = self._pursuit
        self._monitors.view.count_afresh()
        self._earlier_failures = [*self._earlier_failures, *old.recovery.failures][-FAILURES_KEPT:]
        self._earlier_decisions += old.plans.decisions
        self._pursuit = Pursuit(
            self._monitors, self._bindings, self._planner, self._interlock, self._schedule_type
        )
        self._channel.renew_budgets()

    def _put_away_the_past(self) -> None:
        """So that neither memory nor the time to resume grows with the time on duty."""
        self.belief.forget(self.adapter.forgettable(self.belief))
        if self._channel.calls >= self._checkpoint_calls + CALLS_BETWEEN_CHECKPOINTS:
            self._checkpoint()

    def _checkpoint(self) -> None:
        self._checkpoint_calls = self._channel.calls
        self._channel.emit(resumption.checkpoint(self._monitors, self._interlock))

    # How it ends.

    def _account(self, halt: Halt | None) -> Outcome:
        corrections = (
            () if self._channel.is_resumed else account.corrections(self.adapter, self.belief)
        )
        return self._pursuit.account(
            halt, self._earlier_failures, corrections, self._earlier_decisions
        )

    def _account_of_cancel(self) -> Outcome:
        """A step that was cut short may have taken effect, although its goal is listed as unmet."""
        told = self._account(stopped_on_request())
        doubts = (f"whether {step} took effect" for step in self._interlock.unresolved)
        return replace(told, unchecked=(*told.unchecked, *doubts))

    def _finish(self, halt: Halt | None) -> Outcome:
        self._controls.close(regardless=True)
        self._channel.cancel_all(str(halt))
        outcome = self._account(halt)
        if self.lacks_goal:  # the file's own goal was not what was asked for
            outcome = replace(outcome, unmet=(), unchecked=(), support=())
        self._channel.emit(outcome)
        return outcome
