"""The goal monitor's verdict: whether fresh looks bear out what the plan was for."""

from collections.abc import Iterable, Sequence

from deskplan.domain.facts import Fact
from deskplan.executor import account
from deskplan.executor.diagnosis import Detail, Diagnosis
from deskplan.executor.monitors import Monitors
from deskplan.executor.plans import PlanManager
from deskplan.executor.recovery import Recovery
from deskplan.perception.observation import StateVariable

LOOKS_ON_ARRIVAL = 4  # for a look that covers what the detour was for
MOST_ROUNDS = 8  # of making sure of the goal


class GoalCheck:
    def __init__(self, monitors: Monitors, plans: PlanManager, recovery: Recovery) -> None:
        self.doubts: list[StateVariable] = []  # what the goal rests on, and nothing could settle
        self._monitors, self._plans, self._recovery = monitors, plans, recovery
        self._belief = monitors.belief

    def stands(self) -> bool:
        """At the end of a plan. If not, the plan is to be made again."""
        plans, recovery, version = self._plans, self._recovery, self._belief.version
        if plans.detour:
            self._arrive()
            return False
        if plans.dropped:
            self._monitors.look_before_giving_up()
        recovery.scene_changed(self._monitors.goal(), "goal")
        if self._belief.version != version or not self._weigh():
            return False
        if unmet := tuple(map(str, plans.situation.unmet(plans.aim))):
            reason = f"Every step did its part, and still {', '.join(unmet[:4])} is unmet."
            recovery.belief_failed(Diagnosis(Detail.GOAL_UNMET, reason, (), unmet), "goal")
        return not unmet

    def go_and_see(self, facts: Iterable[Fact]) -> bool:
        """Plan a detour, if there is anywhere to see one of these from."""
        if going := self._plans.sensing.check(facts, self._plans.situation):
            self._plans.reconsider()
        return going

    def _weigh(self) -> bool:
        """Make sure of what the goal rests on. False if that calls for another plan."""
        belief, plans, version = self._belief, self._plans, self._belief.version
        evidence = account.goal_evidence(self._monitors.adapter, plans)
        for _ in range(MOST_ROUNDS):  # a look that is taken for one fact may shake another
            looks, unsure = belief.looks, self._monitors.make_sure(evidence)
            self._recovery.scene_changed(self._monitors.scene(), "goal")
            if unsure or belief.looks == looks or belief.version != version:
                break
        unsure = list(filter(belief.is_unsure, evidence))
        self._recovery.scene_changed(self._monitors.overturn(evidence), "goal")
        if belief.version != version or self._must_go_and_look(evidence, unsure):
            return False
        blind = [v for v in evidence if v in plans.sensing.out_of_reach and self._is_a_guess(v)]
        doubtful = dict.fromkeys([*unsure, *blind])
        self.doubts = [v for v in doubtful if not self._recovery.settle_by_asking(v)]
        return belief.version == version

    def _arrive(self) -> None:
        """At the end of a detour, look until what it was for is sure."""
        plans, monitors, in_view = self._plans, self._monitors, self._belief.is_in_view
        assert plans.detour
        for _ in range(LOOKS_ON_ARRIVAL):
            monitors.look()
            if any(map(in_view, plans.detour.facts)):
                break
        monitors.make_sure(filter(in_view, sorted(plans.detour.facts)))
        plans.sensing.arrived(plans.detour, plans.situation)
        self._recovery.scene_changed(monitors.scene(thorough=True), "scene")
        plans.reconsider()

    def _must_go_and_look(
        self, evidence: Sequence[StateVariable], unsure: Sequence[StateVariable]
    ) -> bool:
        """At goal facts that no look has settled, or that hold only because looks omit them."""
        plans = self._plans
        absent = filter(self._is_only_omitted, evidence)
        if [fact for fact in absent if plans.sensing.check_absence(fact, plans.task)]:
            plans.reconsider()
            return True
        unseen = [variable for variable in evidence if not self._belief.is_tested(variable)]
        return self.go_and_see([*unseen, *unsure])

    def _is_a_guess(self, variable: StateVariable) -> bool:
        return self._belief.is_unknown(variable) or self._is_only_omitted(variable)

    def _is_only_omitted(self, variable: StateVariable) -> bool:
        belief, omitted = self._belief, self._monitors.view.omitted
        return variable in omitted and not (belief.value(variable) or belief.set_by(variable))
