"""Files that users stored with a release open, whole, in every later one. Never edit a sample."""

import json
import shutil
from pathlib import Path

import pytest
from pydantic_core import to_jsonable_python

import deskplan
from deskplan.executor.journal import JOURNAL, read_journal
from deskplan.hardware.rig_file import read_rig_file

pytestmark = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("version-*")), ids=lambda folder: folder.name
)


def test_a_stored_journal_loses_no_field_and_can_be_reported_and_resumed(folder, tmp_path):
    stored = map(json.loads, (folder / JOURNAL).read_text().splitlines()[1:])
    for record, event in zip(stored, read_journal(folder), strict=True):
        read = to_jsonable_python(event) | {"event": type(event).__name__}
        assert record.items() <= read.items()
    shutil.copy(folder / JOURNAL, tmp_path)
    assert deskplan.write_report(tmp_path).exists()
    assert deskplan.resume(tmp_path, max_calls=100).verdict.passed


def test_a_stored_layout_and_stored_rig_files_open(folder):
    assert len(deskplan.plan(folder / "layout.yaml").plan) == 11
    assert read_rig_file(folder / "rig.yaml").tools["pick"].tool == "grasp"
    assert read_rig_file(folder / "arm.yaml").arm is not None
