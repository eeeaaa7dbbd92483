import csv
import json
import os
import signal
import subprocess

import psutil
import pytest

from benchmarks.scale import running_eval, seeds_in, wait_until
from deskplan import InputError, evaluate
from deskplan.api.reporting import write_report

ENDLESS = ("-n", 100_000, "--workers", 2)


def workers_of(study):
    return [child for child in study.children() if "--process-name" in child.cmdline()]


def have_ended(processes):
    try:
        return all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes)
    except psutil.NoSuchProcess:
        return False


def interrupt(folder, ready):
    """Press Ctrl-C once `ready`, as a terminal does: for the whole process group."""
    with running_eval(*ENDLESS, "--out", folder, stderr=subprocess.PIPE, process_group=0) as study:
        wait_until(lambda: ready(study))
        workers = workers_of(study)
        os.killpg(study.pid, signal.SIGINT)
        _, errors = study.communicate(timeout=30)
    wait_until(lambda: have_ended(workers), 20)
    return study.returncode, errors.replace("Interrupted.", "").strip()


def test_ctrl_c_is_quiet_even_while_the_workers_start(tmp_path):
    assert interrupt(tmp_path, workers_of) == (130, "")


def test_an_interrupted_study_has_a_page_and_resumes(tmp_path):
    assert interrupt(tmp_path, lambda _: seeds_in(tmp_path)) == (130, "")
    assert "Unfinished: eval" in write_report(tmp_path).read_text()
    options = {"episodes": len(seeds_in(tmp_path)) + 5, "workers": 1}
    resumed, fresh = evaluate(**options, out=tmp_path), evaluate(**options)
    assert resumed | {"idle_fraction": 0} == fresh | {"idle_fraction": 0}
    assert len(seeds_in(tmp_path)) == options["episodes"]


def test_workers_do_not_outlive_a_killed_command(tmp_path):
    with running_eval(*ENDLESS, "--out", tmp_path, stderr=subprocess.DEVNULL) as study:
        wait_until(lambda: seeds_in(tmp_path))
        workers = workers_of(study)
    assert len(workers) == 2
    wait_until(lambda: have_ended(workers), 20)


def test_a_study_leaves_its_json_csv_and_page(tmp_path, deskplan):
    printed = json.loads(deskplan("study", "ladder", "-n", 2, "--out", "s", "--json").stdout)
    assert json.loads((tmp_path / "s/results.json").read_text()) == printed
    rows = list(csv.DictReader((tmp_path / "s/results.csv").read_text().splitlines()))
    assert [(r["loop"], int(r["successes"]), float(r["interval_low"])) for r in rows] == [
        (r["loop"], r["successes"], r["interval"][0]) for r in printed["rows"]
    ]
    page = (tmp_path / "s/report.html").read_text()
    (tmp_path / "s/report.html").unlink()
    assert json.loads(deskplan("report", "s", "--json").stdout) == {"page": "s/report.html"}
    assert (tmp_path / "s/report.html").read_text() == page


@pytest.mark.parametrize(
    ("command", "named"),
    [
        (("eval", "--grasp-p", 0.5), "grasp_p 0.85"),
        (("eval", "--seed", 2), "seed 1"),
        (("study", "ladder"), "study eval"),
    ],
)
def test_a_folder_made_with_other_settings_is_refused(tmp_path, deskplan, command, named):
    evaluate(episodes=1, out=tmp_path / "s")
    before = (tmp_path / "s/results.json").read_text()
    done = deskplan(*command, "-n", 1, "--out", "s")
    assert (done.returncode, named in done.stderr) == (2, True)
    assert (tmp_path / "s/results.json").read_text() == before


def test_the_command_resumes_what_python_began(tmp_path, deskplan):
    evaluate(episodes=2, workers=1, grasp_p=1, out=tmp_path / "s")
    assert deskplan("eval", "-n", 3, "--workers", 1, "--grasp-p", 1, "--out", "s").returncode == 0
    assert len(seeds_in(tmp_path / "s")) == 3


def test_an_edited_task_does_not_resume_the_old_one(tmp_path):
    layout = tmp_path / "layout.yaml"
    layout.write_text("bins: {sink: {takes: mug}}\nobjects: {a: {kind: mug}}")
    evaluate(layout, episodes=1, out=tmp_path / "s")
    layout.write_text("bins: {sink: {takes: mug}}\nobjects: {a: {kind: pen}}")
    with pytest.raises(InputError, match=r"made with task layout\.yaml"):
        evaluate(layout, episodes=1, out=tmp_path / "s")


def test_a_folder_of_other_files_is_left_alone(tmp_path, deskplan):
    (tmp_path / "results.csv").write_text("mine")
    assert deskplan("eval", "-n", 1, "--out", ".").returncode == 2
    assert deskplan("eval", "-n", 1, "--out", "results.csv").returncode == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("results.csv", "mine")
    ]


def test_a_replay_writes_the_journal_of_that_episode(tmp_path, deskplan):
    done = deskplan("eval", "--replay", 1000003, "--sweep-p", 0.5, "--out", "run", "--json")
    journal = (tmp_path / "run/journal.jsonl").read_text()
    assert journal.count('"event":"Calling"') == json.loads(done.stdout)["calls"]
