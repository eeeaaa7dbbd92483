"""Working back from a goal to the present state, as if no step undid anything.

The result, a relaxed plan, is seldom one that can be run. But it shows which few objects matter to
the goal, at a cost that does not grow with the others; and where there is none, there is no plan.
"""

from collections import Counter
from heapq import heappop, heappush
from math import inf

from deskplan.domain.formula import Formula, Literal
from deskplan.planner.budget import TooHard
from deskplan.planner.ways import Way, Ways
from deskplan.planner.workspace import Workspace

_EASY = 4_000  # work; any number of sketches may take this much, and the rest share a pool
_POOL_PER_OBJECT = 400  # a sketch may have to go down a pile of them all


class Sketcher:
    """Of two ways with as many needs, it takes the one whose needs are more `popular`.

    `pool` is work for the sketches that are not easy. If there is any, it grows with the task.
    """

    def __init__(
        self, state: Workspace, pool: float, popular: Counter[Formula] | None = None
    ) -> None:
        self._state, self._popular = state, popular
        self._pool = pool and pool + _POOL_PER_OBJECT * len(state.task.objects)
        self.hopeless: dict[Formula, str] = {}  # proved out of reach from here on, with the cause
        self.demand: Counter[Formula] = Counter()  # how often each need has come up
        self.had_choice = False  # one operator offered two ways that looked as good

    def sketch(self, goal: Formula) -> list[Way] | None:
        """A relaxed plan for a goal that is false now. None if it is hopeless. May be TooHard."""
        budget = self._state.budget
        free_until = budget.spent + _EASY
        budget.work = free_until + max(self._pool, 0)
        try:
            for thorough in (False, True):
                ways = Ways(self._state, thorough)
                chosen, tried = self._explore(goal, ways)
                if goal in chosen:
                    return _in_order(goal, chosen)
                if not ways.left_out:
                    self._give_up({n: tried[n] for n in tried if n not in chosen}, ways)
                    return None
        finally:
            budget.work = inf
            self._pool -= max(budget.spent - free_until, 0)
        raise TooHard

    def _explore(
        self, goal: Formula, ways: Ways
    ) -> tuple[dict[Formula, Way], dict[Formula, list[Way]]]:
        """Open the nearest needs first, until some way to the goal has all of its own met."""
        chosen: dict[Formula, Way] = {}
        tried: dict[Formula, list[Way]] = {}
        waiting: dict[Formula, list[Way]] = {goal: []}
        frontier = [(0, 0, goal)]
        while frontier and goal not in chosen:
            distance, _, need = heappop(frontier)
            tried[need] = [] if need in self.hopeless else self._ranked(list(ways.to(need)))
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
        for need in waiting:
            self.demand[need] += 1
        return chosen, tried

    def _ranked(self, ways: list[Way]) -> list[Way]:
        if len(ways) > 1:
            if popular := self._popular:
                ways.sort(key=lambda way: -sum(popular[need] for need in way.needs))
            ways.sort(key=lambda way: len(way.needs))
            best, second = ways[:2]
            if best.step and second.step and best.step.action == second.step.action:
                self.had_choice |= (
                    len(best.needs) == len(second.needs) and best.needs != second.needs
                )
        return ways

    def _give_up(self, failed: dict[Formula, list[Way]], ways: Ways) -> None:
        """Record each need that was not met, with something behind it that nothing can change."""
        blocks: dict[Formula, list[Formula]] = {}
        for need, its_ways in failed.items():
            for way in its_ways:
                for other in way.needs:
                    blocks.setdefault(other, []).append(need)
        roots = [need for need in failed if not failed[need] or need in ways.bans]
        roots.sort(key=lambda need: (need not in ways.bans, self._is_static(need)))
        for root in roots:
            cause = self.hopeless.get(root) or ways.obstacle(root)
            agenda = [root]
            while agenda:
                need = agenda.pop()
                if need in failed:
                    self.hopeless.setdefault(need, cause)
                    agenda += blocks.pop(need, ())
        for need in failed:
            self.hopeless.setdefault(need, "the steps that lead to it all wait for one another")

    def _is_static(self, need: Formula) -> bool:
        return isinstance(need, Literal) and self._state.task.domain.is_static(need.predicate)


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
