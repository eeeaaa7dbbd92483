from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from deskplan.domain.facts import Step
from deskplan.domain.pddl.names import decode, encode, encodings
from deskplan.domain.pddl.reader import parse_task
from deskplan.domain.pddl.writer import pddl_texts
from deskplan.domain.task import rename
from deskplan.operators.semantics import Situation
from tests.operators.random_tasks import random_task


@given(st.text())
def test_any_name_comes_back_from_its_encoding_in_any_case(name):
    assert decode(encode(name)) == decode(encode(name).upper()) == name


def test_only_names_that_pddl_cannot_hold_are_encoded():
    plain, awkward = ["no", "pen", "Mug_1"], ["2", "and", "Pen", "?x", "clé USB", "thing", "x--2"]
    task = replace(parse_task(*random_task(0)), objects=dict.fromkeys(plain + awkward, "thing"))
    assert list(encodings(task)) == awkward


def test_a_written_task_reads_back_with_the_same_steps_whatever_its_names():
    for seed in range(40):
        task = parse_task(*random_task(seed, axioms=seed % 2))
        task = rename(task, {"a": "a) (b; c", "b": "?x", "k": "and", "p": "C"})
        task = replace(task, banned=frozenset(list(Situation(task).applicable_steps())[:1]))
        ours, again = Situation(task), Situation(parse_task(*pddl_texts(task)))
        steps = [Step(s.action, tuple(map(decode, s.args))) for s in again.applicable_steps()]
        assert sorted(steps) == list(ours.applicable_steps()), seed
        assert again.holds(again.task.goal) == ours.holds(task.goal), seed
