"""`resume`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deskplan.api.choice import RigChoice
from deskplan.api.keywords import dials_and_settings
from deskplan.api.loading import load, load_texts
from deskplan.api.rigs import open_rig, rig_file_of
from deskplan.api.runs import Ready, Result, Run, confirmer
from deskplan.api.signals import stopping_on_signals
from deskplan.api.simulators import make_dials, turned
from deskplan.domain.facts import Step
from deskplan.domain.safety import NO_RULES, Safety
from deskplan.errors import InputError
from deskplan.executor.channel import Ask
from deskplan.executor.events import (
    Calling,
    Cancelled,
    Checkpoint,
    Event,
    Listener,
    Outcome,
    Reopened,
    Replied,
    Settled,
    Started,
    Truth,
)
from deskplan.executor.journal import Journal, read_journal
from deskplan.executor.loop import Instruction
from deskplan.executor.memory import Memory, remember
from deskplan.hardware.rig import Call, Reply, Rig, Status
from deskplan.operators.contract import MOST_SECONDS
from deskplan.perception.adapter import DomainAdapter
from deskplan.worlds.dials import Dials
from deskplan.worlds.simulator import Simulator
from deskplan.worlds.world import World

if TYPE_CHECKING:
    from deskplan.hardware.rig_file import RigFile

NEVER_CAME = Reply(Status.REFUSED, {}, "It never reached the simulator.")
CUT_SHORT = Reply(Status.TIMEOUT, {}, "The simulator stopped with the run.")


def resume(run: str | PathLike[str], **options: Any) -> Result:
    """Carry on with a run that was cut short. See `reopen`."""
    with stopping_on_signals():
        ready = reopen(run, **options)
        if ready.run.controls.is_paused:
            ready.opened.close()
            raise InputError(f"The run in {run} is paused. Add --unpause to let it move.")
        return ready.go()


def reopen(
    run: str | PathLike[str],
    *,
    task: World | DomainAdapter | None = None,
    rig: str | PathLike[str] | Rig | None = None,
    mcp: str | None = None,
    ask: Ask | None = None,
    listener: Listener | None = None,
    unpause: bool = False,
    takes_goals: bool = False,
    **changes: Any,
) -> Ready:
    """Open a run that was cut short, on its own rig or on the one given.

    It keeps the run's safety rules, and its settings apart from `changes`. Budgets start afresh.
    `task` is for a run whose task had no files that the journal could hold.
    With `takes_goals`, a run that began by waiting for a goal goes on taking them.
    """
    folder = Path(run).absolute()
    with ExitStack() as stack:
        journal = stack.enter_context(Journal(folder, resume=True))
        events = read_journal(folder, recent=True)
        memory = remember(events)
        started = _start_of(folder, events, memory, takes_goals)
        world = load([task]) if task else load_texts(started.files, started.world)
        latest = next(e for e in reversed(events) if isinstance(e, Started | Reopened))
        dials, settings = dials_and_settings({**latest.settings, **changes})
        make_dials(Dials, dials)  # they cannot change now
        former = RigChoice.from_recipe(latest.rig)
        choice = former = former._replace(dials=turned(type(world), former.dials))
        if rig is not None or mcp is not None:
            choice = RigChoice.of(rig, mcp)
        elif latest.rig["from_python"]:
            raise InputError(f"Call deskplan.resume({str(run)!r}, rig=…) with this run's rig.")

        file = _former_file(world, former, needed=latest.safety is None and rig is None)
        rules = Safety.model_validate(latest.safety) | (file.safety if file else NO_RULES)
        maps = file.tools if file else {}
        connection = open_rig(world, choice, confirmer(ask), journalled=rules, former_maps=maps)
        resumed = stack.enter_context(Run(world, connection, settings, ask, memory))
        if connection.simulator and not isinstance(rig, Rig):
            _revive(events, connection.simulator, memory)
        resumed.record_in(journal)
        resumed.listeners += filter(None, [listener])
        # A server given in place of a rig file's is not remembered, so that the file is.
        recipe = (former if file and rig is None else choice).recipe()
        resumed.emit(Reopened(recipe, asdict(settings), connection.safety.model_dump(mode="json")))
        resumed.controls.is_paused = memory.is_paused
        resumed.controls.takes_goals = started.awaits_goal and takes_goals
        resumed.controls.awaits_goal = started.awaits_goal and not memory.goal
        if unpause:
            resumed.controls.pause(False)
        instruction = _standing(world, memory, confirm=not connection.simulator)
        work = partial(resumed.executor.run, memory=memory, instruction=instruction)
        return Ready(
            resumed, work, stack.pop_all(), Path(run), memory.goal.reading if memory.goal else None
        )


def _standing(world: World, memory: Memory, confirm: bool) -> Instruction | None:
    """What was said may cover a kind that has yet to turn up. The journal names no model."""
    if not (memory.goal and memory.goal.wishes):
        return None
    from deskplan.language.client import model_from

    widen = world.recall(memory.goal.wishes, model_from)
    return Instruction(lambda _, belief: widen(belief), confirm)


def _start_of(folder: Path, events: Sequence[Event], memory: Memory, takes_goals: bool) -> Started:
    if not events or not isinstance(started := events[0], Started):
        raise InputError(f"The run in {folder} ended before it began. Nothing moved; start again.")
    refused = any(isinstance(e, Outcome) and e.outcome == "refused" for e in events)
    needs_goal = started.instruction is not None or (started.awaits_goal and not takes_goals)
    if refused or (needs_goal and not memory.goal):
        raise InputError(f"The run in {folder} never had an accepted goal or plan. Start again.")
    return started


def _former_file(world: World, former: RigChoice, needed: bool) -> RigFile | None:
    """The run's own rig file. A version 1 journal does not hold its rules, so it is `needed`."""
    try:
        return rig_file_of(world, former)
    except InputError as error:
        if needed:
            advice = "It has this run's safety rules. Put it back, or give it with --rig."
            raise InputError(f"{error} {advice}") from None
        return None


