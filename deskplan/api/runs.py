"""One run, from an open rig to a verdict, with every event sent to those who listen."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic_core import to_jsonable_python

from deskplan.api.connection import Connection, guard
from deskplan.domain.facts import State
from deskplan.executor.channel import Ask, Question
from deskplan.executor.controls import Controls, Held
from deskplan.executor.events import (
    Calling,
    Event,
    Failure,
    GoalSet,
    Graded,
    Listener,
    Outcome,
    Replied,
    Settled,
    Started,
    Truth,
)
from deskplan.executor.journal import Journal
from deskplan.executor.loop import Executor
from deskplan.executor.memory import Memory
from deskplan.executor.settings import Settings
from deskplan.worlds.fact_list import FactList
from deskplan.worlds.simulator import Simulator
from deskplan.worlds.world import World


@dataclass(frozen=True, kw_only=True)
class Result(Outcome):
    """The agent's account, and beside it the grader's verdict where there is ground truth."""

    verdict: Graded | None
    run: Path | None

    def as_json(self) -> dict[str, Any]:
        return to_jsonable_python(asdict(self))  # type: ignore[no-any-return]


def confirmer(ask: Ask | None) -> Callable[[str], bool] | None:
    """The person whom the executor asks, as the gate and a server ask them."""
    return (lambda text: ask(Question(text, ("yes", "no"))) == "yes") if ask else None


class Run:
    """Making one checks the rig against the domain, so a misfit is found before a folder is.

    It closes the connection when it ends, or if it cannot be made.
    """

    def __init__(
        self,
        world: World,
        connection: Connection,
        settings: Settings,
        ask: Ask | None,
        memory: Memory | None = None,
    ) -> None:
        self.listeners: list[Listener] = []
        connection = connection.with_time_unit(settings.time_unit)
        self.world, self.simulator, self.safety = world, connection.simulator, connection.safety
        self._recorder = _TruthRecorder(self.simulator) if self.simulator else None
        self.journal: Listener | None = None
        self._reading = memory.goal.reading if memory and memory.goal else None
        self.controls = controls = Controls()
        controls.record, controls.relay = self._record, self._relay
        controls.is_unhurried = self.simulator is not None
        held = connection._replace(rig=Held(connection.rig, controls))

        def counted(question: Question) -> str | None:
            self.executor.count_intervention()
            return ask and ask(question)

        self._gate = guard(
            world, held, confirmer(ask and counted), risk=settings.risk, memory=memory
        )
        try:
            self.executor = Executor(
                world.adapter(),
                self._gate,
                settings,
                listener=self.emit,
                ask=ask,
                controls=controls,
            )
        except BaseException:
            self._gate.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._gate.close()

    def record_in(self, journal: Journal) -> None:
        self.journal, journal.syncs_motions = journal, self.simulator is None
        self.executor.keep_pictures_in(journal.album)

    def emit(self, event: Event) -> None:
        if self.simulator and isinstance(event, Settled | Calling):
            self.simulator.is_watched = isinstance(event, Settled)
        if isinstance(event, Settled):
            self._gate.forget()
        self._record(event)
        self._relay(event)
        is_heard = self.listeners or self.journal
        is_due = is_heard and isinstance(event, Started | Replied | Failure | Settled)
        if is_due and self._recorder and (truth := self._recorder.change()):
            self.emit(truth)

    def _record(self, event: Event) -> None:
        if self.journal:
            self.journal(event)

    def _relay(self, event: Event) -> None:
        if isinstance(event, GoalSet):
            self._reading = event.reading
        for listener in self.listeners:
            listener(event)

    def result(self, outcome: Outcome, folder: Path | None) -> Result:
        graded, status = None, outcome.exit_status
        if self.simulator and not self.executor.lacks_goal:
            verdict = self.world.judge(self.simulator, self.executor.adapter)
            graded = Graded(verdict.passed, verdict.unmet, self._reading)
            status = status or int(not verdict.passed)
            self.emit(graded)
        return Result(**vars(replace(outcome, exit_status=status)), verdict=graded, run=folder)


class Ready(NamedTuple):
    """A run whose rig and journal are open, and in which nothing has been called."""

    run: Run
    work: Callable[[], Outcome]
    opened: ExitStack
    folder: Path | None
    goal: str | None = None  # read back, if it is resumed with one that it was given

    def go(self) -> Result:
        with self.opened:
            return self.run.result(self.work(), self.folder)


class _TruthRecorder:
    def __init__(self, simulator: Simulator[Any]) -> None:
        self._simulator = simulator
        self._last: object = None
        self._facts: State = frozenset()
        self._listed = FactList()

    def change(self) -> Truth | None:
        state, rest = now = self._simulator.truth(), self._simulator.particulars()
        if now == self._last:
            return None
        self._last = now
        if not isinstance(state, frozenset):
            return Truth(to_jsonable_python(state), rest)
        self._listed.update(state - self._facts, self._facts - state)
        self._facts = state
        return Truth(self._listed.rows(), rest)
