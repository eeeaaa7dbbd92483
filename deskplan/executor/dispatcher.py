"""Calling one skill, and finding out what it really did."""

from collections import Counter
from collections.abc import Collection, Mapping

from deskplan.domain.facts import State, Step
from deskplan.executor.attribution import HABIT, Attempt
from deskplan.executor.bindings import ToolBindings
from deskplan.executor.conjectures import Conjectures
from deskplan.executor.controls import was_held
from deskplan.executor.flights import Effects, Flight, under_way
from deskplan.executor.interlock import Interlock
from deskplan.executor.monitors import Monitors
from deskplan.executor.numeric_effects import NumericEffects
from deskplan.executor.outcomes import WITH_NUMBERS, Ruling, Seen, rule
from deskplan.executor.plans import PlanManager
from deskplan.executor.watch import UNREPORTED, Watch, odds_after
from deskplan.hardware.refusal import rule_of
from deskplan.hardware.rig import DURATION, Reply, Status
from deskplan.operators.semantics import Change, Situation
from deskplan.perception.observation import Observation, StateVariable, UnreadableReply
from deskplan.perception.store import PREDICTED
from deskplan.perception.surprise import Surprise
from deskplan.perception.weighing import EVEN

UNKNOWN = (Status.TIMEOUT, Status.UNANSWERED)  # it may have done all of its work, some, or none
# Before any look, the odds that its effects are not as its reply leaves them believed.
ODDS = {Status.OK: PREDICTED, Status.FAILED: UNREPORTED, Status.REFUSED: 1 / 99}
ODDS |= dict.fromkeys(UNKNOWN, 1.0)
UNSETTLED = 19.0  # the same, at the reply of a step whose effects take time
FAILURES_TO_INFER = 2
OVERRUN = 3  # times its duration: the default timeout of a long step
RUN_ON_SECONDS = 0.5  # for a motion to end, once its effect shows

Values = Mapping[StateVariable, State]


