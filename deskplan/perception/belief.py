"""The belief: every look so far, fused.

A reading never changes what is believed by itself. It makes a variable a *suspect*; the executor
looks until the evidence is in, and then accepts it, which may yield a `Surprise`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import partial
from itertools import filterfalse

from deskplan.domain.facts import Fact, State, Step
from deskplan.perception.evidence import PERSON, Standing
from deskplan.perception.gauges import Gauges
from deskplan.perception.observation import NOTHING, Observation, StateVariable
from deskplan.perception.reliability import Reliability
from deskplan.perception.store import EvidenceStore
from deskplan.perception.surprise import RECENT, Surprise
from deskplan.perception.weighing import Estimate

STRAY = 0.1  # the doubt that one contrary reading can raise
MOST_DISCOVERIES = 1000  # kept by a run that stays on duty


class Belief:
    def __init__(
        self,
        can_change: Callable[[StateVariable], bool],
        views: Sequence[str] = (),
        risk: float = 0.005,
    ) -> None:
        self.facts: set[Fact] = set()
        self.objects: dict[str, str] = {}
        self.suspects: dict[StateVariable, None] = {}  # an ordered set
        self.discoveries: list[Surprise] = []
        self.version = 0  # goes up whenever the facts, the numbers or the objects change
        self.risk = risk  # of a run, or of any one variable that the goal does not rest on
        self.latest, self.gauges = Observation({}), Gauges(self._note_change)
        self._evidence = evidence = EvidenceStore(can_change)
        self.reliability, self.motions = evidence.reliability, evidence.history.motions
        self._crucial: Set[StateVariable] = frozenset()
        self._witnesses = 2 if len(views) > 1 else 1
        self._local: set[StateVariable] = set()  # those that have been in some look's range
        self._newcomers: dict[str, str] = {}
        self._revised: dict[StateVariable, State] = {}
        self._present: Counter[str] = Counter()  # how many of each topic have a value

    @property
    def variables(self) -> list[StateVariable]:
        return list(self._evidence.variables)

    @property
    def looks(self) -> int:
        return self._evidence.looks

    def value(self, variable: StateVariable) -> State:
        return self._evidence.believed(variable)

    # What changes it.

    def meet(self, objects: Mapping[str, str]) -> None:
        for name in filterfalse(self.objects.__contains__, objects):
            self.objects[name] = self._newcomers[name] = objects[name]
            self.version += 1

    def tell(self, told: Observation) -> None:
        """Start from the task's files. What they would show, and do not, is taken to be false."""
        self._evidence.told = told
        self.meet(told.objects)
        self.presume(told.readings)
        self.gauges.presume(told.values)

    def presume(self, values: Mapping[StateVariable, State], set_by: Step | None = None) -> None:
        """Believe without having seen, and forget earlier readings, which are now out of date."""
        for variable, value in values.items():
            self._evidence.restart(variable, set_by)
            self._believe(variable, value)

    def disturb(self, variables: Iterable[StateVariable], odds: float) -> None:
        """A step that did not report success may have changed these all the same."""
        for variable in variables:
            self._evidence[variable].disturb(odds)

    def retract(self, variables: Iterable[StateVariable], looks: int, odds: float) -> None:
        """Take back what was read of these after so many looks: it may show an earlier time."""
        for variable in variables:
            self._evidence[variable].retract(looks, odds)
            self.suspects.pop(variable, None)

    def vouch(self, values: Mapping[StateVariable, State]) -> None:
        """Take a person's word."""
        for variable, value in values.items():
            if value != self.value(variable):
                self.presume({variable: value})
            evidence = self._evidence[variable]
            self._evidence.add(evidence, value or None, PERSON, self.looks, 0)
            evidence.vouched = True

    def observe(self, observation: Observation, view: str) -> None:
        self.meet(observation.objects)
        self.gauges.observe(observation.values)
        contradicted = self._evidence.read(observation, view, self.suspects.keys())
        self.suspects.update(dict.fromkeys(contradicted))
        self.latest = observation
        self._local |= observation.in_range

    def accept(self, variables: Iterable[StateVariable]) -> list[Surprise]:
        """Believe what the evidence favours, sure or not."""
        variables = list(variables)
        self._unsee(variables)
        estimates = {variable: self.estimate(variable) for variable in variables}
        surprises = []
        for variable, estimate in estimates.items():
            self.suspects.pop(variable, None)
            if estimate.value != (evidence := self._evidence[variable]).believed:
                peers = self._present[variable[0]]
                surprises.append(
                    self._evidence.history.overturn(variable, evidence, estimate, peers)
                )
                evidence.change_to(estimate)
                self._believe(variable, estimate.value)
        self.discoveries += (
            s for s in surprises if s.first_sight and not self._evidence[s.variable].was_disturbed
        )
        # A first reading of, say, a newcomer's kind overturns nothing. Its arrival is the news.
        return [s for s in surprises if s.expected or self.would_show(s.variable, NOTHING)]

    def _unsee(self, variables: Sequence[StateVariable]) -> None:
        """If a step has not worked, the camera may not have been where its looks were taken to be.

        What they did not show of things that are seen only from somewhere is then no evidence.
        """
        doubted = (v for v in variables if self._local and self.set_by(v) and self.is_overturned(v))
        undone = [
            v for v in doubted if self.estimate(v).since <= self._evidence[v].readings[0].look
        ]
        if undone:
            since = min(map(self.presumed_at, undone))
            for variable in self._local & self._evidence.variables:
                evidence = self._evidence[variable]
                later = [reading for reading in evidence.readings if reading.look > since]
                if later and evidence.born < since and not any(r.value for r in later):
                    self.retract([variable], since, later[0].odds)

    def share_risk(self, crucial: Set[StateVariable]) -> None:
        """Split the run's risk evenly among the variables that the goal will rest on."""
        for variable in crucial - self._crucial if len(crucial) <= len(self._crucial) else crucial:
            if (evidence := self._evidence.get(variable)) and self.is_in_view(variable):
                evidence.estimate = None
        self._crucial = crucial

    def take_revisions(self) -> dict[StateVariable, State]:
        """What has changed since this was last asked."""
        revised, self._revised = self._revised, {}
        return revised

    def take_newcomers(self) -> dict[str, str]:
        newcomers, self._newcomers = self._newcomers, {}
        return newcomers

    def recast(self, recast: Callable[[StateVariable, State], State]) -> None:
        """Put every value another way, with the evidence for it."""
        for variable in self._evidence.variables:
            evidence = self._evidence[variable]
            value = recast(variable, evidence.believed)
            evidence.recast(partial(recast, variable))
            if value != evidence.believed:
                self._believe(variable, value)

    def forget(self, objects: Set[str]) -> None:
        """Drop those objects, and all history that no estimate needs."""
        del self.motions[:-RECENT], self.discoveries[MOST_DISCOVERIES:]
        for variable in [v for v in self._evidence.variables if not objects.isdisjoint(v[1:])]:
            self._believe(variable, NOTHING)
            del self._evidence[variable]
            self._revised.pop(variable, None)
        for name in objects:
            del self.objects[name]

    # What it can be asked.

    def estimate(self, variable: StateVariable) -> Estimate:
        evidence = self._evidence[variable]
        if evidence.estimate is None:
            # How steadily looks repeat themselves says nothing of a name that is only remembered.
            reliability = Reliability() if evidence.remembered else self.reliability
            noise = reliability.expectation(variable[0], evidence.record)
            evidence.estimate = evidence.weigh(noise, self.risk_of(variable), self._witnesses)
            evidence.was_sure |= evidence.estimate.sure
            if not evidence.estimate.sure:  # so it stays awake, and further looks count
                evidence.streak = min(evidence.streak, 1)
        return evidence.estimate

    def risk_of(self, variable: StateVariable) -> float:
        return self.risk / len(self._crucial) if variable in self._crucial else self.risk

    def would_show(self, variable: StateVariable, value: State) -> bool:
        """Whether the latest look would have shown that value."""
        return self.latest.would_show(variable, value)

    def last_read(self, variable: StateVariable) -> int:
        """The number of the latest look to bear on it since it was presumed; 0 if none has."""
        return self._evidence[variable].last_read

    def presumed_at(self, variable: StateVariable) -> int:
        """How many looks there had been when its evidence began."""
        return self._evidence[variable].born

    def set_by(self, variable: StateVariable) -> Step | None:
        """The step whose predicted effect is what is believed."""
        return evidence.set_by if (evidence := self._evidence.get(variable)) else None

    def is_unknown(self, variable: StateVariable) -> bool:
        """Nothing has been told, predicted or seen of it. That is not the same as false."""
        if evidence := self._evidence.get(variable):
            return not (evidence.presumed or evidence.readings)
        return not self._evidence.told.would_show(variable, NOTHING)

    def was_presumed(self, variable: StateVariable) -> bool:
        return self._evidence[variable].presumed

    def is_in_view(self, variable: StateVariable) -> bool:
        if variable in self.latest.in_range or self.last_read(variable) == self.looks:
            return True
        return self.would_show(variable, self.value(variable))

    def bears_out(self, variable: StateVariable, value: State) -> bool:
        """Whether the evidence favours that value, or nothing else if no look could show it."""
        favoured = self.estimate(variable).value
        return favoured == value or not (favoured or self.would_show(variable, value))

    def has_readings(self, variable: StateVariable) -> bool:
        """As `is_tested`, but it misses a fact that looks only omit and nobody has asked about."""
        return variable in self._evidence.variables and self.is_tested(variable)

    def is_tested(self, variable: StateVariable) -> bool:
        return bool(self._evidence[variable].readings)

    def is_vouched(self, variable: StateVariable) -> bool:
        return self._evidence[variable].vouched

    def is_unsure(self, variable: StateVariable) -> bool:
        """Looks bear on it, and have not settled it. What no look can test is taken on trust."""
        evidence, estimate = self._evidence[variable], self.estimate(variable)
        if estimate.sure or not evidence.readings:
            return False
        # One stray reading, just as it passed from view, does not undo what was sure.
        stands = (
            evidence.was_sure and estimate.doubt < STRAY and estimate.value == evidence.believed
        )
        has_passed = self.motions[-1:] >= [evidence.last_read] and not self.is_in_view(variable)
        return not (stands and has_passed)

    def is_overturned(self, variable: StateVariable) -> bool:
        return self.estimate(variable).value != self.value(variable)

    def is_challenged(self, variable: StateVariable) -> bool:
        return self._evidence[variable].is_challenged

    def may_be_overlooked(self, variable: StateVariable) -> bool:
        """It has turned up, and only more looks can tell an arrival from a sensor that misses."""
        evidence = self._evidence[variable]
        untried = self.reliability.is_untried(variable[0]) and not evidence.conclusive
        return untried and evidence.is_barely_absent and self.is_overturned(variable)

    def candidates(self, variable: StateVariable) -> list[State]:
        return self._evidence[variable].candidates

    def standing(self, variable: StateVariable) -> Standing:
        return self._evidence[variable].standing(self.estimate(variable), self.looks)

    def _note_change(self) -> None:
        self.version += 1

    def _believe(self, variable: StateVariable, value: State) -> None:
        evidence = self._evidence[variable]
        self.suspects.pop(variable, None)
        if value != evidence.believed:
            self.version += 1
            self._present[variable[0]] += bool(value) - bool(evidence.believed)
            self.facts -= evidence.believed
            self.facts |= value
            evidence.believed = self._revised[variable] = value
