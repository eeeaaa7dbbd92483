"""A run as people see it, and the questions that they are asked."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from typer import echo, style

from deskplan.api.signals import ignore_signals
from deskplan.cli.columns import Columns
from deskplan.cli.heartbeat import HEARTBEAT
from deskplan.domain.facts import show
from deskplan.errors import counted
from deskplan.executor import events
from deskplan.executor.channel import Ask, Question
from deskplan.executor.journal import read_journal
from deskplan.hardware.rig import Status

MOST_LINES = 24
LOOKS_A_LINE = 20  # in a row, when they are folded
STEPS_A_LINE = 10  # done, for each line of progress through a long plan
RESPONSE = {
    "retry": "retry",
    "reperceive": "look again",
    "substitute": "try another skill",
    "replan": "look, then replan",
    "ask": "ask",
    "stop": "give that up",
}
# A rig's text must not be able to move the cursor or rewrite what is on the screen.
_HARMLESS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def ink(text: object, colour: str | None = None, **effects: Any) -> str:
    return style(str(text).translate(_HARMLESS), fg=colour, **effects)


@contextmanager
def unless_closed(stream: TextIO) -> Iterator[None]:
    """Last words that nobody is left to read must not change the exit status."""
    try:
        yield
    except OSError:
        _mute(stream)


def _mute(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Narrator:
    """A listener that prints. `resumed` is the folder of a run that it joins midway.

    Unless it `shows_looks`, a look has a line only if it is the first, or fails.
    """

    def __init__(self, resumed: Path | None = None, *, shows_looks: bool = False) -> None:
        self._resumed, self._shows_looks = resumed, shows_looks
        self._has_looked, self._looks_in_a_row = False, 0
        self._steps = self._steps_done = 0  # of the latest plan
        self._files: Mapping[str, str] = {}
        self._is_scheduled = False  # it has time, numbers or several arms
        self._in_lanes = False
        self._cancelled: set[str] = set()
        self._calls: dict[str, events.Calling] = {}  # those that are open
        self._timed: list[str] = []  # the open steps that the heartbeat names
        self._planned = False

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self._files)

    def __call__(self, event: events.Event) -> None:
        try:
            self._tell(event)
            self._time(event)
        except OSError:
            # Whoever was watching has gone, as after `| head` or a dropped connection.
            ignore_signals()
            _mute(sys.stdout)
            if not isinstance(event, events.Outcome | events.Graded):
                raise KeyboardInterrupt("Interrupted: the output was closed.") from None

    def _tell(self, event: events.Event) -> None:
        match event:
            case events.Started() | events.Clocked():
                self._note(event)
            case events.Reopened() if self._resumed:
                for earlier in read_journal(self._resumed, recent=True):
                    self._note(earlier)
            case events.Calling():
                self._calls[event.id] = event
                self._note(event)
                if self._in_lanes and event.step:
                    self._columns.open(event)
                    self._mark(event, event.at, ink("┌", "blue"))
            case events.Cancelled() if (call := self._calls.get(event.id)) and self._in_lanes:
                self._cancelled.add(event.id)
                why = ink(f"cancelling: {event.reason[:300]}", "yellow")
                self._mark(call, event.at, ink("!", "yellow"), why)
            case events.Replied() if call := self._calls.pop(event.id, None):
                self._replied(call, event)
            case events.Believed(took_effect=True):
                self._progress()
            case events.GoalSet():
                first, *rest = event.reading.splitlines() or [""]
                echo(f"{ink('Goal:', bold=True)} {ink(first)}")
                _lines(rest)
            case events.Planned():
                self._plan(event)
            case events.Failure():
                self._failure(event)
            case events.Resumed():
                gap = f"differ on {counted(len(event.gap), 'point')}" if event.gap else "agree"
                echo(ink(f"Resumed. Memory and looks {gap}.", bold=True))
                _lines(event.gap)
            case events.Outcome():
                self._outcome(event)
            case events.Settled():
                self._outcome(event.account)
                echo(ink("On duty, and watching for a change. Ctrl-C stops.", bold=True))
            case events.Paused():
                echo(
                    ink(
                        "Paused: no new step will start." if event.paused else "Going on.",
                        bold=True,
                    )
                )
            case events.Graded():
                verdict = ink("passed", "green") if event.passed else ink("failed", "red")
                basis = ", on the goal as it was read back" if event.goal else ""
                echo(f"{ink('Grader:', bold=True)} {verdict}{basis}")
                _lines(event.unmet, "red")

    def _time(self, event: events.Event) -> None:
        """Looks do not restart the clock, since most of them print nothing."""
        match event:
            case events.Outcome() | events.Settled() | events.Paused(paused=True):
                HEARTBEAT.report(None)
            case events.Started() | events.Reopened() | events.Planned() | events.Failure():
                self._report_activity()
            case events.Calling() | events.Replied() if self._running() != self._timed:
                self._report_activity()

    def _running(self) -> list[str]:
        return [show(call.step) for call in self._calls.values() if call.step]

    def _report_activity(self) -> None:
        self._timed = self._running()
        steps = ", ".join(self._timed).translate(_HARMLESS)
        HEARTBEAT.report(f"waiting for {steps[:200]}" if steps else "looking or planning")

    def _note(self, event: events.Event) -> None:
        match event:
            case events.Started():
                self._files = event.files
            case events.Clocked():
                self._is_scheduled = True
            case events.Calling() if event.overlaps or event.duration is not None:
                self._in_lanes = True

    def _mark(self, call: events.Calling, at: float, mark: str, remark: str = "") -> None:
        if heading := self._columns.heading():
            echo(ink(heading, bold=True))
        before, after = (ink(part, dim=True) for part in self._columns.around(call, at))
        echo(f"{before}{mark}{after}{ink(show(call.step or ()))}  {remark}".rstrip())

    def _replied(self, call: events.Calling, reply: events.Replied) -> None:
        name = show(call.step) if call.step else " ".join([call.tool, *call.arguments.values()])
        if reply.status is Status.OK:
            mark, remark = ink("✓", "green"), ink(f"{reply.seconds:.1f} s", dim=True)
        elif call.id in self._cancelled:
            ending = "no reply" if reply.status is Status.UNANSWERED else "cancelled"
            mark, remark = ink("■", "yellow"), ink(ending, "yellow")
        else:
            mark, remark = ink("✗", "red"), ink(reply.text[:300] or reply.status, "red")
        self._looks_in_a_row = 0 if call.step else self._looks_in_a_row + 1
        if self._in_lanes and call.step:
            self._mark(call, reply.at, mark, remark)
            self._columns.close(call)
        elif call.step or reply.status is not Status.OK:
            echo(f"{self._margin('  ')}{mark} {ink(name)}  {remark}")
        elif self._shows_looks or not (self._has_looked or self._in_lanes):
            self._has_looked = True
            echo(self._margin("  ") + ink(f"· {name}: {_glimpse(reply.data)}", dim=True))
        elif self._looks_in_a_row % LOOKS_A_LINE == 0 and not self._in_lanes:
            echo(ink(f"  · {self._looks_in_a_row} looks, and still looking", dim=True))

    def _progress(self) -> None:
        self._steps_done = done = self._steps_done + 1
        if done % STEPS_A_LINE == 0 and self._steps > max(done, 2 * STEPS_A_LINE):
            echo(self._margin("  ") + ink(f"{done} of {self._steps} steps done", bold=True))

    def _margin(self, otherwise: str) -> str:
        return ink(self._columns.blank(), dim=True) if self._in_lanes else otherwise

    def _failure(self, failure: events.Failure) -> None:
        blame = ink(f"{failure.cause}: {failure.detail}", "yellow", bold=True)
        if self._in_lanes and failure.step and failure.monitor == "postcondition":
            blame += ink(f" in {failure.step}", "yellow")  # the line above may be another arm's
        echo(f"{self._margin('    ')}{blame} {ink('→ ' + RESPONSE[failure.rung], 'cyan')}")
        echo(f"{self._margin('    ')}{ink(failure.evidence, 'yellow')}")

    def _plan(self, plan: events.Planned) -> None:
        title, self._planned = "New plan" if self._planned else "Plan", True
        self._steps, self._steps_done = len(plan.steps), 0
        why = f" {plan.purpose}" if plan.purpose else ""
        echo(ink(f"{title}: {counted(len(plan.steps), 'step')}{why}, validated", bold=True))
        lines = [f"{number:2}. {step}" for number, step in enumerate(plan.steps, 1)]
        if plan.steps and not plan.steps[0].startswith("("):  # each has its time
            self._in_lanes = True
            width = max(step.index(":") for step in plan.steps)
            lines = [" " * (width - step.index(":")) + step for step in plan.steps]
        if self._is_scheduled:
            self._columns.lanes.add_plan(plan.steps)
            self._columns.forget_heading()
        _lines(lines, "blue")
        _lines([f"Left out: {part}" for part in plan.left_out], "yellow")

    def _outcome(self, end: events.Outcome) -> None:
        done = end.outcome == "done"
        headline = end.outcome.capitalize() + ("" if done else f" ({end.cause})")
        cost = (
            f"{counted(end.calls, 'call')}, {end.robot_seconds:.1f} robot seconds, "
            f"{end.thinking_seconds:.3f} s thinking"
        )
        echo(f"{ink(headline, 'green' if done else 'red', bold=True)}: {cost}")
        _lines((end.reason or "").splitlines())
        _lines(end.findings)
        _lines([f"Unmet: {part}" for part in end.unmet], "red")
        _lines([f"Not checked: {claim}" for claim in end.unchecked], dim=True)


def _lines(lines: Iterable[str], colour: str | None = None, **effects: Any) -> None:
    lines = list(lines)
    if len(lines) > MOST_LINES + 1:
        lines[MOST_LINES:] = [f"… and {len(lines) - MOST_LINES} more"]
    for line in lines:
        echo(f"  {ink(line, colour, **effects)}")


def _glimpse(data: Mapping[str, Any]) -> str:
    counts = [(len(value), key) for key, value in data.items() if isinstance(value, list)]
    return ", ".join(f"{n} {key.removesuffix('s') if n == 1 else key}" for n, key in counts[:1])


def person_at_terminal() -> Ask | None:
    """None with no terminal attached, so that nothing waits for a person."""
    return _ask if sys.stdin and sys.stdin.isatty() else None


@HEARTBEAT.during(None)
def _ask(question: Question) -> str | None:
    for line in question.text.splitlines():
        echo(ink(line, "magenta", bold=True), err=True)
    for number, option in enumerate(question.options, 1):
        echo(f"  {number}. {ink(option)}", err=True)
    while True:
        echo("Your answer (Enter for none): ", err=True, nl=False)
        if not (typed := sys.stdin.readline().strip()):
            return None
        numbered = {str(number): option for number, option in enumerate(question.options, 1)}
        begun = [option for option in question.options if option.startswith(typed.lower())]
        if typed in question.options or not question.options:
            return typed
        if typed in numbered or len(begun) == 1:
            return numbered.get(typed) or begun[0]
