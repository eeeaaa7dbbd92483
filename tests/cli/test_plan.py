import json
import os
import subprocess
import sys

import pytest

from benchmarks.desks import Desk

NAMES = ["no", "2", "and", "clé USB", "a) (b; c", "?x", "Pen", "pen", "item", "a,b"]
LAYOUT = "bins: {tray: {takes: [pen], lid: closed}}\nobjects:\n" + "".join(
    f'  "{name}": {{kind: pen, on: {json.dumps(below, ensure_ascii=False)}}}\n'
    for name, below in zip(NAMES, [None, *NAMES], strict=False)
)


@pytest.fixture
def layout(tmp_path):
    (tmp_path / "layout.yaml").write_text(LAYOUT, encoding="utf-8")
    return "layout.yaml"


def test_a_printed_plan_has_the_users_names_and_validates(deskplan, layout, tmp_path):
    done = deskplan("plan", layout)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 2 * len(NAMES) + 2)
    assert '(unstack "a) (b; c" "clé USB")' in done.stdout
    (tmp_path / "plan.txt").write_text(done.stdout, encoding="utf-8")
    assert deskplan("validate", layout, "plan.txt").returncode == 0


def test_another_planners_plan_for_the_written_files_validates_on_the_layout(
    deskplan, layout, tmp_path
):
    assert deskplan("plan", layout, "--pddl", "out").returncode == 0
    files = [tmp_path / "out/domain.pddl", tmp_path / "out/problem.pddl"]
    assert "(:requirements :strips :typing)" in files[0].read_text()
    pyperplan = [sys.executable, "-m", "pyperplan", "-s", "gbf", "-H", "hff", *files]
    subprocess.run(pyperplan, check=True, capture_output=True, cwd=tmp_path)
    assert deskplan("validate", layout, "out/problem.pddl.soln").returncode == 0


def test_unified_planning_and_fast_downward_accept_a_layout(deskplan, layout):
    done = deskplan("plan", layout, "--engine", "fast-downward", "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "solved")


@pytest.mark.parametrize("style", ["layout", "workshop", "studio"])
def test_the_plan_is_the_same_under_any_hash_seed(deskplan, tmp_path, style):
    files = Desk.random(25, seed=3, stacked=0.7).write(style, tmp_path)
    runs = [deskplan("plan", *files, env=os.environ | {"PYTHONHASHSEED": s}) for s in "123"]
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert len({run.stdout for run in runs}) == 1


def test_an_impossible_layout_is_explained_in_the_users_words(deskplan, tmp_path):
    pens = "".join(f"  pen_{n}: {{kind: pen}}\n" for n in range(12))
    (tmp_path / "full.yaml").write_text(
        f"bins: {{tray: {{takes: [pen], capacity: 11}}}}\nobjects:\n{pens}"
    )
    done = deskplan("plan", "full.yaml", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["status"], answer["plan"]) == (1, "unsolvable", [])
    assert "tray holds 11, and 12 pens need it" in answer["reason"]


def test_a_time_limit_exits_with_3(deskplan, tmp_path):
    done = deskplan(
        "plan", *Desk.random(500).write("office", tmp_path), "--timeout", "0.001", "--json"
    )
    assert (done.returncode, json.loads(done.stdout)["status"]) == (3, "unknown")


def test_broken_pddl_exits_with_2_and_says_where(deskplan, tmp_path):
    domain, problem = Desk.random(3).write("office", tmp_path)
    problem.write_text(problem.read_text().replace("(:init ", "(:init (lose book_0) "))
    done = deskplan("plan", domain, problem)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{problem}:3: 'lose' is not a declared predicate" in done.stderr


def test_planning_a_desk_imports_nothing_heavy(deskplan, layout):
    imported = deskplan("plan", layout, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "pyperplan" in modules
    assert not modules & {"networkx", "numpy", "mcp", "unified_planning", "up_fast_downward"}
