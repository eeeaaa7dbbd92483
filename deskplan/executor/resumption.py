"""Carrying on after a crash. The remembered world is presumed wrong until looks have tested it."""

import time

from deskplan.domain.expression import inexact
from deskplan.domain.plan_file import as_plan, as_timed_plan
from deskplan.executor.calls import OpenCall
from deskplan.executor.channel import Channel
from deskplan.executor.diagnosis import Detail
from deskplan.executor.events import (
    Believed,
    Checkpoint,
    Resumed,
)
from deskplan.executor.interlock import Interlock
from deskplan.executor.memory import Memory, Unjudged, after
from deskplan.executor.monitors import Monitors
from deskplan.executor.outcomes import Again
from deskplan.executor.pursuit import Pursuit
from deskplan.hardware.rig import Call, Reply, Status
from deskplan.operators.validation import validate
from deskplan.redaction import redacted


def elapsed_since(memory: Memory, channel: Channel) -> float:
    """Real time has gone on while the run was down. A simulator's has not."""
    is_real = memory.zero is not None and channel.rig.clock.is_real
    return time.time() - (memory.zero or 0) if is_real else memory.elapsed


def resume(memory: Memory, pursuit: Pursuit, monitors: Monitors, interlock: Interlock) -> None:
    adapter, belief, plans = monitors.adapter, monitors.belief, pursuit.plans
    belief.meet(memory.objects)
    belief.presume({v: adapter.recast(v, value) for v, value in memory.values.items()})
    belief.gauges.presume(memory.numbers)
    monitors.timetable.come, state = memory.literals_come, plans.situation
    interlock.claims |= memory.claims
    for step in memory.history:
        interlock.undo(step, state)
        if Again.UNLESS_BARRED.is_in_doubt_for(adapter.skills[step.action]):
            interlock.claim(step, state, worked=True)
    for step in memory.unsettled:
        interlock.unresolved[step] = 0
        interlock.claim(step, state)
    for unjudged in memory.unjudged.values():
        _recall(unjudged, pursuit, monitors.channel, interlock)
    rest = memory.plan
    for step in pursuit.let_flights_end(Detail.RECONNECT):
        rest = rest and after(step, rest)
    plans.reconsider()
    pursuit.recovery.scene_changed(monitors.survey(), "scene", Detail.RECONNECT)
    monitors.channel.emit(Resumed(tuple(memory.gap(adapter, belief))))
    if memory.given is not None and not memory.has_planned:
        plans.adopt((as_timed_plan if plans.task.is_temporal else as_plan)(memory.given))
    elif rest is not None and not plans.task.is_temporal:
        if validate(plans.task, rest).valid:
            plans.adopt(rest)
        else:
            plans.steps = rest  # to be repaired, as after any other change


def _recall(call: Unjudged, pursuit: Pursuit, channel: Channel, interlock: Interlock) -> None:
    """Put a call back in flight, with the best reply that can be had, unless it never ran."""
    step, calling, reply = call.step, call.calling, call.reply
    if reply is None or reply.status is Status.UNANSWERED:
        with channel.waiting():
            reply = channel.rig.recall(calling.id) or Reply(Status.UNANSWERED, {})
        reply = reply._replace(text=redacted(reply.text))
    if reply.status is Status.ABORTED:
        reply = reply._replace(status=Status.TIMEOUT, data={})
    if reply.status is Status.REFUSED:
        pursuit.publish(None if step in interlock.unresolved else calling.id)
        return
    flight, now = pursuit.plans.flight_for(step, step, calling.duration), channel.now()
    request, began = (
        Call(calling.tool, id=calling.id, step=step),
        now - channel.elapsed + calling.at,
    )
    flight.call = OpenCall(request, began, reply=reply, ended=now, was_recalled=True)
    channel.unjudged[calling.id] = flight.call
    pursuit.plans.take_off(flight)


def checkpoint(monitors: Monitors, interlock: Interlock) -> Checkpoint:
    belief, channel = monitors.belief, monitors.channel
    return Checkpoint(
        Believed(
            tuple((v, tuple(sorted(belief.value(v)))) for v in belief.variables),
            dict(belief.objects),
            numbers=tuple((f, inexact(value)) for f, value in belief.gauges.values.items()),
            literals_come=monitors.timetable.come,
        ),
        tuple((e.fact, e.positive, (s.action, *s.args)) for e, s in interlock.claims.items()),
        tuple((step.action, *step.args) for step in interlock.unresolved),
        channel.calls,
        channel.robot_seconds,
        channel.elapsed,
    )
