"""Taking looks that are news, from each view in turn, and handing them to the belief."""

from collections.abc import Callable, Sequence, Set
from itertools import cycle

from deskplan.errors import InputError, RigError
from deskplan.executor.channel import Channel, Halt
from deskplan.executor.diagnosis import Cause
from deskplan.hardware.rig import LOOK, Reply, Status
from deskplan.perception.adapter import DomainAdapter
from deskplan.perception.belief import Belief
from deskplan.perception.frames import Frames
from deskplan.perception.observation import (
    Observation,
    StateVariable,
    UndeclaredPredicate,
    UnreadableReply,
)

LOOK_TIMEOUT = 30.0  # seconds, for a reply and again for a new frame
SKILL = "a skill"  # as the source of a reading
LOOK_TRIES = 10
QUICK_TRIES = 3  # after which it pauses between them


class Camera:
    def __init__(
        self, adapter: DomainAdapter, belief: Belief, channel: Channel, views: Sequence[str]
    ) -> None:
        self.adapter, self._belief, self._channel = adapter, belief, channel
        self.view_count = max(1, len(views))
        self.frames = Frames(adapter.look.lag, channel.settings.settle_seconds, channel.now())
        self.in_flux: Callable[[], Set[StateVariable]] = frozenset  # no look is held against these
        self._views, self._view, self._last = cycle(views or [None]), LOOK, Observation({})

    def look(self) -> None:
        self.observe(self.take())

    def take(self) -> Observation:
        """One piece of evidence: a frame from after the last motion, and not seen before."""
        channel, frames = self._channel, self.frames
        view, began = next(self._views), channel.now()
        while True:
            channel.wait(frames.pause(view or LOOK, channel.now()))
            view, reply = self._ask(view)
            observation, now = self._read(reply), channel.now()
            if frames.admit(view or LOOK, reply.data, observation.age, now, reply.seconds):
                self._view, self._last = view or LOOK, observation
                return observation
            channel.budget.excuse(calls=1)
            if now - max(began, frames.advanced_at) > LOOK_TIMEOUT + frames.usual_lag:
                reason = f"look is frozen: it has shown no new frame for {LOOK_TIMEOUT:g} s."
                raise Halt("stopped", reason, Cause.SKILL_FAILED, exit_status=3)

    def observe(self, observation: Observation) -> None:
        """The last look that was taken, or what a skill has sensed for itself."""
        seen = self.adapter.in_view(observation, self._belief).without(self.in_flux())
        self._belief.observe(seen, SKILL if observation.conclusive else self._view)
        self.frames.noisy = self._belief.reliability.caught_out

    def doubt(self, sensed: Observation) -> Observation:
        """Of what a skill has sensed, believe what no look could check. Returns the rest."""

        def can_check(variable: StateVariable) -> bool:
            value = sensed.readings.get(variable) or self._belief.value(variable)
            return self._last.would_show(variable, value)

        self.observe(sensed.keeping(lambda variable: not can_check(variable)))
        return sensed.keeping(can_check)._replace(conclusive=False)

    def note_motion(self) -> None:
        self._belief.motions.append(self._belief.looks)
        self.frames.moved(self._channel.now())

    def _ask(self, view: str | None) -> tuple[str | None, Reply]:
        """A look that fails is asked again, from the next view."""
        silences = 0
        for tries in range(1, LOOK_TRIES + 1):
            reply = self._channel.call(LOOK, {"view": view} if view else {}, LOOK_TIMEOUT).heard
            if reply.ok:
                return view, reply
            if (silences := silences + (reply.status is Status.UNANSWERED)) > 1:
                break
            if QUICK_TRIES <= tries < LOOK_TRIES:
                self._channel.wait(self.frames.settle_seconds / LOOK_TRIES)
            view = next(self._views)
        reason = f"look keeps failing: {reply.text or reply.status}"
        raise Halt("stopped", reason, Cause.SKILL_FAILED, exit_status=3)

    def _read(self, reply: Reply) -> Observation:
        try:
            return self.adapter.read_look(reply.data)
        except UnreadableReply as error:
            blame = InputError if isinstance(error, UndeclaredPredicate) else RigError
            raise blame(f"The reply to look cannot be read. {error}.") from None
