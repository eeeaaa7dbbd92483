"""A missing extra is named, with advice that works."""

import sys
from pathlib import Path

import pytest

from deskplan import DeskplanError, extras, plan
from deskplan.api.planning import read
from deskplan.planner import whole
from deskplan.planner.budget import Deadline, OutOfTime

LAYOUT = Path(__file__).parents[1] / "examples" / "layout.yaml"


@pytest.fixture(autouse=True)
def _uncached(monkeypatch):
    """What is installed is remembered, and must not pass between these tests and others."""
    monkeypatch.setattr(whole, "has_downward", whole.has_downward.__wrapped__)


@pytest.mark.parametrize(
    ("engine", "missing"),
    [("aries", "aries"), ("fast-downward-opt", "downward"), ("pyperplan", "engines")],
)
def test_an_engine_names_the_extra_that_has_it(monkeypatch, engine, missing):
    monkeypatch.setattr(extras, "installed", lambda extra: extra != missing)
    with pytest.raises(DeskplanError, match=f"needs the '{missing}' extra: .*pip install"):
        plan(LAYOUT, engine=engine)


@pytest.mark.parametrize(("version", "advice"), [((3, 11), "Python 3.12"), ((3, 12), "pip")])
def test_lerobot_is_not_offered_where_it_cannot_be_installed(monkeypatch, version, advice):
    monkeypatch.setattr(extras, "installed", lambda extra: False)
    monkeypatch.setattr(extras, "install_command", lambda extra: "pip")
    with monkeypatch.context() as patch, pytest.raises(DeskplanError, match=advice):
        patch.setattr(sys, "version_info", version)
        extras.require("lerobot", "A learned policy")


def test_a_proof_that_runs_out_of_time_names_the_extra_that_is_quicker(monkeypatch):
    def too_slow(task, deadline, optimal):
        raise deadline.missed()

    monkeypatch.setattr(extras, "installed", lambda extra: False)
    monkeypatch.setattr(whole.kairos_engine, "installed", lambda: True)
    monkeypatch.setattr(whole, "_by_kairos", too_slow)
    with pytest.raises(OutOfTime, match=r"time limit of 9 s.* the 'downward' extra"):
        whole.search_fully(read(LAYOUT).task(), Deadline(9), optimal=True, engine=None)
