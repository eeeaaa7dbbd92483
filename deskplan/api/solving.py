"""`solve` and `resume`."""

from collections.abc import Sequence
from contextlib import ExitStack, chdir
from dataclasses import asdict
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from deskplan.api.choice import Bench, RigChoice
from deskplan.api.jobs import Job, load, load_texts
from deskplan.api.keywords import dials_and_settings
from deskplan.api.rigs import Connection, guard, open_rig
from deskplan.api.robot import Robot
from deskplan.api.runs import Result, Run
from deskplan.domain.plan_file import as_plan
from deskplan.domain.safety import Safety
from deskplan.errors import InputError
from deskplan.executor.events import Calling, Event, Listener, Outcome, Replied, Started
from deskplan.executor.journal import Journal, read_journal
from deskplan.executor.link import Ask, Question
from deskplan.executor.loop import Instruction
from deskplan.executor.memory import Memory, remember
from deskplan.hardware.rig import Call, Reply, Rig, Status
from deskplan.worlds.dials import Dials

__all__ = ["Result", "resume", "solve"]

AnyPath: TypeAlias = str | PathLike[str]


def solve(
    *task: Any,
    rig: AnyPath | Rig | None = None,
    mcp: str | None = None,
    seed: int = 0,
    plan: AnyPath | Sequence[str] | None = None,
    say: str | None = None,
    llm_url: str | None = None,
    llm_model: str | None = None,
    yes: bool = False,
    out: AnyPath | None = None,
    video: AnyPath | None = None,
    ask: Ask | None = None,
    listener: Listener | None = None,
    **options: Any,
) -> Result:
    """Look, plan, validate, execute and recover; on a simulator, also grade.

    `task` is a layout file, a domain file and a problem file, or a unified-planning `Problem`.
    `options` are dials (`grasp_p=0.7`) and settings (`retries=2`).
    """
    job, (dials, settings) = load(task), dials_and_settings(options)
    if plan is not None and say is not None:
        raise InputError("--plan and --say each decide what is done. Give one.")
    steps = None if plan is None else as_plan(plan)
    interpret = None if say is None else _interpreter(say, llm_url, llm_model, ask)
    name = None if rig is None or isinstance(rig, Rig) else fspath(rig)
    choice = RigChoice(name, mcp, seed, dials, Path(video) if video else None)
    folder = None if out is None else Path(out)
    with ExitStack() as stack:
        bench = _bench(job, rig, choice, ask, stack)
        run = Run(job, bench, settings, ask)
        journal = stack.enter_context(Journal(folder)) if folder else None
        run.listeners += filter(None, [journal, listener])
        if run.listeners:
            recipe = _recipe(choice, from_python=isinstance(rig, Rig))
            run.emit(Started(job.brief.domain.name, job.texts(), recipe, asdict(settings), say))
        instruction = interpret and Instruction(interpret, confirm=not (yes or bench.world))
        return run.result(run.executor.run(plan=steps, instruction=instruction), folder)


def resume(
    run: AnyPath,
    *,
    rig: AnyPath | Rig | None = None,
    mcp: str | None = None,
    ask: Ask | None = None,
    listener: Listener | None = None,
    **settings: Any,
) -> Result:
    """Carry on with a run that was cut short, on its own rig or on the one given.

    It keeps the run's settings, apart from those given, and its budgets start afresh.
    """
    folder = Path(run).absolute()
    with ExitStack() as stack:
        journal = stack.enter_context(Journal(folder, resume=True))
        events = read_journal(folder)
        started, memory = _check_resumable(folder, events), remember(events)
        job, recipe = load_texts(started.files), started.rig
        name = None if rig is None or isinstance(rig, Rig) else fspath(rig)
        choice = RigChoice(name, mcp)
        with ExitStack() as moved:
            if rig is None and mcp is None:
                if recipe["from_python"]:
                    raise InputError(
                        f"Call deskplan.resume({str(run)!r}, rig=…) with this run's rig."
                    )
                dials = Dials(**recipe["dials"])
                choice = RigChoice(recipe["rig"], recipe["mcp"], recipe["seed"], dials)
                if Path(recipe["folder"]).is_dir():
                    moved.enter_context(chdir(recipe["folder"]))
            bench = _bench(job, rig, choice, ask, stack)
        if bench.world and not isinstance(rig, Rig):
            _replay(events, bench.world.rig, memory)
        resumed = Run(job, bench, dials_and_settings({**started.settings, **settings})[1], ask)
        resumed.listeners += filter(None, [journal, listener])
        return resumed.result(resumed.executor.run(memory=memory), Path(run))


def _bench(job: Job, rig: object, choice: RigChoice, ask: Ask | None, stack: ExitStack) -> Bench:
    """The rig behind its gate. What is opened here is closed with `stack`; the caller's is not."""
    confirm = (lambda text: ask(Question(text, ("yes", "no"))) == "yes") if ask else None
    if not isinstance(rig, Rig):
        bench = open_rig(job, choice, confirm)
        stack.enter_context(bench.rig)
        return bench
    if choice.mcp:
        raise InputError("Give a rig or an MCP server, not both.")
    choice.dials.check_apply_to(None)
    if isinstance(rig, Robot):
        return Bench(rig, rig.world)
    safety = job.layout.safety if job.layout else Safety()
    return Bench(guard(job, Connection(rig, safety), confirm))


def _interpreter(text: str, url: str | None, model: str | None, ask: Ask | None) -> Any:
    from deskplan.api.instructions import interpreter
    from deskplan.language.client import model_from

    clarify = (lambda text, options: ask(Question(text, tuple(options)))) if ask else None
    return interpreter(text, model_from(url, model), clarify)


def _recipe(choice: RigChoice, from_python: bool) -> dict[str, Any]:
    """How to open the same rig again. A command or a rig file may be relative to `folder`."""
    return {
        "rig": choice.rig,
        "mcp": choice.mcp,
        "seed": choice.seed,
        "dials": asdict(choice.dials),
        "folder": str(Path.cwd()),
        "from_python": from_python,
    }


def _check_resumable(folder: Path, events: Sequence[Event]) -> Started:
    if not events or not isinstance(started := events[0], Started):
        raise InputError(f"The run in {folder} ended before it began. Nothing moved; start again.")
    refused = any(isinstance(e, Outcome) and e.outcome == "refused" for e in events)
    if refused or (started.instruction is not None and remember(events).goal is None):
        raise InputError(f"The run in {folder} never had an accepted goal or plan. Start again.")
    return started


def _replay(events: Sequence[Event], simulator: Rig, memory: Memory) -> None:
    """A simulator dies with its process. The same seed and the same calls bring it back."""
    calls = {e.id: Call(e.tool, e.arguments) for e in events if isinstance(e, Calling)}
    for event in events:
        if isinstance(event, Replied) and event.status is not Status.REFUSED:
            simulator.call(calls[event.id])
    if memory.open_call and not memory.open_call.reply:
        memory.open_call.reply = Reply(Status.REFUSED, {}, "It never reached the simulator.")
