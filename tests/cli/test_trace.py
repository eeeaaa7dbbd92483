import os
import pty
import re
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from deskplan import solve
from deskplan.cli.terminal import Narrator
from deskplan.executor.events import Calling
from tests.report.test_run_page import SWITCHES

NAMES = [f"s{number}" for number in range(25)]
OFF, ON = (" ".join(f"({state} {name})" for name in NAMES) for state in ("off", "on"))
MANY = f"""(define (problem p) (:domain desk) (:objects {" ".join(NAMES)})
  (:init {OFF}) (:goal (and {ON})))"""


@pytest.mark.parametrize("shows_looks", [False, True])
def test_looks_are_folded_unless_asked_for_and_a_long_plan_shows_progress(capsys, shows_looks):
    narrator, looks = Narrator(shows_looks=shows_looks), []

    def listen(event):
        looks.append(isinstance(event, Calling) and not event.step)
        narrator(event)

    solve(SWITCHES, MANY, listener=listen)
    trace = capsys.readouterr().out
    assert trace.count("· look") == (sum(looks) if shows_looks else 1)
    assert re.findall(r"(\d+) of 25 steps done", trace) == ["10", "20"]


def test_a_failed_look_is_never_folded(capsys):
    solve(SWITCHES, MANY, look_fail_p=0.3, listener=Narrator())
    assert "✗ look" in capsys.readouterr().out


SLOW = """
import time
import deskplan
from deskplan.cli import heartbeat, terminal

heartbeat.FIRST_BEAT = 0.1
lit, rig = [], deskplan.Functions()
rig("look")(lambda: list(lit))

@rig(confirm=True)
def light():
    time.sleep(0.6)
    lit.append(("lit",))

domain = "(define (domain d) (:predicates (lit)) (:action light :parameters () :effect (lit)))"
task = deskplan.make_task(domain, objects=[], goal=[("lit",)])
ask = terminal.person_at_terminal() or (lambda question: "yes")
deskplan.solve(task, rig=rig, listener=terminal.Narrator(), ask=ask)
time.sleep(0.4)
"""


def test_a_terminal_is_told_of_a_slow_step_but_not_over_a_question_or_after_the_end():
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", SLOW], stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        screen = b""
        while b"Your answer" not in screen:
            screen += os.read(ours, 4096)
        time.sleep(0.4)
        os.write(ours, b"yes\n")
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(ours, 4096):
                screen += more
    os.close(ours)
    assert b"Plan: 1 step," in screen and b"none): yes" in screen
    assert 1 <= screen.count(b"still waiting for (light)") <= 5
    assert b"still" not in screen.partition(b"Done")[2]


def test_a_pipe_is_not_told_of_a_slow_step():
    run = subprocess.run([sys.executable, "-c", SLOW], input=b"", capture_output=True, check=True)
    assert b"Done" in run.stdout and b"still" not in run.stdout + run.stderr
