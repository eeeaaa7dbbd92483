"""`deskplan check-rig`: the checks, in order, each resting on those before it."""

from collections.abc import Iterator

from deskplan.api.choice import RigChoice
from deskplan.api.connection import Connection, guard
from deskplan.api.rigs import open_rig
from deskplan.errors import INTERRUPTED, BadCall, InputError, RigError
from deskplan.executor.bindings import ToolBindings
from deskplan.executor.diagnosis import Cause, Detail
from deskplan.executor.events import Outcome
from deskplan.executor.loop import Executor
from deskplan.executor.partial_view import ADVICE, SEEMS_PARTIAL
from deskplan.executor.settings import Settings
from deskplan.hardware.confirmation import Confirm
from deskplan.hardware.conformance import Finding, Tally, check_failure, check_lag, check_looks
from deskplan.hardware.rig import LOOK, Rig
from deskplan.worlds.world import World

TIMEOUT = 30.0
BROKEN_PROMISES = (Detail.FALSE_REPORT, Detail.OPERATOR_EFFECT)


def check_rig(
    world: World, choice: RigChoice, *, move: bool, timeout: float | None, ask: Confirm | None
) -> Iterator[Finding]:
    """Only `look` is called, unless `move` is set. Then the world is carried out as well."""
    connection = open_rig(world, choice, ask)
    with connection.rig:
        if server := connection.server:
            text = f"MCP revision {server.revision}, with the tools {', '.join(server.tools())}."
            yield Finding("ok", "server", text)
        try:
            bindings = ToolBindings(world.adapter(), connection.rig.tools())
        except InputError as misfit:
            for problem in str(misfit).splitlines()[1:]:
                mend = "Mend the server, or map it under 'tools' in a rig file."
                yield Finding("fail", "tools", f"{problem.strip()} {mend}")
            return
        yield Finding("ok", "tools", f"They fit the operators {', '.join(bindings.tools)}.")
        try:
            yield from _try(world, connection, bindings, move, timeout, ask)
        except (BadCall, RigError) as error:
            yield Finding("fail", "server", str(error))


def _try(
    world: World,
    connection: Connection,
    bindings: ToolBindings,
    move: bool,
    timeout: float | None,
    ask: Confirm | None,
) -> Iterator[Finding]:
    gate, forbidden = guard(world, connection, ask), connection.safety.forbidden
    looks = list(check_looks(gate, world.adapter(), bindings.views, forbidden, timeout or TIMEOUT))
    yield from looks
    if not move:
        yield Finding("note", "motion", f"Only {LOOK} was called. To try the skills, add --move.")
    elif any(finding.level == "fail" for finding in looks):
        yield Finding("note", "motion", "Not tried, since its results could not be checked.")
    else:
        yield from _move(world, gate, bindings, timeout)


def _move(
    world: World, rig: Rig, bindings: ToolBindings, timeout: float | None
) -> Iterator[Finding]:
    adapter = world.adapter()
    skills, declared_lag = adapter.skills, adapter.look.lag
    for operator, tool in bindings.tools.items():
        if tool.required and skills[operator].reversible:
            yield check_failure(rig, tool.name, tool.required, timeout or TIMEOUT)
            break
    tally = Tally(rig)
    adapter.amend({LOOK: {"lag": None}})  # so that it is measured, and not just waited out
    executor = Executor(adapter, tally, Settings(skill_timeout=timeout))
    outcome = executor.run()
    yield from tally.findings(list(dict.fromkeys(tool.name for tool in bindings.tools.values())))
    if not executor.frames.are_dated:
        yield check_lag(executor.frames.slowest, declared_lag)
    yield _check_coverage(outcome)
    promised = (f for f in outcome.failures if f.detail in BROKEN_PROMISES)
    broken = {((f.step or "").partition(" ")[0], f.detail): f for f in promised}  # one a skill
    for failure in broken.values():
        yield Finding("fail", failure.step or "effects", failure.evidence)
    if outcome.outcome == "done":
        yield Finding("ok", "task", f"Done, in {outcome.calls} calls.")
    elif outcome.exit_status == INTERRUPTED:
        raise KeyboardInterrupt
    else:
        yield Finding("fail", "task", f"{outcome.outcome}: {outcome.reason or outcome.unmet[0]}")


def _check_coverage(outcome: Outcome) -> Finding:
    """Whether the look seems to show less than it claims to. The account has the evidence."""
    said = (outcome.reason or "", *outcome.unchecked)
    if evidence := next((text for text in said if SEEMS_PARTIAL in text), None):
        return Finding("fail", "coverage", evidence.rpartition("out of view: ")[2])
    if doubt := next((text for text in said if ADVICE in text), None):
        return Finding("note", "coverage", f"It could not check {doubt}")
    if change := next((f for f in outcome.failures if f.cause is Cause.WORLD_MODEL_WRONG), None):
        guess = "If nothing else moved, the look may be partial."
        return Finding("note", "coverage", f"{change.evidence} {guess} {ADVICE}")
    return Finding("ok", "coverage", "No fact vanished or appeared unexplained as the robot moved.")