class Dispatcher:
    def __init__(
        self, monitors: Monitors, bindings: ToolBindings, plans: PlanManager, interlock: Interlock
    ) -> None:
        self.conjectures = Conjectures()
        self.version_predicted = -1  # of the belief, when it last held just a prediction
        self.interlock, self._unresolved = interlock, interlock.unresolved
        self._monitors, self._bindings, self._plans = monitors, bindings, plans
        self._adapter, self._belief, self._channel = (
            monitors.adapter,
            monitors.belief,
            monitors.channel,
        )
        self._misses: Counter[tuple[str, str]] = Counter()  # in a row, by operator and predicate
        self._watched_in_vain: set[Step] = set()
        self._hung: set[Step] = set()  # unlike a crash, that is a sign of a skill in trouble

    def prepare(self, step: Step, seconds: float | None = None) -> tuple[str, Mapping[str, object]]:
        arguments = self._adapter.arguments(step, self._belief)
        lasts = {} if seconds is None else {DURATION: seconds}
        return self._bindings.fit(step.action, lasts | arguments)

    def start(self, flight: Flight, overlaps: bool) -> None:
        """Unless it `overlaps` other calls, this waits for its reply."""
        step, contract = flight.step, self._adapter.skills[flight.step.action].contract
        unit, timeout = self._channel.settings.time_unit, contract.timeout
        seconds = None if flight.duration is None else float(flight.duration) * unit
        if seconds and "timeout" not in contract.model_fields_set:
            timeout = max(timeout, OVERRUN * seconds)
        tool, arguments = self.prepare(step, seconds)
        flight.call = self._channel.call(tool, arguments, timeout, step, seconds, overlaps=overlaps)
        if flight.reply:
            self._monitors.camera.frames.moved(self._channel.now())

    def speaks_for_itself(self, flight: Flight) -> bool:
        """Its reply is a look, or says that it never left."""
        return was_held(flight.heard) or self._sensed(flight) is not None

    def patience(self, flight: Flight) -> float:
        """Seconds after its reply, for which it is too early to say that its effects are not there.

        That matters if it would blame a success, or license a second call of what cannot be undone.
        """
        skill, reply = self._adapter.skills[flight.step.action], flight.heard
        if reply.status is Status.REFUSED or (skill.reversible and not reply.ok):
            return 0.0
        frames = self._monitors.camera.frames
        if frames.are_dated or (skill.reversible and self.speaks_for_itself(flight)):
            return skill.contract.settle
        # Until an effect has been timed, nothing says that the camera is not very late.
        is_untimed = frames.slowest is None and flight.step not in self._watched_in_vain
        return skill.contract.settle + frames.patience(wary=is_untimed or not skill.reversible)

    def examine(self, flight: Flight, effects: Effects, shown: Observation | None) -> Attempt:
        """Bring the belief up to date after a call. The reply suggests; the looks decide.

        `shown` is a look that has been taken since the reply, and not yet believed.
        """
        step, reply, before = flight.step, flight.heard, self._plans.situation
        belief, monitors, skill = self._belief, self._monitors, self._adapter.skills[step.action]
        version, looks, reveals = belief.version, belief.looks, skill.contract.reveals
        hopes, change = _split(effects.change, reveals)
        predicted, sensed = self._adapter.predict(change, belief), self._sensed(flight)
        earlier = {variable: belief.value(variable) for variable in predicted}
        numbers = NumericEffects(belief.gauges, step, effects.shifts, reply.ok)
        surprises = self._watch(flight, predicted, sensed or shown)
        numbers.read(monitors.measure())
        claims = self._take_report(step, reply)
        evident = [v for v in predicted if belief.last_read(v) > looks or v in claims]
        unseen, measured = predicted.keys() - evident, numbers.seen()
        seen = (not predicted and measured) or self._seen(step, reply, predicted, evident)
        if self.interlock.guards(step):
            seen = WITH_NUMBERS.get((seen, measured), seen)
        if is_inferred := seen is Seen.HIDDEN and self._now_impossible(flight, change, before):
            seen = Seen.DONE
        elif seen is Seen.DONE and self.conjectures.awaits_proof:
            self.conjectures.corroborate(before.needs(flight.start))
        ruling = rule(
            reply.status, seen, is_partly_hidden=bool(unseen), may_be_moving=flight.may_be_moving
        )
        self._record(flight, seen, ruling, before)
        if not (predicted or effects.shifts or self.interlock.guards(step)):
            self._unresolved.pop(step, None)  # it promises nothing, so nothing is in doubt
        if ruling.worked:
            belief.presume({v: to for v, to in predicted.items() if belief.value(v) != to}, step)
        elif reply.ok and seen is not Seen.IN_PART:  # its word on the rest is worth nothing
            belief.presume({v: value for v, value in earlier.items() if v in unseen})
        elif reply.status is Status.FAILED:
            self._note_vanished(step, {v: predicted[v] for v in evident if earlier[v]})

        # After a failure, check everything: the cause may lie outside the step's own effects.
        mismatches = numbers.conclude(ruling.worked)
        surprises += monitors.scene(thorough=bool(surprises) or not reply.ok)
        surprises = [s for s in surprises if not _is_news(s, reveals)]
        if sensed and reply.status is Status.REFUSED:
            surprises = []  # they are the refusal's reasons
        return Attempt(
            step,
            reply,
            ruling,
            predicted,
            found={variable: belief.value(variable) for variable in predicted},
            surprises=surprises,
            could_run=ruling.worked or not (surprises or sensed) or not self._blocked(flight),
            habitual_miss=self._habitual_miss(step, change) if reply.ok else None,
            sensed=bool(sensed),
            fruitless=any(hopes) and belief.version == version,
            unseen=unseen,
            is_inferred=is_inferred,
            is_unsettled=seen is Seen.TOO_EARLY and bool(evident),
            looks_before=looks,
            mismatches=mismatches,
            numbers=() if evident or ruling.worked else numbers.contrast(),
        )

    def _watch(self, flight: Flight, effects: Values, seen: Observation | None) -> list[Surprise]:
        belief, monitors, channel = self._belief, self._monitors, self._channel
        step, call, reply, camera = flight.step, flight.call, flight.heard, monitors.camera
        settle, contract = camera.frames.settle_seconds, self._adapter.skills[step.action].contract
        if reply.ok:
            belief.presume(effects, set_by=step)
        odds = UNSETTLED if reply.ok and contract.settle else ODDS[reply.status]
        odds = odds_after(flight.polls - 1, odds, reply.ok)
        if reply.ok and flight.polls > 1 and flight.polled_at >= self.patience(flight) - 1e-9:
            odds = EVEN  # the wait is over
        belief.disturb(effects, odds)
        self.version_predicted = belief.version if reply.ok else -1
        at_stake, is_refusal = self.interlock.guards(step), reply.status is Status.REFUSED
        reveals = self._adapter.domain.predicates if is_refusal else contract.reveals  # its reasons
        watch = Watch(effects, odds, at_stake=at_stake, polls=flight.polls, reveals=reveals)
        if flight.polls:
            belief.motions.append(belief.looks)
        else:
            camera.note_motion()
        if reply.status is Status.UNANSWERED:
            if not flight.polls and monitors.wait_for(watch._replace(seconds=settle)):
                channel.wait(min(settle, RUN_ON_SECONDS))
                return monitors.postcondition(watch)
            if not flight.polls:
                channel.wait(call.ended + settle - channel.now())
            if watch.at_stake and channel.recall(call.id, step):  # it has only now ended
                camera.note_motion()
                seen, flight.polled_at = None, 0.0
            else:
                flight.may_be_moving = not call.was_recalled
        is_timed = reply.ok and not (contract.settle or flight.polls or call.was_recalled)
        seconds = self._time_left(flight)
        watch = watch._replace(seconds=seconds, began=call.began if is_timed else None)
        surprises, since = monitors.postcondition(watch, seen), belief.motions[-1]
        if seconds and not any(belief.last_read(variable) > since for variable in effects):
            # No look will say when it has settled.
            channel.wait(call.ended + contract.settle - channel.now(), excused=True)
        return surprises

    def _time_left(self, flight: Flight) -> float:
        """To watch for its effects. A watch counts from the last motion, of whichever arm."""
        patience = self.patience(flight)
        if not flight.polled_at:
            return patience
        if flight.polled_at >= patience - 1e-9:
            return 0.0
        return max(0.0, flight.call.ended + patience - self._monitors.camera.frames.still_since)

    def _seen(
        self, step: Step, reply: Reply, predicted: Values, evident: Collection[StateVariable]
    ) -> Seen:
        belief = self._belief
        if not evident:
            return Seen.HIDDEN
        unknown = step in self._unresolved or reply.status in UNKNOWN

        def as_predicted(variable: StateVariable) -> bool:
            # Where no look could show the predicted value, a disappearance is the only sign of it.
            vanished = not (
                belief.value(variable) or belief.would_show(variable, predicted[variable])
            )
            return belief.value(variable) == predicted[variable] or (unknown and vanished)

        there = list(map(as_predicted, evident))
        if all(there):
            return Seen.DONE
        if any(map(belief.is_unsure, self._monitors.unsettled)):
            return Seen.TOO_EARLY
        return Seen.IN_PART if any(there) else Seen.NOT_DONE

    def _now_impossible(self, flight: Flight, change: Change, before: Situation) -> bool:
        """A step that could run before a lost call, and cannot since, was done by that call."""
        step, reply = flight.step, flight.heard
        if step not in self._unresolved or self.interlock.guards(step):
            return False
        needs = before.needs(flight.start)
        if not any(n.fact in (change.deleted if n.positive else change.added) for n in needs):
            return False  # had it worked, it could still run
        self._unresolved[step] += reply.status is Status.FAILED
        if rule_of(reply) == "precondition":
            return True
        if (keeps_failing := self._unresolved[step] >= FAILURES_TO_INFER) and step in self._hung:
            self.conjectures.await_proof(step, change.added)
        return keeps_failing

    def _record(self, flight: Flight, seen: Seen, ruling: Ruling, before: Situation) -> None:
        """Keep what a later call of the step must allow for."""
        step, reply = flight.step, flight.heard
        in_doubt = ruling.again.is_in_doubt_for(self._adapter.skills[step.action])
        if ruling.worked:
            self.interlock.undo(step, before)
            if step in self._unresolved and not reply.ok:
                self.conjectures.infer(step)
        elif self.patience(flight):
            self._watched_in_vain.add(step)
        if reply.status in UNKNOWN and not flight.call.was_recalled:
            self._hung.add(step)
        if in_doubt:
            self.interlock.claim(step, before, ruling.worked)
        if not ruling.worked and (in_doubt or (seen is Seen.HIDDEN and reply.status in UNKNOWN)):
            self._unresolved[step] = 0
        elif ruling.worked or seen is not Seen.HIDDEN:
            self._unresolved.pop(step, None)

    def _note_vanished(self, step: Step, hoped: Values) -> None:
        for variable, value in hoped.items():
            is_gone = value and not self._belief.value(variable)
            if is_gone and not self._belief.would_show(variable, value):
                self.conjectures.note_vanished(variable, step, value)

    def _sensed(self, flight: Flight) -> Observation | None:
        """None if the reply does not hold what it should, or shows a time before its own end."""
        if not self._adapter.skills[flight.step.action].contract.observes:
            return None
        try:
            observation = self._adapter.read_look(flight.heard.data)
        except UnreadableReply:
            return None
        return None if observation.age else observation._replace(conclusive=True)

    def _blocked(self, flight: Flight) -> bool:
        """Whether, by what is now believed, it could not start or could not go on."""
        if flight.duration is not None:
            state = Situation(under_way(self._plans.task, [flight]))
            if not (state.holds(state.invariant(flight.end)) and state.allows(flight.end)):
                return True
        return bool(self._plans.situation.blockers(flight.step))

    def _take_report(self, step: Step, reply: Reply) -> Values:
        """Believe what the reply claims, but only of things that no look has shown otherwise."""
        belief = self._belief
        claims = self._adapter.read_report(step, reply.data, belief).readings
        for variable, value in claims.items():
            in_sight = belief.value(variable) and belief.is_tested(variable)
            agrees = value <= belief.value(variable) if value else not belief.value(variable)
            if not agrees and not in_sight:
                belief.presume({variable: value})
        return claims

    def _habitual_miss(self, step: Step, change: Change) -> str | None:
        """An effect that keeps failing to come about while the operator's others do."""
        facts, variable_of = self._belief.facts, self._adapter.variable_of
        effects = [(fact, True) for fact in change.added] + [(f, False) for f in change.deleted]
        seen = [
            e
            for e in effects
            if (variable := variable_of(e[0])) and self._belief.is_tested(variable)
        ]
        missed = sorted((fact, wanted) for fact, wanted in seen if (fact in facts) != wanted)
        if len(missed) == len(seen) > 1:
            return None  # nothing at all happened, which is the skill's doing
        for predicate in {fact[0] for fact, _ in seen}:
            key, again = (step.action, predicate), any(fact[0] == predicate for fact, _ in missed)
            self._misses[key] = self._misses[key] + 1 if again else 0
        for (predicate, *_), wanted in missed:
            if self._misses[step.action, predicate] >= HABIT:
                literals = (e.literal for e in self._adapter.skills[step.action].operator.effects)
                return str(
                    next(e for e in literals if (e.predicate, e.positive) == (predicate, wanted))
                )
        return None


def _split(change: Change, revealed: Collection[str]) -> tuple[Change, Change]:
    """What a step only hopes to find, and what it promises to do."""
    hopes = Change(*(frozenset(f for f in facts if f[0] in revealed) for facts in change))
    return hopes, Change(change.added - hopes.added, change.deleted - hopes.deleted)


def _is_news(surprise: Surprise, revealed: Collection[str]) -> bool:
    """The step was there to find this out, so no belief has failed."""
    facts = surprise.seen or surprise.expected
    return bool(facts) and all(fact[0] in revealed for fact in facts)
