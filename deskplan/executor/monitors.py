"""The three monitors. They compare the belief with looks, never with a skill's own report."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from deskplan.domain.facts import Plan
from deskplan.executor.camera import Camera
from deskplan.executor.channel import Channel
from deskplan.executor.numeric_model import NumericModel
from deskplan.executor.partial_view import PartialView
from deskplan.executor.timetable import Timetable
from deskplan.executor.watch import Watch, next_poll, odds_after
from deskplan.perception.adapter import DomainAdapter
from deskplan.perception.belief import Belief
from deskplan.perception.frames import Delay
from deskplan.perception.gauges import Discrepancy
from deskplan.perception.observation import NOTHING, Observation, StateVariable
from deskplan.perception.surprise import Surprise
from deskplan.perception.weighing import EVEN

LAST_LOOKS = 4
WORTH_CHASING = 0.25  # a doubt about something that no step is waiting on
MOST_READINGS = 12  # of a number in dispute


class Monitors:
    """They last as long as the run, and so does what they learn of the rig."""

    def __init__(
        self, adapter: DomainAdapter, belief: Belief, channel: Channel, views: Sequence[str]
    ) -> None:
        self.adapter, self.belief, self.channel = adapter, belief, channel
        self.camera = Camera(adapter, belief, channel, views)
        self.view, self.numeric_model = PartialView(), NumericModel()
        self.timetable = Timetable(adapter.timed_literals, belief, channel)
        self.unsettled: Sequence[StateVariable] = ()  # of the last step's effects
        self._caught_up = True  # a look has shown the world as the last motion left it

    @property
    def is_up_to_date(self) -> bool:
        return self.belief.latest.conclusive

    def look(self) -> None:
        self.camera.look()

    def first_look(self) -> None:
        """Enough to plan on. Where it contradicts what was told, it must be sure."""
        belief = self.belief
        self.look()
        self._look_while(self._contradicts_told, belief.suspects)
        belief.accept(belief.suspects)

    def survey(self) -> list[Surprise]:
        """Look until everything in sight is sure, for when a wrong start cannot be put right."""
        surprises = self.goal()
        self.make_sure(self.belief.variables)
        return surprises + self.scene(thorough=True)

    def postcondition(self, watch: Watch, sensed: Observation | None = None) -> list[Surprise]:
        """After a skill: are its effects there? What has been `sensed` since saves a look."""
        belief, looks = self.belief, self.belief.looks
        if sensed and sensed.conclusive and self._needs_a_second_look(sensed, watch):
            sensed = self.camera.doubt(sensed)
        self._caught_up, self.unsettled = bool(sensed and sensed.conclusive), ()
        if sensed:
            self.camera.observe(sensed)
            if not sensed.conclusive:
                fluke = watch.polls > 1 and self._could_be_a_fluke(watch.effects)
                self._weigh(watch, fluke)
                self._caught_up = any(belief.last_read(v) > looks for v in watch.effects)
            if watch.seconds and not self._are_there(watch):
                belief.retract(watch.effects, looks, watch.odds)
                sensed = None
        if not sensed and not self.wait_for(watch):
            self._catch_up()
            self.look()
            self._weigh(watch)
        return belief.accept(v for v in watch.effects if v in belief.suspects)

    def wait_for(self, watch: Watch) -> bool:
        """Look, at growing intervals, until the effects show or it is no longer too early to say.

        A look that does not show them may be from before they came about, and is taken back.
        """
        belief, frames, channel = self.belief, self.camera.frames, self.channel
        over, awaited = 0.0, set(watch.effects)
        for polls, due in enumerate(self._polls(watch), 1):
            channel.wait(frames.still_since + due - channel.now(), excused=True)
            looks, asked = belief.looks, channel.now()
            self.look()
            read = [v for v in watch.effects if belief.last_read(v) > looks]
            if not read or any(belief.latest.shows(v, watch.effects[v]) for v in awaited & {*read}):
                answered = channel.now()
                self._weigh(watch, over > 0 and self._could_be_a_fluke(read))
                if self._are_there(watch):
                    if watch.began is not None and (read or over):
                        frames.learn(
                            Delay(over, asked - frames.still_since, answered - watch.began)
                        )
                    self._caught_up = bool(read or over)
                    return True
                awaited = {v for v in read if not belief.bears_out(v, watch.effects[v])}
            if not read and not self._is_believed(watch) and self._is_hidden(watch):
                return False
            over = max(asked - frames.still_since, 1e-6)
            odds = odds_after(polls, watch.odds, self._is_believed(watch))
            belief.retract(watch.effects, looks, odds)
            channel.budget.excuse(calls=belief.looks - looks)
        if over and self._is_believed(watch):  # the verdict is one more trial, and a fair one
            belief.retract(watch.effects, belief.looks, EVEN)
        return False

    def scene(self, thorough: bool = False) -> list[Surprise]:
        """The whole belief against the whole scene.

        A noisy sensor gets something wrong in every look. That is chased only when `thorough`.
        """
        belief = self.belief

        def worth_chasing(variable: StateVariable) -> bool:
            if belief.may_be_overlooked(variable):
                return True
            serious = (
                thorough or not belief.reliability.caught_out or belief.is_overturned(variable)
            )
            serious = serious or belief.estimate(variable).doubt > WORTH_CHASING
            return serious and self._in_dispute(variable)

        deadlocked = set(self._look_while(worth_chasing, belief.suspects))
        return belief.accept(
            [v for v in belief.suspects if v in deadlocked or not self._in_dispute(v)]
        )

    def measure(self) -> list[Discrepancy]:
        """The numbers that looks have read, against those that are believed."""
        gauges, began = self.belief.gauges, self.belief.looks
        while gauges.in_dispute() and self.belief.looks - began < MOST_READINGS:
            self.look()
        return gauges.accept()

    def goal_is_due(self, plan: Plan) -> bool:
        return not plan

    def goal(self) -> list[Surprise]:
        """After a plan: look from every view, and often enough to have missed nothing."""
        belief, reliability = self.belief, self.belief.reliability
        if self._catch_up():
            self.look()
        topics = list(reliability.records) if reliability.caught_out else []
        needed = [reliability.looks_needed(topic, self.channel.settings.risk) for topic in topics]
        enough = max(belief.motions, default=0) + max([self.camera.view_count, *needed])
        while belief.looks < enough:
            self.look()
        return self.scene(thorough=True)

    def overturn(self, variables: Iterable[StateVariable]) -> list[Surprise]:
        """Of what the goal rests on, give up each belief that the evidence is now against."""
        return self.belief.accept(filter(self.belief.is_overturned, variables))

    def look_before_giving_up(self) -> None:
        """A goal may seem out of reach only because a fact was missed a few times running."""
        for _ in range(0 if self.is_up_to_date else LAST_LOOKS):
            self.look()

    def make_sure(self, variables: Iterable[StateVariable]) -> list[StateVariable]:
        """Look until these are sure, within reason. Returns those that are not."""
        belief = self.belief

        def is_open(variable: StateVariable) -> bool:
            unread = variable in belief.latest.in_range and not belief.is_tested(variable)
            return unread or belief.is_unsure(variable)

        return list(filter(belief.is_unsure, self._look_while(is_open, variables)))

    def _needs_a_second_look(self, sensed: Observation, watch: Watch) -> bool:
        """What a skill has sensed is one frame: too little to overturn an unrelated belief."""
        belief = self.belief
        if watch.at_stake and not belief.looks:
            self.camera.take()  # after a crash, to learn what looks can check
        if watch.at_stake or belief.reliability.caught_out:
            return True
        return not self.adapter.look_recaps and any(
            variable not in watch.effects
            and variable[0] not in watch.reveals
            and not belief.is_unknown(variable)
            and (variable in sensed.readings or sensed.would_show(variable, belief.value(variable)))
            and sensed.readings.get(variable, NOTHING) != belief.value(variable)
            for variable in {*sensed.readings, *belief.variables}
        )

    def _polls(self, watch: Watch) -> Iterator[float]:
        """Seconds after the reply."""
        frames, clock = self.camera.frames, self.channel.now
        due = frames.least_lag * (watch.began is not None)
        end = watch.seconds + frames.usual_lag * frames.are_dated * bool(watch.seconds)
        while due < end:
            yield due
            since_due = clock() - frames.still_since - frames.least_lag
            due = frames.least_lag + next_poll(since_due, watch.seconds)
        self.channel.wait(frames.still_since + end - clock(), excused=True)

    def _catch_up(self) -> bool:
        """Wait out the rig's usual lag, unless looks are known to have. Says if it had to."""
        frames, caught_up = self.camera.frames, self._caught_up
        self._caught_up = True
        left = frames.still_since + frames.usual_lag - self.channel.now()
        if caught_up or frames.are_dated or left <= 0:
            return False
        self.channel.wait(left)
        return True

    def _weigh(self, watch: Watch, thoroughly: bool = False) -> None:
        belief = self.belief
        noisy = belief.reliability.caught_out and self._is_believed(watch)
        thoroughly = thoroughly or (watch.at_stake and not self._has_surely_run(watch))
        doubtful = belief.is_unsure if thoroughly or noisy else self._in_dispute

        def is_open(variable: StateVariable) -> bool:
            # However long the odds, it looks on for as long as it sees the effect.
            value, is_fresh = watch.effects[variable], belief.last_read(variable) == belief.looks
            shown = is_fresh and belief.latest.readings.get(variable, NOTHING) == value
            return doubtful(variable) or (shown and not belief.bears_out(variable, value))

        self.unsettled = self._look_while(is_open, watch.effects)

    def _has_surely_run(self, watch: Watch) -> bool:
        """The reply and a camera that has never erred agree on all its effects, and one is sure.

        The others stay in view, so the looks after later steps will go on testing them.
        """
        belief, look = self.belief, self.belief.latest
        if look.is_local or self._could_be_a_fluke(watch.effects) or not self._is_believed(watch):
            return False
        shown = all(look.shows(variable, value) for variable, value in watch.effects.items())
        estimates = ((belief.estimate(v), value) for v, value in watch.effects.items())
        return shown and any(found.sure and found.value == value for found, value in estimates)

    def _could_be_a_fluke(self, variables: Iterable[StateVariable]) -> bool:
        reliability = self.belief.reliability
        return reliability.caught_out or any(reliability.is_untried(v[0]) for v in variables)

    def _are_there(self, watch: Watch) -> bool:
        """Those of the effects that looks have shown. If none has, only if they were reported."""
        belief, since = self.belief, max(self.belief.motions, default=0)
        read = [v for v in watch.effects if belief.last_read(v) > since]
        shown = all(belief.bears_out(v, watch.effects[v]) for v in read)
        return shown and (bool(read) or self._is_believed(watch))

    def _is_believed(self, watch: Watch) -> bool:
        return all(self.belief.value(v) == value for v, value in watch.effects.items())

    def _is_hidden(self, watch: Watch) -> bool:
        return not any(self.belief.would_show(v, value) for v, value in watch.effects.items())

    def _contradicts_told(self, variable: StateVariable) -> bool:
        return self.belief.was_presumed(variable) and self._in_dispute(variable)

    def _in_dispute(self, variable: StateVariable) -> bool:
        belief = self.belief
        if variable not in belief.suspects or (estimate := belief.estimate(variable)).sure:
            return False
        contested = belief.is_overturned(variable) or belief.is_challenged(variable)
        return contested or (
            estimate.doubt > belief.risk_of(variable) and self.adapter.can_change(variable)
        )

    def _look_while(
        self, doubtful: Callable[[StateVariable], bool], variables: Iterable[StateVariable]
    ) -> list[StateVariable]:
        """Returns those that stay doubtful. It is no use to look for what is out of view."""
        in_flux, looks = self.camera.in_flux(), 0
        pending = [v for v in variables if v not in in_flux and doubtful(v)]
        while pending and looks < self._patience(pending):
            self.look()
            pending, looks = list(filter(doubtful, pending)), looks + 1
        return pending

    def _patience(self, variables: Sequence[StateVariable]) -> int:
        """More looks cure only chance errors, so their rate sets how many are worth it."""
        belief = self.belief
        if belief.latest.is_local and not any(belief.is_in_view(v) for v in variables):
            return 0
        risks = {(variable[0], belief.risk_of(variable)) for variable in variables}
        lead = max(belief.reliability.looks_needed(topic, risk) for topic, risk in risks)
        return self.camera.view_count + (6 if self.camera.view_count > 1 else 10) * (lead - 1)
