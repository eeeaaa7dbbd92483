"""Watching steps in flight: their starts, their `over all` conditions, and their effects' arrival.

It never blocks on one step. A step is handed over to be judged once a look suggests that judging
will be quick, or once there is no more reason to wait.
"""

from collections.abc import Iterator, Mapping
from math import inf

from deskplan.domain.expression import Number
from deskplan.domain.facts import Fact, State
from deskplan.executor.dispatcher import Dispatcher
from deskplan.executor.flights import Flight, others
from deskplan.executor.monitors import Monitors
from deskplan.executor.schedule import Schedule
from deskplan.executor.watch import next_poll
from deskplan.hardware.rig import Status
from deskplan.operators.footprint import mentioned
from deskplan.perception.frames import Delay
from deskplan.perception.observation import NOTHING, Observation, StateVariable

CONTRADICTIONS = 3  # looks in a row, for an effect of a start to count as lost


class Lookout:
    def __init__(self, monitors: Monitors, plans: Schedule, dispatcher: Dispatcher) -> None:
        self._monitors, self._plans, self._dispatcher = monitors, plans, dispatcher
        self._camera, self._belief, self._channel = (
            monitors.camera,
            monitors.belief,
            monitors.channel,
        )
        self._timetable, self._camera.in_flux = monitors.timetable, self._in_flux
        self._looked_at = -inf
        self._watched: dict[Flight, bool] = {}

    def collect(self) -> None:
        """Hear the replies that have come."""
        for flight in self._plans.flights:
            if not flight.reply and self._channel.collect(flight.call):
                self._camera.frames.moved(self._channel.now())

    def attend(self) -> Iterator[tuple[Flight, Observation | None]]:
        """Look, if a look is due. Yields each step that can now be judged, with what was seen."""
        self.collect()
        self._plans.keep_time()
        flights = list(self._plans.flights)
        for flight in flights:
            if flight.reply and self._dispatcher.speaks_for_itself(flight):
                yield flight, None
                return
        if self._next_look() > self._channel.now() + 1e-9:
            return
        asked = self._channel.now()
        raw = self._camera.take()
        look = self._monitors.adapter.in_view(raw, self._belief)
        self._looked_at = self._channel.now()
        self._channel.budget.excuse(calls=1)
        for flight in flights:
            if flight.is_running:
                self._check_start(flight, look)
        landed = [f for f in flights if f.reply and self._has_landed(f, look, asked)]
        landed.sort(key=lambda flight: flight.call.ended)
        if not landed:
            self._camera.observe(raw)
        for flight in landed:
            self._watched.pop(flight, None)
            # The rest of the look is evidence only once.
            yield flight, raw if flight is landed[0] else look.only(self._variables(flight))

    def broken(self) -> Iterator[tuple[Flight, str]]:
        """The running steps whose `over all` condition is no longer believed."""
        for flight in self._plans.flights:
            if flight.is_running and (lost := self._plans.lacks(flight)):
                yield flight, lost

    def wait(self) -> bool:
        """Until a reply, or until something is due. False if there is nothing to wait for."""
        channel, plans = self._channel, self._plans
        seconds = min(self._next_look() - channel.now(), plans.next_alarm - channel.elapsed)
        calls = [flight.call for flight in plans.flights if not flight.reply]
        if not calls and seconds == inf:
            return False
        channel.wait_for_any(calls, seconds)
        return True

    def _next_look(self) -> float:
        return min(map(self._look_due, self._plans.flights), default=inf)

    def _look_due(self, flight: Flight) -> float:
        """On the rig's clock."""
        call, settle = flight.call, self._camera.frames.settle_seconds
        if flight.reply:
            patience = self._patience(flight)
            due = min(patience, next_poll(flight.polled_at, patience)) if flight.polls else 0
            return call.ended + due
        if not flight.is_running:
            return inf
        since, seconds = (
            max(call.began, self._looked_at),
            self._timetable.seconds(flight.duration or 0),
        )
        if self._plans.is_awaited(flight):
            waited = since - call.began
            pause = next_poll(waited, min(settle, seconds)) - waited
            return since + max(pause, 0.001) * bool(flight.looks)
        if flight not in self._watched:
            state = self._plans.situation
            self._watched[flight] = bool(
                mentioned(state, state.invariant(flight.end)) - flight.writes
            )
        interval = min(max(0.05, seconds / 20), max(0.5, seconds / 200))
        return since + interval if self._watched[flight] else inf

    def _check_start(self, flight: Flight, look: Observation) -> None:
        """A look that lacks a start's effect counts only once it has been there, and is needed."""
        flight.looks += 1
        added, deleted = flight.opening.change
        needed = {fact for f in others(self._plans.flights, flight) for fact in f.footprint}
        for fact in sorted(added | deleted):
            variable = self._monitors.adapter.variable_of(fact)
            value = frozenset({fact}) if fact in added else NOTHING
            if variable != fact or look.shows(fact, value):
                flight.unconfirmed.discard(fact)
                flight.contradicted.pop(fact, None)
            elif fact not in flight.unconfirmed and fact in needed:
                flight.contradicted[fact] += 1
                if flight.contradicted[fact] >= CONTRADICTIONS:
                    flight.disown([fact])
                    self._plans.forget_task()
                    self._plans.reconsider()

    def _has_landed(self, flight: Flight, look: Observation, asked: float) -> bool:
        call, reply = flight.call, flight.reply
        assert reply
        over, flight.polled_at = flight.polled_at, self._channel.now() - call.ended
        flight.polls += 1
        if flight.polled_at >= self._patience(flight) - 1e-9:
            return True
        skill = self._monitors.adapter.skills[flight.step.action]
        shared = {fact for other in others(self._plans.flights, flight) for fact in other.writes}
        change, shifts = flight.effects(self._plans.situation)
        before = {v: self._belief.value(v) for v in self._variables(flight) - shared}
        predicted = self._monitors.adapter.predict(change, self._belief)
        after = {variable: predicted.get(variable, value) for variable, value in before.items()}
        telling = [v for v in after.keys() & predicted.keys() if _bears_on(look, v, after[v])]
        moved = [] if telling else list(self._moved(shifts.keys() - shared, shifts, look))
        if not (telling or moved) and (skill.contract.settle or reply.status is Status.UNANSWERED):
            return False
        if _shows(look, after) and all(moved):
            if reply.ok and (telling or moved) and not skill.contract.settle:
                delay = Delay(over, asked - call.ended, self._channel.now() - call.began)
                self._camera.frames.learn(delay)
            return True
        stopped = reply.status in (Status.FAILED, Status.TIMEOUT)
        return stopped and skill.reversible and _shows(look, before)

    def _moved(
        self, fluents: set[Fact], shifts: Mapping[Fact, Number], look: Observation
    ) -> Iterator[bool]:
        """For each fluent whose change this look could show, whether it does."""
        gauges = self._belief.gauges
        for fluent in fluents & look.values.keys() & gauges.values.keys():
            if abs(float(shifts[fluent])) > (tolerance := gauges.tolerance(fluent)):
                yield abs(look.values[fluent] - gauges.values[fluent]) > tolerance

    def _patience(self, flight: Flight) -> float:
        """Seconds from its reply."""
        assert flight.reply
        settle = self._camera.frames.settle_seconds
        if flight.reply.status is Status.REFUSED:
            return 0.0
        if flight.reply.status is Status.UNANSWERED and not flight.cancelled:
            ran = flight.call.ended - flight.call.began
            left = max(0.0, 1.5 * self._timetable.seconds(flight.duration or 0) - ran)
            return left + max(settle, self._dispatcher.patience(flight))
        late = settle * (
            not self._camera.frames.are_dated or flight.reply.status is Status.UNANSWERED
        )
        return max(late, self._dispatcher.patience(flight))

    def _variables(self, flight: Flight) -> set[StateVariable]:
        return set(filter(None, map(self._monitors.adapter.variable_of, flight.writes)))

    def _in_flux(self) -> set[StateVariable]:
        timed = self._timetable.in_flux(self._camera.frames.usual_lag)
        return timed.union(*map(self._variables, self._plans.flights))


def _bears_on(look: Observation, variable: StateVariable, value: State) -> bool:
    return variable in look.readings or look.would_show(variable, value)


def _shows(look: Observation, values: Mapping[StateVariable, State]) -> bool:
    return all(look.shows(variable, value) for variable, value in values.items())