def _revive(events: Sequence[Event], simulator: Simulator[Any], memory: Memory) -> None:
    """A simulator dies with its process. A run on duty keeps too few of its calls to replay."""
    kept = any(e.settings.get("keep") for e in events if isinstance(e, Started | Reopened))
    if any(isinstance(e, Checkpoint) or (kept and isinstance(e, Settled)) for e in events):
        truth = next((e for e in reversed(events) if isinstance(e, Truth)), None)
        if truth is None:
            raise InputError("The journal does not say how the simulator stood. Start again.")
        simulator.restore(truth.state, truth.rest, memory.elapsed)
    else:
        _replay(events, simulator.rig)
    for each in memory.unjudged.values():
        each.reply = each.reply or (CUT_SHORT if each.calling.overlaps else NEVER_CAME)


def _replay(events: Sequence[Event], simulator: Rig) -> None:
    """The same seed, calls and waits bring it back."""
    clock, calls, running = simulator.clock, dict[str, Call](), dict[str, Call]()
    refused = {e.id for e in events if isinstance(e, Replied) and e.status is Status.REFUSED}

    def stop_running() -> None:
        while running:
            running.popitem()[1].cancel.set()
        clock.sleep(0)

    for event in events:
        if isinstance(event, Calling | Cancelled) or (
            isinstance(event, Replied) and event.id in running
        ):
            clock.sleep(max(0.0, event.at - clock.now()))
        if isinstance(event, Calling):
            step = Step(event.step[0], event.step[1:]) if event.step else None
            calls[event.id] = call = Call(event.tool, event.arguments, MOST_SECONDS, step=step)
            if event.overlaps and event.id not in refused:
                running[event.id] = call
                simulator.start(call)
        elif isinstance(event, Cancelled):
            calls[event.id].cancel.set()
        elif isinstance(event, Replied) and event.id in running:
            running.pop(event.id).cancel.set()  # in case it was a timeout that ended it
        elif isinstance(event, Replied) and event.id not in refused:
            simulator.call(calls[event.id])
        elif isinstance(event, Reopened):
            stop_running()
    stop_running()
