"""Working back from a goal to the present state, as if no step undid anything.

The result, a relaxed plan, is seldom one that can be run. But it shows which few objects matter to
the goal, at a cost that does not grow with the others; and where there is none, there is no plan.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import islice
from math import inf
from typing import NamedTuple

from deskplan.domain.facts import Step
from deskplan.domain.formula import (
    TRUE,
    And,
    Binding,
    Exists,
    Formula,
    Literal,
    Or,
    Variable,
    conjuncts,
)
from deskplan.operators.query import UNBOUND
from deskplan.planner.achievers import Conditions, achievers, kind, sort_conditions
from deskplan.planner.budget import TooHard
from deskplan.planner.workspace import Workspace

_FEW = 8  # with more ways than this to bind an operator, a first look tries only the likely ones
_EASY = 4_000  # work; any number of sketches may take this much, and the rest share a pool
_POOL_PER_OBJECT = 400  # a sketch may have to go down a pile of them all
_WORK_PER_WAY, _WORK_PER_NEED = 12, 5


class Way(NamedTuple):
    """`result` can be made true, once `needs` are."""

    result: Formula
    step: Step | None  # None where the needs are enough: a disjunct, or an axiom
    needs: Sequence[Formula]


class Sketcher:
    def __init__(self, state: Workspace, pool: float) -> None:
        self._state = state
        self._pool = pool + _POOL_PER_OBJECT * len(state.task.objects)
        self._achievers = achievers(state.task.domain)
        self.hopeless: dict[Formula, str] = {}  # proved out of reach from here on, with the cause
        self._thorough = self._left_out = False
        self._bans: dict[Formula, Step] = {}

    def sketch(self, goal: Formula) -> list[Way] | None:
        """A relaxed plan for a goal that is false now. None if it is hopeless. May be TooHard."""
        budget = self._state.budget
        free_until = budget.spent + _EASY
        budget.work = free_until + max(self._pool, 0)
        try:
            for self._thorough in (False, True):
                self._left_out = False
                chosen, tried = self._explore(goal)
                if goal in chosen:
                    return _in_order(goal, chosen)
                if not self._left_out:
                    self._give_up(chosen, tried)
                    return None
        finally:
            budget.work = inf
            self._pool -= max(budget.spent - free_until, 0)
        raise TooHard

    def _explore(self, goal: Formula) -> tuple[dict[Formula, Way], dict[Formula, list[Way]]]:
        """Open the nearest needs first, until some way to the goal has all of its own met."""
        chosen: dict[Formula, Way] = {}
        tried: dict[Formula, list[Way]] = {}
        waiting: dict[Formula, list[Way]] = {goal: []}
        frontier = [(0, 0, goal)]
        while frontier and goal not in chosen:
            distance, _, need = heappop(frontier)
            tried[need] = sorted(self._ways(need), key=lambda way: len(way.needs))
            for way in tried[need]:
                missing = [other for other in way.needs if other not in chosen]
                if not missing:
                    _choose(way, chosen, waiting)
                    break
                for other in missing:
                    if other not in waiting:
                        waiting[other] = []
                        heappush(frontier, (distance + len(missing), len(waiting), other))
                    waiting[other].append(way)
        return chosen, tried

    def _ways(self, need: Formula) -> Iterator[Way]:
        state, domain = self._state, self._state.task.domain
        if self.hopeless and need in self.hopeless:
            return
        if isinstance(need, Or):
            yield from (Way(need, None, state.unmet(part)) for part in need.parts)
        elif isinstance(need, Exists):
            conditions = sort_conditions(conjuncts(need.body), domain, self._achievers)
            for binding in self._bindings("", need.variables, conditions, UNBOUND):
                yield Way(need, None, state.unmet(need.body, binding))
        elif not isinstance(need, Literal):
            yield Way(need, None, state.unmet(need))
        elif need.predicate in domain.derived:
            # A recursive fact may be false for a circular reason, which is not found this way.
            self._left_out |= not need.positive and need.predicate in domain.recursive
            yield Way(need, None, state.unmet(state.meaning(need)))
        else:
            yield from self._steps(need)

    def _steps(self, need: Literal) -> Iterator[Way]:
        state = self._state
        for operator, effect, variables, conditions in self._achievers.get(kind(need), ()):
            if (start := state.unify(effect.literal.terms, need.terms, UNBOUND)) is None:
                continue
            for binding in self._bindings(operator.name, variables, conditions, start):
                step = Step(operator.name, tuple([binding[p] for p in operator.parameters]))
                if step in state.task.banned:
                    self._bans[need] = step
                    continue
                needs = state.blockers(step)
                if effect.condition != TRUE:
                    needs += state.unmet(effect.condition, binding)
                state.budget.spend(_WORK_PER_WAY + _WORK_PER_NEED * len(needs))
                yield Way(need, step, needs)

    def _bindings(
        self, action: str, variables: tuple[Variable, ...], conditions: Conditions, start: Binding
    ) -> Iterator[Binding]:
        """All the ways to bind the variables if there are few, or if we are thorough."""
        state, rigid = self._state, conditions.rigid
        if len(start) == len(variables):
            if all(state.holds(part, start) for part in rigid):
                yield start
        elif len(found := self._some(variables, rigid, start)) <= _FEW:
            yield from found
        elif starts := self._by_possible_values(action, variables, start):
            for narrower in starts:
                yield from self._bindings("", variables, conditions, narrower)
        elif self._thorough:
            yield from state.matches(variables, And(rigid), start)
        else:
            self._left_out = True
            yield from self._likely(variables, conditions, start)

    def _by_possible_values(
        self, action: str, variables: tuple[Variable, ...], start: Binding
    ) -> list[Binding]:
        """`start`, extended in every way to those parameters that can take few values, if any."""
        known = self._state.possible_values if action else {}
        choices = {
            v: known[action, v] for v in variables if v not in start and (action, v) in known
        }
        starts = [start]
        for variable in sorted(choices, key=lambda variable: len(choices[variable])):
            if 0 < len(starts) * len(choices[variable]) <= _FEW:
                starts = [{**s, variable: name} for s in starts for name in choices[variable]]
        return starts if starts != [start] else []

    def _likely(
        self, variables: tuple[Variable, ...], conditions: Conditions, start: Binding
    ) -> list[Binding]:
        """A few bindings that make most of the conditions true now. None is a blind guess."""
        index, required = self._state.index, conditions.rigid
        found: list[Binding] = []
        loose = (part for part in conditions.soft if not start.keys() >= part.free)
        for part in sorted(loose, key=lambda part: len(index.candidates(part, start))):
            if narrower := self._some(variables, (*required, part), start):
                required, found = (*required, part), narrower
        pinned = set(start).union(*(part.free for part in required if part.positive))
        return found if len(found) <= _FEW or pinned.issuperset(variables) else []

    def _some(
        self, variables: tuple[Variable, ...], parts: tuple[Literal, ...], start: Binding
    ) -> list[Binding]:
        return list(islice(self._state.matches(variables, And(parts), start), _FEW + 1))

    def _give_up(self, chosen: dict[Formula, Way], tried: dict[Formula, list[Way]]) -> None:
        """Record each need that was not met, with the nearest thing that nothing can make true."""
        failed = [need for need in tried if need not in chosen]
        blocks: dict[Formula, list[Formula]] = {}
        for need in failed:
            for way in tried[need]:
                for other in way.needs:
                    blocks.setdefault(other, []).append(need)
        roots = [need for need in failed if not tried[need] or need in self._bans]
        roots.sort(key=lambda need: (need not in self._bans, self._is_static(need)))
        for root in (*roots, *failed):
            cause = self.hopeless.get(root) or self._cause(root)
            agenda = [root]
            while agenda:
                need = agenda.pop()
                self.hopeless.setdefault(need, cause)
                agenda += blocks.pop(need, ())

    def _is_static(self, need: Formula) -> bool:
        return isinstance(need, Literal) and self._state.task.domain.is_static(need.predicate)

    def _cause(self, need: Formula) -> str:
        if need in self._bans:
            return f"{self._bans[need]} is ruled out"
        if isinstance(need, Literal):
            for operator, effect, _, conditions in self._achievers.get(kind(need), ()):
                start = self._state.unify(effect.literal.terms, need.terms, UNBOUND)
                if start is None:
                    continue
                for part in conditions.rigid:
                    if not any(self._state.matches(sorted(part.free), part, start)):
                        missing = Literal.of(part.bind(start), part.positive)
                        return f"{operator.name} needs {missing}, which no step can make true"
        return f"no step can make {need} true"


def _choose(way: Way, chosen: dict[Formula, Way], waiting: dict[Formula, list[Way]]) -> None:
    """Take a way whose needs are met, and then those that were waiting only for its result."""
    ready = [way]
    for way in ready:
        if way.result not in chosen:
            chosen[way.result] = way
            ready += (w for w in waiting[way.result] if all(map(chosen.__contains__, w.needs)))


def _in_order(goal: Formula, chosen: dict[Formula, Way]) -> list[Way]:
    """A way was chosen only after its needs were, so one pass back finds those that are used."""
    used, ways = {goal}, []
    for result, way in reversed(chosen.items()):
        if result in used:
            used.update(way.needs)
            if way.step:
                ways.append(way)
    return ways[::-1]
