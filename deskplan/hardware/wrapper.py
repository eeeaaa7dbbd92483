"""The base of a rig that stands in front of another."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from typing import Any

from deskplan.hardware.clock import VirtualClock
from deskplan.hardware.futures import finished, then
from deskplan.hardware.rig import Call, Reply, Rig, Tool


class Wrapper(Rig):
    """Passes everything on. To see each reply, override `_replied`."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self.clock = rig, rig.clock

    def tools(self) -> Mapping[str, Tool]:
        return self._rig.tools()

    def call(self, call: Call) -> Reply:
        return self._replied(call, self._rig.call(call))

    def start(self, call: Call) -> Future[Reply]:
        if type(self).call is Wrapper.call:
            return then(self._rig.start(call), lambda done: self._replied(call, done.result()))
        # A subclass's own `call` must not be passed by, and threads cannot share a virtual clock.
        if isinstance(self.clock, VirtualClock):
            return finished(self.call(call))
        return super().start(call)

    def _replied(self, call: Call, reply: Reply) -> Reply:
        return reply

    def recall(self, call_id: str) -> Reply | None:
        return self._rig.recall(call_id)

    def stragglers(self) -> Mapping[Future[Any], str]:
        return self._rig.stragglers()

    def caveats(self) -> Iterable[str]:
        return self._rig.caveats()

    def close(self) -> None:
        self._rig.close()


class Borrowed(Wrapper):
    """Somebody else's rig. To close it is only to give it back."""

    def __init__(self, rig: Rig, give_back: Callable[[], None] = lambda: None) -> None:
        super().__init__(rig)
        self._give_back = give_back

    def close(self) -> None:
        self._give_back()
